import { Listeners } from '../common/listeners.ts';
import { type Clock, HOUR_MS, SECOND_MS } from '../time/clock.ts';
import { zigbee2mqttBases } from './availability.ts';
import type { Broker } from './broker.ts';
import { DEVICE_LIST, MAX_DEVICE_LIST_BYTES, parseDeviceList, type ZigbeeDevice } from './zigbee-devices.ts';

/** A broker that allows one connection for each login throws the main link off within this time of a second. */
const EVICTION_MS = 2 * SECOND_MS;
const MAX_EVICTIONS = 3;

const directories = new WeakMap<Broker, ZigbeeDirectory>();

/** All outputs on a broker share one directory, since each subscription has the whole list sent again. */
export function zigbeeDirectoryOf(broker: Broker, clock: Clock): ZigbeeDirectory {
  const directory = directories.get(broker) ?? new ZigbeeDirectory(broker, clock);
  directories.set(broker, directory);
  return directory;
}

/** What Zigbee2MQTT says of its devices. Its lists are far larger than other messages, so they come by a side link. */
export class ZigbeeDirectory {
  /** They hear each new list. */
  readonly listeners = new Listeners();
  private readonly link: Broker;
  private readonly devicesByBase = new Map<string, Map<string, ZigbeeDevice>>();
  private isDialling = false;
  private dialledAtMs = 0;
  private evictions = 0;
  private dialled: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly broker: Broker,
    private readonly clock: Clock,
  ) {
    this.link = broker.sideLink('zigbee', MAX_DEVICE_LIST_BYTES);
    broker.onLink(() => this.followMainLink());
  }

  /** Asks for the list that would hold a device. Calling it again costs nothing, and ends a rest that is over. */
  watch(deviceTopic: string): void {
    for (const base of zigbee2mqttBases(deviceTopic)) {
      if (this.devicesByBase.has(base)) continue;
      this.devicesByBase.set(base, new Map());
      this.link.listen(base + DEVICE_LIST, 'status', (payload, topic) => {
        const devices = parseDeviceList(topic, payload);
        this.devicesByBase.set(base, new Map(devices.map((device) => [device.topic, device])));
        this.listeners.tell();
      });
    }
    this.followMainLink();
  }

  /** A group is in no list, and nor is anything of a bridge that retains no messages. */
  find(deviceTopic: string): ZigbeeDevice | undefined {
    return zigbee2mqttBases(deviceTopic)
      .map((base) => this.devicesByBase.get(base)?.get(deviceTopic))
      .find((device) => device !== undefined);
  }

  /** Resolves once the broker has sent what lists it keeps, or has turned the side link away. */
  async catchUp(): Promise<void> {
    await this.dialled;
    await this.link.catchUp();
  }

  private followMainLink(): void {
    const sinceDialMs = this.clock.monotonicMs() - this.dialledAtMs;
    // Readings and commands matter more than the list, so a side link that seems to cost them is given a rest.
    const isResting = this.evictions >= MAX_EVICTIONS && sinceDialMs < HOUR_MS && !this.isDialling;
    const isWanted = this.broker.isConnected && this.devicesByBase.size > 0 && !isResting;
    if (isWanted === this.isDialling) return;
    this.isDialling = isWanted;
    if (!isWanted) {
      this.link.disconnect();
      this.evictions = sinceDialMs < EVICTION_MS ? this.evictions + 1 : 0;
      return;
    }
    this.dialledAtMs = this.clock.monotonicMs();
    this.dialled = new Promise((resolve) => {
      const stops = [this.link.onLink(() => end()), this.broker.onLink((isUp) => isUp || end())];
      const end = (): void => resolve(stops.map((stop) => stop()));
      this.link.connect(end);
    });
  }
}

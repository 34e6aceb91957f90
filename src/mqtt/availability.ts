import { textOf } from '../common/text-of.ts';
import type { Broker } from './broker.ts';
import { memberOf, parsePayload } from './json-path.ts';
import { asFlag } from './values.ts';

const WORDS = new Map([
  ['online', 1],
  ['offline', 0],
]);

/** A list holds the topics on which one party may speak. The first of them that has spoken counts. */
export type AvailabilityTopic = string | string[];

/** Zigbee2MQTT's base topic and a device's name may each hold slashes. Returns what the base may be, longest first. */
export function zigbee2mqttBases(deviceTopic: string): string[] {
  const levels = deviceTopic.split('/');
  return levels.slice(1).map((_, dropped) => levels.slice(0, -1 - dropped).join('/'));
}

/** Zigbee2MQTT speaks for itself, under its base topic, and for each device if that is switched on. */
export function zigbee2mqttAvailability(deviceTopic: string): AvailabilityTopic[] {
  return [zigbee2mqttBases(deviceTopic).map((base) => `${base}/bridge/state`), `${deviceTopic}/availability`];
}

/** Tracks whether a device can be reached, by our link to the broker and by the topics that say so. */
export class Availability {
  private readonly isOnline = new Map<string, boolean>();
  private readonly stops: (() => void)[];

  /**
   * `onReturn` hears each time that the device may have missed something, and can be reached again.
   * `onLoss` hears when a topic says that it is offline, or our link breaks.
   */
  constructor(
    private readonly broker: Broker,
    private readonly parties: AvailabilityTopic[],
    onReturn: () => void,
    onLoss: () => void = () => {},
  ) {
    const hear = (payload: string, topic: string, isRetained: boolean): void => {
      const wasOffline = this.isOnline.get(topic) === false;
      const json = parsePayload(payload);
      const word = memberOf(json, 'state') ?? json;
      const flag = WORDS.get(textOf(word).toLowerCase()) ?? asFlag(word);
      if (flag === undefined) this.isOnline.delete(topic);
      else this.isOnline.set(topic, flag === 1);
      if (!this.topics.includes(topic)) return;
      if (flag === 0 && !wasOffline) onLoss();
      // A device that restarts quickly is online twice running.
      if (flag === 1 && (wasOffline || !isRetained) && this.problem === undefined) onReturn();
    };
    this.stops = [
      ...parties.flat().map((topic) => broker.listen(topic, 'status', hear)),
      broker.onLink((isUp) => {
        if (isUp) return onReturn();
        this.isOnline.clear();
        onLoss();
      }),
    ];
  }

  get problem(): string | undefined {
    if (!this.broker.isConnected) return 'there is no link to the broker';
    const topic = this.topics.find((each) => this.isOnline.get(each) === false);
    return topic && `${topic} says that the device is offline`;
  }

  /** This is true only if every topic says so. It is not enough that none denies it. */
  get isKnownOnline(): boolean {
    return this.topics.length > 0 && this.topics.every((topic) => this.isOnline.get(topic));
  }

  close(): void {
    for (const stop of this.stops) stop();
  }

  private get topics(): string[] {
    return this.parties.map((party) =>
      typeof party === 'string' ? party : (party.find((topic) => this.isOnline.has(topic)) ?? ''),
    );
  }
}

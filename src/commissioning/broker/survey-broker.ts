import { randomBytes } from 'node:crypto';
import { InputError } from '../../common/errors.ts';
import { silentLog } from '../../common/log.ts';
import { parseSite } from '../../config/read-site.ts';
import { Broker } from '../../mqtt/broker.ts';
import type { Endpoint } from '../../mqtt/endpoint.ts';
import {
  DEVICE_LIST,
  MAX_DEVICE_LIST_BYTES,
  parseDeviceList,
  type ZigbeeDevice,
} from '../../mqtt/zigbee-devices.ts';
import { type Clock, SECOND_MS, sleep } from '../../time/clock.ts';
import { type FoundDevice, type Messages, OUTPUT_KEYS } from './found-device.ts';
import { shellyQuestions, WIFI_FILTERS, wifiEntries } from './wifi-entries.ts';
import { zigbeeEntries } from './zigbee-entries.ts';

/** Zigbee2MQTT's base topic may have several levels. */
const DEVICE_LIST_FILTERS = ['+', '+/+', '+/+/+', '+/+/+/+'].map((base) => base + DEVICE_LIST);
/** Anyone may have published anything. These are several times what the largest site needs. */
const MAX_TOPICS = 50_000;
const MAX_MEGABYTES = 32;
/** A site file has room for them all, whichever rooms they go to. */
const MAX_DEVICES = 1500;
const QUIET_MS = 200;
const MAX_QUIET_WAITS = 25;
const SHELLY_ANSWER_MS = 2 * SECOND_MS;
const NARROW_IT = 'Use a login that may read only those of this gateway.';

/** Lists what Casement can use on a broker. It switches nothing. */
export async function surveyBroker(endpoint: Endpoint, clock: Clock): Promise<FoundDevice[]> {
  const messages = await collect(
    endpoint,
    clock,
    [...DEVICE_LIST_FILTERS, ...WIFI_FILTERS],
    async (broker, heard) => {
      const questions = shellyQuestions(heard);
      for (const question of questions) broker.publish({ ...question, retain: false });
      if (questions.length > 0) await sleep(clock, SHELLY_ANSWER_MS);
    },
  );
  return devicesIn(messages);
}

export function devicesIn(messages: Messages): FoundDevice[] {
  const found = [...zigbeeDevicesIn(messages).flatMap(zigbeeEntries), ...wifiEntries(messages)];
  if (found.length > MAX_DEVICES)
    throw new InputError(`The broker has over ${MAX_DEVICES} devices. ${NARROW_IT}`);
  const { compare } = new Intl.Collator('en', { numeric: true });
  return found.filter(isValid).sort((a, b) => compare(a.name, b.name));
}

/** Tries the entry in a site of its own, since a site's checks go beyond each device's schema. */
function isValid({ kind, entry }: FoundDevice): boolean {
  const sensors = { wall: kind === 'sensor' ? entry : { driver: 'simulated' } };
  const key = OUTPUT_KEYS[kind];
  const site = {
    rooms: { room: { sensors, ...(key && { [key]: entry }) } },
    outdoor: kind === 'weather' ? { sensors: { roof: entry } } : undefined,
  };
  try {
    parseSite(JSON.stringify(site), 'site');
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

export async function readZigbeeDevices(
  endpoint: Endpoint,
  clock: Clock,
  bases: string[],
): Promise<ZigbeeDevice[]> {
  const filters = [...new Set(bases)].map((base) => base + DEVICE_LIST);
  return zigbeeDevicesIn(await collect(endpoint, clock, filters));
}

function zigbeeDevicesIn(messages: Messages): ZigbeeDevice[] {
  return [...messages].flatMap(([topic, payload]) =>
    topic.endsWith(DEVICE_LIST) ? parseDeviceList(topic, payload) : [],
  );
}

/** Returns what the broker keeps under these filters, and whatever comes before `meanwhile` ends. */
async function collect(
  endpoint: Endpoint,
  clock: Clock,
  filters: string[],
  meanwhile?: (broker: Broker, heard: Messages) => Promise<void>,
): Promise<Messages> {
  const clientId = `survey-${randomBytes(6).toString('hex')}`;
  const broker = new Broker({
    endpoint,
    clientId,
    maxPayloadBytes: MAX_DEVICE_LIST_BYTES,
    clock,
    log: silentLog,
  });
  const messages = new Map<string, string>();
  let characters = 0;
  const isFull = (): boolean => messages.size > MAX_TOPICS || characters > MAX_MEGABYTES * 1e6;
  const keep = (payload: string, topic: string): void => {
    if (isFull()) return;
    const before = messages.get(topic);
    characters += payload.length - (before?.length ?? -topic.length);
    messages.set(topic, payload);
  };
  for (const filter of filters) broker.listen(filter, 'status', keep);
  try {
    await new Promise<void>((resolve, reject) => {
      broker.onLink((isUp) => isUp && resolve());
      broker.connect((cause) => reject(new Error(`No link to ${endpoint.label}: ${cause}.`)));
    });
    await broker.catchUp();
    // Some brokers take their time over what they keep.
    for (let waits = 0, count = -1; count !== messages.size && waits < MAX_QUIET_WAITS; waits += 1) {
      count = messages.size;
      await sleep(clock, QUIET_MS);
    }
    if (isFull())
      throw new InputError(
        `The broker holds over ${MAX_TOPICS} topics or ${MAX_MEGABYTES} MB about devices. ${NARROW_IT}`,
      );
    await meanwhile?.(broker, messages);
    if (!broker.isConnected) throw new Error(`The link to ${endpoint.label} broke.`);
    return messages;
  } finally {
    broker.disconnect();
  }
}

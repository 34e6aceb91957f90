import { randomBytes } from 'node:crypto';
import * as v from 'valibot';
import { outputOptions } from '../../actuators/options.ts';
import { silentLog } from '../../common/log.ts';
import { sensorOptions } from '../../drivers/options.ts';
import { Broker } from '../../mqtt/broker.ts';
import type { Endpoint } from '../../mqtt/endpoint.ts';
import {
  DEVICE_LIST,
  MAX_DEVICE_LIST_BYTES,
  parseDeviceList,
  type ZigbeeDevice,
} from '../../mqtt/zigbee-devices.ts';
import { type Clock, SECOND_MS, sleep } from '../../time/clock.ts';
import type { FoundDevice, Messages } from './found-device.ts';
import { shellyQuestions, WIFI_FILTERS, wifiEntries } from './wifi-entries.ts';
import { zigbeeEntries } from './zigbee-entries.ts';

/** Zigbee2MQTT's base topic may have several levels. */
const DEVICE_LIST_FILTERS = ['+', '+/+', '+/+/+', '+/+/+/+'].map((base) => base + DEVICE_LIST);
const QUIET_MS = 200;
const MAX_QUIET_WAITS = 25;
const SHELLY_ANSWER_MS = 2 * SECOND_MS;

const SCHEMAS: Record<FoundDevice['kind'], v.GenericSchema> = {
  sensor: sensorOptions,
  weather: sensorOptions,
  cover: outputOptions.window,
  valve: outputOptions.heating,
  relay: outputOptions.heating,
};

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
  const found = [...zigbeeDevicesIn(messages).flatMap(zigbeeEntries), ...wifiEntries(messages)];
  // Anyone may have published anything, and the site file must still be valid.
  return found
    .filter(({ kind, entry }) => v.is(SCHEMAS[kind], entry))
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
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
  for (const filter of filters)
    broker.listen(filter, 'status', (payload, topic) => messages.set(topic, payload));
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
    await meanwhile?.(broker, messages);
    if (!broker.isConnected) throw new Error(`The link to ${endpoint.label} broke.`);
    return messages;
  } finally {
    broker.disconnect();
  }
}

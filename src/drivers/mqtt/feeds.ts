import { type AvailabilityTopic, zigbee2mqttAvailability } from '../../mqtt/availability.ts';
import { memberOf, parsePayload, WHOLE } from '../../mqtt/json-path.ts';
import { hasTopicPerValue, type MqttSensorOptions } from './options.ts';
import { type Fields, perQuantity, type Readers, readersOf, withoutNegation } from './payload.ts';
import { flattenTasmota } from './tasmota.ts';

/** One topic of a sensor's, and what to take from it. */
export type Feed = Layout & Readers;

interface Layout {
  topic: string;
  fields: Fields;
  /** Throws on a payload that should be JSON and is not. */
  parse(payload: string): unknown;
}

export function feedsOf(options: MqttSensorOptions, onFault: (message: string) => void): Feed[] {
  // V8 gives a shape of its own to each object that starts with a spread and gains keys, which slows every message.
  return layoutsOf(options, onFault).map(({ topic, fields, parse }) => ({
    topic,
    fields,
    parse,
    ...readersOf(fields, options.states),
  }));
}

function layoutsOf(options: MqttSensorOptions, onFault: (message: string) => void): Layout[] {
  const { topic, fields, preset } = options;
  if (hasTopicPerValue(preset)) return bareFeeds(fields, `${topic}/`, preset === 'esphome' ? '/state' : '');
  switch (preset) {
    case 'tasmota': {
      // A path to a chip names the temperature well enough.
      const complain = fields.temperature === 'Temperature' ? onFault : () => {};
      const parse = (payload: string): unknown =>
        flattenTasmota(JSON.parse(payload), options.probeId, complain);
      return [{ topic: `tele/${topic}/SENSOR`, fields, parse }];
    }
    case 'shelly-gen2':
      return [{ topic: `${topic}/events/rpc`, fields, parse: parseShelly }];
    case 'airgradient':
      return [{ topic, fields, parse: parseAirGradient }];
  }
  const isBare = (path: string | null): boolean => path !== null && withoutNegation(path) === WHOLE;
  return [{ topic, fields, parse: Object.values(fields).some(isBare) ? parsePayload : JSON.parse }];
}

/** The topics of a device that has one for each value. */
export interface ValueTopics {
  filter: string;
  /** Returns what `fields` would call a topic, if it holds a measurement or a state. */
  fieldOf(topic: string): string | undefined;
}

export function valueTopicsOf({ topic, preset }: MqttSensorOptions): ValueTopics | undefined {
  if (!hasTopicPerValue(preset)) return undefined;
  const [filter, pattern] =
    preset === 'esphome'
      ? ['+/+/state', /^(\w*sensor\/.+)\/state$/]
      : ['#', /^(?!.*\/(?:command|set)$)(.+)$/];
  return {
    filter: `${topic}/${filter}`,
    fieldOf: (other) => pattern.exec(other.slice(topic.length + 1))?.[1],
  };
}

/** A Shelly on batteries goes offline each time it sleeps, so its last will says nothing of its readings. */
export function availabilityTopicsOf({
  topic,
  preset,
  availabilityTopic,
}: MqttSensorOptions): AvailabilityTopic[] {
  if (availabilityTopic) return [availabilityTopic];
  if (preset === 'zigbee2mqtt') return zigbee2mqttAvailability(topic);
  return preset === 'esphome' ? [`${topic}/status`] : [];
}

function bareFeeds(fields: Fields, prefix: string, suffix: string): Layout[] {
  return Object.entries(fields).flatMap(([quantity, path]) => {
    if (path === null) return [];
    const only = { ...perQuantity(null), [quantity]: path.startsWith('!') ? `!${WHOLE}` : WHOLE };
    return [{ topic: prefix + withoutNegation(path) + suffix, fields: only, parse: parsePayload }];
  });
}

/** A Shelly that runs from USB reports its empty battery holder as 0 %. */
function parseShelly(payload: string): unknown {
  const json = JSON.parse(payload);
  const power = memberOf(memberOf(json, 'params'), 'devicepower:0');
  if (memberOf(memberOf(power, 'external'), 'present') === true)
    Object.assign(power as object, { battery: { percent: 100 } });
  return json;
}

/** Older firmware sends only the uncompensated figures. */
function parseAirGradient(payload: string): unknown {
  const json = JSON.parse(payload);
  return { atmpCompensated: memberOf(json, 'atmp'), rhumCompensated: memberOf(json, 'rhum'), ...json };
}

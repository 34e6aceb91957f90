import * as v from 'valibot';
import { described, flag, integerIn, optional, section, text } from '../../common/options.ts';
import type { ResourceClaim } from '../../drivers/claims.ts';
import { choice } from '../../drivers/units.ts';
import { topic } from '../../mqtt/options.ts';
import { actuatorKind } from '../actuator-kind.ts';
import {
  coverEntries,
  type OptionsOf,
  offTimer,
  relayEntries,
  shadeCoverEntries,
  speedEntries,
  valveEntries,
} from '../remote/entries.ts';
import { asCover, asFan, asValve, relayPolicy } from '../remote/policy.ts';
import { airEntries, airUnitSpeedEntries, relayRoles } from '../role-entries.ts';

const mqttEntries = {
  topic: described("With a preset, the device's own topic. Without, the topic that takes commands.", topic),
  stateTopic: optional('Where the device reports its state.', topic),
  stateField: optional('The path to that state, if the report is JSON.', text),
  availabilityTopic: optional('Where the device says that it is online or offline.', topic),
};

const switchEntries = {
  preset: v.optional(choice(['zigbee2mqtt', 'tasmota', 'esphome', 'shelly-gen1', 'shelly-gen2'])),
  channel: optional(
    "Which of the device's outputs. Tasmota counts from 1 and Shelly from 0.",
    integerIn(0, 8),
  ),
};

const field = optional("Zigbee2MQTT's name for the value, if it is not the usual one.", text);

const payload = optional(
  'The command, with {value} where the number goes.',
  v.pipe(text, v.includes('{value}', 'must hold {value}, where the number goes')),
);

const absolutePayload = v.pipe(
  text,
  v.check((value) => !/\btoggle\b/i.test(value), 'must not toggle, because commands are sent more than once'),
);

export const mqttRelayEntries = {
  driver: described('A relay on MQTT.', v.literal('mqtt')),
  ...mqttEntries,
  ...switchEntries,
  field,
  onPayload: optional("{offSeconds} in it becomes the device's off timer.", absolutePayload),
  offPayload: v.optional(absolutePayload),
  offTimer,
  ...relayEntries,
};

const mqttCoverEntries = {
  driver: described(
    'A window or shade on MQTT that takes a position and runs its motor.',
    v.literal('mqtt-cover'),
  ),
  ...mqttEntries,
  ...switchEntries,
  field,
  payload,
  stopTopic: optional('Where to send the stop, if not where positions go.', topic),
  stopPayload: v.optional(absolutePayload),
  endsOnly: optional('True for a cover that takes no positions, and only opens fully or shuts.', flag, false),
};

const mqttFanEntries = {
  driver: described('A fan or air unit on MQTT that takes a speed.', v.literal('mqtt-fan')),
  ...mqttEntries,
  payload,
  ...speedEntries,
};

export const mqttValveEntries = {
  driver: described('A radiator valve or thermostat head on MQTT.', v.literal('mqtt-valve')),
  ...mqttEntries,
  preset: v.optional(choice(['zigbee2mqtt', 'esphome', 'shelly-gen1'])),
  field,
  payload,
  ...valveEntries,
};

export type MqttRelayOptions = OptionsOf<typeof mqttRelayEntries>;
export type MqttCoverOptions = OptionsOf<typeof mqttCoverEntries> &
  (OptionsOf<typeof coverEntries> | OptionsOf<typeof shadeCoverEntries>);
export type MqttValveOptions = OptionsOf<typeof mqttValveEntries>;
/** Fans have too little in common for presets. */
type MqttFanOptions = OptionsOf<typeof mqttFanEntries> & { preset?: undefined; field?: undefined };
export type MqttOutputOptions = MqttRelayOptions | MqttCoverOptions | MqttValveOptions | MqttFanOptions;

function claims(options: MqttOutputOptions): ResourceClaim[] {
  const channel = 'channel' in options ? options.channel : undefined;
  const isFirst = channel === undefined || channel <= (options.preset === 'tasmota' ? 1 : 0);
  // One topic may serve several outputs, told apart by what is sent to it.
  const command = options.driver === 'mqtt' ? options.onPayload : options.payload;
  const part = options.field ?? command ?? (isFirst ? undefined : `channel ${channel}`);
  return [{ resource: `the MQTT output at ${options.topic}${part ? ` (${part})` : ''}`, key: 'topic' }];
}

/** Any limit between the ends would keep such a window shut for good. */
function endsOnlyConflict(options: MqttCoverOptions): { key: string; message: string } | undefined {
  if (!options.endsOnly || !('maxOpening' in options)) return undefined;
  const key = (['maxOpening', 'rainGap', 'nightCooling'] as const).find(
    (limit) => (options[limit] ?? 0) % 1 > 0,
  );
  return key && { key, message: 'must be 0 or 1 with "endsOnly"' };
}

const onMqtt = {
  claims,
  safeState: { via: 'remote', needsBroker: true },
  load: () => import('./driver.ts'),
} as const;

export const kinds = {
  mqtt: actuatorKind({
    ...onMqtt,
    options: relayRoles(mqttRelayEntries),
    capability: 'switch',
    policy: relayPolicy,
    conflict: ({ onPayload, offPayload }) =>
      onPayload !== undefined && onPayload === offPayload
        ? { key: 'offPayload', message: 'must differ from onPayload' }
        : undefined,
    listOrder: 3,
  }),
  'mqtt-cover': actuatorKind({
    ...onMqtt,
    ...asCover,
    options: {
      window: section({ ...mqttCoverEntries, ...coverEntries }),
      shade: section({ ...mqttCoverEntries, ...shadeCoverEntries }),
    },
    conflict: (options) => asCover.conflict(options) ?? endsOnlyConflict(options),
    listOrder: 5,
  }),
  'mqtt-valve': actuatorKind({
    ...onMqtt,
    ...asValve,
    options: { heating: section(mqttValveEntries) },
    listOrder: 7,
  }),
  'mqtt-fan': actuatorKind({
    ...onMqtt,
    ...asFan,
    options: {
      fan: section({ ...mqttFanEntries, ...airEntries }),
      airUnit: section({ ...mqttFanEntries, ...airUnitSpeedEntries }),
    },
    listOrder: 10,
  }),
};

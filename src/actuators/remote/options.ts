import * as v from 'valibot';
import { described, flag, integerIn, numberIn, section, text } from '../../common/options.ts';
import type { ResourceClaim } from '../../drivers/claims.ts';
import { lineClaims, lineName, register, unitEntries } from '../../drivers/modbus/line-options.ts';
import { choice, temperatureUnit } from '../../drivers/units.ts';
import { topic } from '../../mqtt/options.ts';

type OptionsOf<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

const resendSeconds = (usual: number, longest: number): v.OptionalSchema<v.GenericSchema<number>, number> =>
  v.optional(described('Time between repeats of an unchanged command.', integerIn(10, longest)), usual);

const word = integerIn(0, 65_535);
const registerWrite = section({ register, value: described('The value to write.', word) });

// A Zigbee off timer holds 6553 seconds at most, and ours spans three resends.
const relayEntries = { resendSeconds: resendSeconds(120, 1800) };

const positionEntries = {
  shutValue: v.optional(described("The device's number for shut.", word), 0),
  openValue: v.optional(described("The device's number for fully open.", word), 100),
};

const coverEntries = {
  ...positionEntries,
  travelSeconds: v.optional(described('Seconds from shut to fully open.', numberIn(0.1, 600)), 60),
  resendSeconds: resendSeconds(3600, 86_400),
};

const setpointC = (description: string, usual: number): v.OptionalSchema<v.GenericSchema<number>, number> =>
  v.optional(described(description, numberIn(4, 35)), usual);

const valveEntries = {
  control: described(
    '"setpoint" for a thermostat head, or "position" for a valve that is told how far to open.',
    choice(['setpoint', 'position']),
  ),
  ...positionEntries,
  onC: setpointC('The set-point that asks for heat, and so the warmest that a crash can leave the room.', 26),
  offC: setpointC('The set-point that shuts the valve.', 7),
  restC: setpointC('The set-point that the head is left with when the gateway stops.', 18),
  temperatureUnit,
  // Some heads forget what they were told after two hours. Each message costs battery.
  resendSeconds: resendSeconds(1800, 86_400),
};

const mqttEntries = {
  topic: described("With a preset, the device's own topic. Without, the topic that takes commands.", topic),
  stateTopic: v.optional(described('Where the device reports its state.', topic)),
  stateField: v.optional(described('The path to that state, if the report is JSON.', text)),
  availabilityTopic: v.optional(described('Where the device says that it is online or offline.', topic)),
};

const switchEntries = {
  preset: v.optional(choice(['zigbee2mqtt', 'tasmota', 'esphome', 'shelly-gen1', 'shelly-gen2'])),
  channel: v.optional(
    described("Which of the device's outputs. Tasmota counts from 1 and Shelly from 0.", integerIn(0, 8)),
  ),
};

const field = v.optional(described("Zigbee2MQTT's name for the value, if it is not the usual one.", text));

const payload = v.optional(
  described(
    'The command, with {value} where the number goes.',
    v.pipe(text, v.includes('{value}', 'must hold {value}, where the number goes')),
  ),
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
  onPayload: v.optional(described("{offSeconds} in it becomes the device's off timer.", absolutePayload)),
  offPayload: v.optional(absolutePayload),
  offTimer: v.optional(described("Use the device's off timer, if its preset has one.", flag), true),
  ...relayEntries,
};

export const mqttCoverEntries = {
  driver: described('A window on MQTT that takes a position and runs its motor.', v.literal('mqtt-cover')),
  ...mqttEntries,
  ...switchEntries,
  field,
  payload,
  stopTopic: v.optional(described('Where to send the stop, if not where positions go.', topic)),
  stopPayload: v.optional(absolutePayload),
  ...coverEntries,
};

export const mqttValveEntries = {
  driver: described('A radiator valve or thermostat head on MQTT.', v.literal('mqtt-valve')),
  ...mqttEntries,
  preset: v.optional(choice(['zigbee2mqtt', 'esphome', 'shelly-gen1'])),
  field,
  payload,
  ...valveEntries,
};

const modbusEntries = {
  ...unitEntries,
  register,
  watchdog: v.optional(
    described("A holding register to write with each command, to arm the device's timeout.", registerWrite),
  ),
};

export const modbusRelayEntries = {
  driver: described('A relay on Modbus.', v.literal('modbus')),
  ...modbusEntries,
  table: v.optional(choice(['coil', 'holding']), 'coil'),
  onValue: v.optional(word, 1),
  offValue: v.optional(word, 0),
  ...relayEntries,
};

export const modbusCoverEntries = {
  driver: described('A window on Modbus that takes a position.', v.literal('modbus-cover')),
  ...modbusEntries,
  stop: described('The holding "register" and the "value" that stop the motor.', registerWrite),
  ...coverEntries,
};

export const modbusValveEntries = {
  driver: described('A radiator valve or thermostat on Modbus.', v.literal('modbus-valve')),
  ...modbusEntries,
  scale: v.optional(described('Degrees for each count of a set-point.', numberIn(0.01, 1)), 0.1),
  ...valveEntries,
};

export type MqttRelayOptions = OptionsOf<typeof mqttRelayEntries>;
export type MqttCoverOptions = OptionsOf<typeof mqttCoverEntries>;
export type MqttValveOptions = OptionsOf<typeof mqttValveEntries>;
export type MqttOutputOptions = MqttRelayOptions | MqttCoverOptions | MqttValveOptions;
export type ModbusOutputOptions =
  | OptionsOf<typeof modbusRelayEntries>
  | OptionsOf<typeof modbusCoverEntries>
  | OptionsOf<typeof modbusValveEntries>;
export type RemoteOptions = MqttOutputOptions | ModbusOutputOptions;

export function remoteClaims(options: RemoteOptions): ResourceClaim[] {
  if ('line' in options) {
    const kind = 'table' in options && options.table === 'coil' ? 'coil' : 'register';
    const resource = `${kind} ${options.register} of Modbus unit ${options.unit} on ${lineName(options)}`;
    return [{ resource, key: 'register' }, ...lineClaims(options)];
  }
  const channel = 'channel' in options ? options.channel : undefined;
  const isFirst = channel === undefined || channel <= (options.preset === 'tasmota' ? 1 : 0);
  // One topic may serve several outputs, told apart by what is sent to it.
  const command = options.driver === 'mqtt' ? options.onPayload : options.payload;
  const part = options.field ?? command ?? (isFirst ? undefined : `channel ${channel}`);
  return [{ resource: `the MQTT output at ${options.topic}${part ? ` (${part})` : ''}`, key: 'topic' }];
}

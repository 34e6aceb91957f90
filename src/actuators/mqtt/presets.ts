import { textOf } from '../../common/text-of.ts';
import { type AvailabilityTopic, zigbee2mqttAvailability } from '../../mqtt/availability.ts';
import { getterFor, memberOf, WHOLE } from '../../mqtt/json-path.ts';
import type { ZigbeeDevice } from '../../mqtt/zigbee-devices.ts';
import {
  type Dialect,
  type MqttCommand,
  type MqttReport,
  offSecondsOf,
  type PresetDialect,
} from './dialect.ts';
import type { MqttCoverOptions, MqttOutputOptions, MqttRelayOptions, MqttValveOptions } from './options.ts';
import { zigbeeCover, zigbeeRelay, zigbeeValve } from './zigbee.ts';

type Preset = NonNullable<MqttRelayOptions['preset']>;

/** Tasmota's PulseTime counts seconds from here. Below it, it counts tenths. */
const PULSE_TIME_BASE = 100;

const MOTION_WORDS = { opening: 'opening', closing: 'closing', open: 'open', closed: 'closed' } as const;

/** The preset, with whatever the site file says instead. `device` is what Zigbee2MQTT says of the topic. */
export function dialectOf(options: MqttOutputOptions, device?: ZigbeeDevice): Dialect {
  const dialect = presetDialect(options, device);
  const { stateTopic, stateField, availabilityTopic } = options;
  if (stateTopic) {
    dialect.states = [[stateTopic, stateField ?? WHOLE]];
    delete dialect.motions;
  } else if (stateField) dialect.states = dialect.states.map(([topic]) => [topic, stateField]);
  if (availabilityTopic) dialect.availability = [availabilityTopic];
  const payload = options.driver === 'mqtt' ? options.onPayload : options.payload;
  if (payload !== undefined) {
    dialect.set[1] = payload;
    // The site file's own command may use any key and any range, and ESPHome's is not for the topic of the ends.
    Object.assign(dialect, { mismatch: undefined, scale: undefined });
    if (options.preset === 'esphome' || options.preset === 'zigbee2mqtt') dialect.toEnd = undefined;
  }
  if (options.driver === 'mqtt' && dialect.off) dialect.off[1] = options.offPayload ?? dialect.off[1];
  if (options.driver === 'mqtt-cover' && dialect.stop) {
    dialect.stop = [options.stopTopic ?? dialect.stop[0], options.stopPayload ?? dialect.stop[1]];
  }
  return dialect;
}

function presetDialect(options: MqttOutputOptions, device: ZigbeeDevice | undefined): Dialect {
  const { topic } = options;
  if (options.preset === undefined) {
    return options.driver === 'mqtt'
      ? { set: [topic, 'ON'], off: [topic, 'OFF'], states: [], availability: [] }
      : { set: [topic, '{value}'], stop: [topic, 'STOP'], states: [], availability: [] };
  }
  const availability = AVAILABILITY[options.preset](topic);
  if (options.driver === 'mqtt') return { ...RELAYS[options.preset](options, device), availability };
  if (options.driver === 'mqtt-cover') return { ...COVERS[options.preset](options, device), availability };
  return { ...VALVES[options.preset](options, device), availability };
}

type Presets<Options extends MqttOutputOptions> = Record<
  NonNullable<Options['preset']>,
  (options: Options, device: ZigbeeDevice | undefined) => PresetDialect
>;

const AVAILABILITY: Record<Preset, (topic: string) => AvailabilityTopic[]> = {
  zigbee2mqtt: zigbee2mqttAvailability,
  tasmota: (topic) => [`tele/${topic}/LWT`],
  // The topic is an entity's: node/switch/heater.
  esphome: (topic) => [[...topic.split('/').slice(0, -2), 'status'].join('/')],
  'shelly-gen1': (topic) => [`${topic}/online`],
  'shelly-gen2': (topic) => [`${topic}/online`],
};

const RELAYS: Presets<MqttRelayOptions> = {
  zigbee2mqtt: zigbeeRelay,
  tasmota: (options) => {
    // POWER0 would switch every relay.
    const [topic, relay] = [options.topic, options.channel || 1];
    const pulseTime = String(PULSE_TIME_BASE + offSecondsOf(options));
    // A device with one relay answers without its number.
    const names = relay === 1 ? ['POWER', 'POWER1'] : [`POWER${relay}`];
    return {
      set: [`cmnd/${topic}/POWER${relay}`, 'ON'],
      off: [`cmnd/${topic}/POWER${relay}`, 'OFF'],
      armOffTimer: options.offTimer ? [`cmnd/${topic}/PulseTime${relay}`, pulseTime] : undefined,
      // With SetOption90 it sends only JSON, which SetOption4 moves from RESULT to the relay's own topic.
      states: names.flatMap((name): MqttReport[] => [
        [`stat/${topic}/${name}`, (json) => memberOf(json, name) ?? json],
        [`stat/${topic}/RESULT`, name],
      ]),
      answersEveryCommand: true,
    };
  },
  esphome: ({ topic }) => ({
    set: [`${topic}/command`, 'ON'],
    off: [`${topic}/command`, 'OFF'],
    states: [[`${topic}/state`, WHOLE]],
  }),
  'shelly-gen1': ({ topic, channel = 0 }) => ({
    set: [`${topic}/relay/${channel}/command`, 'on'],
    off: [`${topic}/relay/${channel}/command`, 'off'],
    states: [[`${topic}/relay/${channel}`, WHOLE]],
  }),
  'shelly-gen2': (options) => {
    const { call, reportsOf, ...replies } = shellyComponent(options, 'Switch');
    const timer = options.offTimer ? ',"toggle_after":{offSeconds}' : '';
    return {
      set: call('Set', `,"on":true${timer}`),
      off: call('Set', ',"on":false'),
      states: reportsOf((status) => memberOf(status, 'output')),
      ...replies,
    };
  },
};

const COVERS: Presets<MqttCoverOptions> = {
  zigbee2mqtt: zigbeeCover,
  tasmota: ({ topic, channel }) => {
    const shutter = channel || 1;
    return {
      set: [`cmnd/${topic}/ShutterPosition${shutter}`, '{value}'],
      stop: [`cmnd/${topic}/ShutterStop${shutter}`, ''],
      states: [
        // With SetOption4, what would go to RESULT goes to SHUTTER.
        ...[`stat/${topic}/RESULT`, `stat/${topic}/SHUTTER`, `tele/${topic}/SENSOR`].map(
          (at): MqttReport => [at, `Shutter${shutter}.Position`],
        ),
        [`stat/${topic}/SHUTTER${shutter}`, WHOLE],
      ],
    };
  },
  esphome: ({ topic }) => ({
    ...esphomeNumber(`${topic}/position`),
    stop: [`${topic}/command`, 'STOP'],
    toEnd: { 0: [`${topic}/command`, 'CLOSE'], 100: [`${topic}/command`, 'OPEN'] },
    motions: { reports: [[`${topic}/state`, WHOLE]], words: MOTION_WORDS },
    position: 'if-reported',
  }),
  'shelly-gen1': ({ topic, channel = 0 }) => ({
    set: [`${topic}/roller/${channel}/command/pos`, '{value}'],
    stop: [`${topic}/roller/${channel}/command`, 'stop'],
    toEnd: {
      0: [`${topic}/roller/${channel}/command`, 'close'],
      100: [`${topic}/roller/${channel}/command`, 'open'],
    },
    states: [[`${topic}/roller/${channel}/pos`, WHOLE]],
    motions: {
      reports: [[`${topic}/roller/${channel}`, WHOLE]],
      words: { open: 'opening', close: 'closing', stop: 'ended' },
    },
  }),
  'shelly-gen2': (options) => {
    const { call, reportsOf, ...replies } = shellyComponent(options, 'Cover');
    return {
      set: call('GoToPosition', ',"pos":{value}'),
      stop: call('Stop'),
      toEnd: { 0: call('Close'), 100: call('Open') },
      states: reportsOf((status) =>
        memberOf(status, 'pos_control') === false ? null : memberOf(status, 'current_pos'),
      ),
      motions: { reports: reportsOf((status) => memberOf(status, 'state')), words: MOTION_WORDS },
      ...replies,
    };
  },
};

const VALVES: Presets<MqttValveOptions> = {
  zigbee2mqtt: zigbeeValve,
  esphome: ({ topic, control }) =>
    esphomeNumber(`${topic}/${control === 'setpoint' ? 'target_temperature' : 'position'}`),
  'shelly-gen1': ({ topic, control }) => {
    const [name, path] = control === 'setpoint' ? ['target_t', 'target_t.value'] : ['valve_pos', 'pos'];
    return {
      set: [`${topic}/thermostat/0/command/${name}`, '{value}'],
      states: [
        [`${topic}/info`, `thermostats.0.${path}`],
        [`${topic}/status`, path],
      ],
    };
  },
};

function esphomeNumber(topic: string): Pick<Dialect, 'set' | 'states'> {
  return { set: [`${topic}/command`, '{value}'], states: [[`${topic}/state`, WHOLE]] };
}

/** Replies come under the caller's name, so each output has a name of its own. */
function shellyComponent(
  { topic, channel = 0 }: MqttRelayOptions | MqttCoverOptions,
  component: 'Switch' | 'Cover',
): Pick<Dialect, 'askState' | 'refusals' | 'answersEveryCommand'> & {
  call(method: string, more?: string): MqttCommand;
  reportsOf(read: (status: unknown) => unknown): MqttReport[];
} {
  const key = `${component.toLowerCase()}:${channel}`;
  const caller = `${topic}/casement/${key}`;
  const call = (method: string, more = ''): MqttCommand => [
    `${topic}/rpc`,
    `{"id":1,"src":${JSON.stringify(caller)},"method":"${component}.${method}","params":{"id":${channel}${more}}}`,
  ];
  const notified = getterFor(`params.${key}`);
  return {
    call,
    askState: call('GetStatus'),
    reportsOf: (read) => [
      [`${caller}/rpc`, (json) => read(memberOf(json, 'result'))],
      [`${topic}/events/rpc`, (json) => read(notified(json))],
    ],
    refusals: [`${caller}/rpc`, shellyRefusal],
    answersEveryCommand: true,
  };
}

/** A status has an `id`, and lists troubles such as "obstruction". Any other result is that of a command obeyed. */
function shellyRefusal(reply: unknown): string | null | undefined {
  const [error, result] = [memberOf(reply, 'error'), memberOf(reply, 'result')];
  if (error !== undefined) return textOf(memberOf(error, 'message'));
  if (result !== undefined && memberOf(result, 'id') === undefined) return null;
  const troubles = memberOf(result, 'errors');
  return Array.isArray(troubles) && troubles.length > 0 ? troubles.map(textOf).join(', ') : undefined;
}

import { zigbee2mqttAvailability } from '../../mqtt/availability.ts';
import { WHOLE } from '../../mqtt/json-path.ts';
import type { MqttCoverOptions, MqttOutputOptions, MqttRelayOptions, MqttValveOptions } from './options.ts';

/** `{value}` and `{offSeconds}` in a payload are filled in as it is sent. */
export type MqttCommand = [topic: string, payload: string];

/** How one make of device is spoken to. */
export interface Dialect {
  /** For a relay, this is the command for on. */
  set: MqttCommand;
  off?: MqttCommand;
  stop?: MqttCommand;
  /** These commands go by position. A Shelly that is uncalibrated, or lost power in a move, refuses positions but obeys these. */
  toEnd?: Record<number, MqttCommand> | undefined;
  /** Sent before a relay is switched on. */
  armOffTimer?: MqttCommand | undefined;
  hasOffTimer?: boolean;
  /** Sent after each command, to a device that would not otherwise answer one that changes nothing. */
  askState?: MqttCommand;
  states: [topic: string, path: string][];
  answersEveryCommand?: boolean;
  availability: string[];
}

type Preset = NonNullable<MqttRelayOptions['preset']>;

/** Tasmota's PulseTime counts seconds from here. Below it, it counts tenths. */
const PULSE_TIME_BASE = 100;

/** Two resends in a row may be lost before the device switches itself off. */
export function offSecondsOf({ resendSeconds }: MqttOutputOptions): number {
  return 3 * resendSeconds;
}

export function presetDialect(options: MqttOutputOptions): Dialect {
  const { topic } = options;
  if (options.preset === undefined) {
    return options.driver === 'mqtt'
      ? { set: [topic, 'ON'], off: [topic, 'OFF'], states: [], availability: [] }
      : { set: [topic, '{value}'], stop: [topic, 'STOP'], states: [], availability: [] };
  }
  const availability = AVAILABILITY[options.preset](topic);
  if (options.driver === 'mqtt') return { ...RELAYS[options.preset](options), availability };
  if (options.driver === 'mqtt-cover') return { ...COVERS[options.preset](options), availability };
  return { ...VALVES[options.preset](options), availability };
}

type Presets<Options extends MqttOutputOptions> = Record<
  NonNullable<Options['preset']>,
  (options: Options) => Omit<Dialect, 'availability'>
>;

const AVAILABILITY: Record<Preset, (topic: string) => string[]> = {
  zigbee2mqtt: zigbee2mqttAvailability,
  tasmota: (topic) => [`tele/${topic}/LWT`],
  // The topic is an entity's: node/switch/heater.
  esphome: (topic) => [[...topic.split('/').slice(0, -2), 'status'].join('/')],
  'shelly-gen1': (topic) => [`${topic}/online`],
  'shelly-gen2': (topic) => [`${topic}/online`],
};

const RELAYS: Presets<MqttRelayOptions> = {
  zigbee2mqtt: (options) => {
    const { topic, field = 'state', offTimer } = options;
    const timer = offTimer ? { on_time: offSecondsOf(options), off_wait_time: 0 } : {};
    return {
      set: [`${topic}/set`, JSON.stringify({ [field]: 'ON', ...timer })],
      off: [`${topic}/set`, JSON.stringify({ [field]: 'OFF' })],
      hasOffTimer: offTimer,
      states: [[topic, field]],
      answersEveryCommand: true,
    };
  },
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
      hasOffTimer: options.offTimer,
      states: names.map((name) => [`stat/${topic}/${name}`, WHOLE]),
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
    const { call, ...reports } = shellyComponent(options, 'Switch', 'output');
    const timer = options.offTimer ? `,"toggle_after":${offSecondsOf(options)}` : '';
    return {
      set: call('Set', `,"on":true${timer}`),
      off: call('Set', ',"on":false'),
      hasOffTimer: options.offTimer,
      ...reports,
    };
  },
};

const COVERS: Presets<MqttCoverOptions> = {
  zigbee2mqtt: ({ topic, field = 'position' }) => ({
    ...zigbee2mqttNumber(topic, field),
    // The second motor of a device has position_l2 and state_l2.
    stop: [`${topic}/set`, JSON.stringify({ [`state${/^position(_.+)/.exec(field)?.[1] ?? ''}`]: 'STOP' })],
  }),
  tasmota: ({ topic, channel }) => {
    const shutter = channel || 1;
    return {
      set: [`cmnd/${topic}/ShutterPosition${shutter}`, '{value}'],
      stop: [`cmnd/${topic}/ShutterStop${shutter}`, ''],
      states: [`stat/${topic}/RESULT`, `tele/${topic}/SENSOR`].map((at) => [
        at,
        `Shutter${shutter}.Position`,
      ]),
    };
  },
  esphome: ({ topic }) => ({ ...esphomeNumber(`${topic}/position`), stop: [`${topic}/command`, 'STOP'] }),
  'shelly-gen1': ({ topic, channel = 0 }) => ({
    set: [`${topic}/roller/${channel}/command/pos`, '{value}'],
    stop: [`${topic}/roller/${channel}/command`, 'stop'],
    toEnd: {
      0: [`${topic}/roller/${channel}/command`, 'close'],
      100: [`${topic}/roller/${channel}/command`, 'open'],
    },
    states: [[`${topic}/roller/${channel}/pos`, WHOLE]],
  }),
  'shelly-gen2': (options) => {
    const { call, ...reports } = shellyComponent(options, 'Cover', 'current_pos');
    const toEnd = { 0: call('Close'), 100: call('Open') };
    return { set: call('GoToPosition', ',"pos":{value}'), stop: call('Stop'), toEnd, ...reports };
  },
};

const VALVES: Presets<MqttValveOptions> = {
  zigbee2mqtt: ({ topic, control, field }) =>
    zigbee2mqttNumber(
      topic,
      field ?? (control === 'setpoint' ? 'occupied_heating_setpoint' : 'valve_position'),
    ),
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

function zigbee2mqttNumber(topic: string, field: string): Pick<Dialect, 'set' | 'states'> {
  return { set: [`${topic}/set`, `{${JSON.stringify(field)}:{value}}`], states: [[topic, field]] };
}

function esphomeNumber(topic: string): Pick<Dialect, 'set' | 'states'> {
  return { set: [`${topic}/command`, '{value}'], states: [[`${topic}/state`, WHOLE]] };
}

/** Replies come under the caller's name, so each output has a name of its own. */
function shellyComponent(
  { topic, channel = 0 }: MqttRelayOptions | MqttCoverOptions,
  component: 'Switch' | 'Cover',
  property: string,
): Pick<Dialect, 'askState' | 'states' | 'answersEveryCommand'> & {
  call(method: string, more?: string): MqttCommand;
} {
  const key = `${component.toLowerCase()}:${channel}`;
  const caller = `${topic}/casement/${key}`;
  const call = (method: string, more = ''): MqttCommand => [
    `${topic}/rpc`,
    `{"id":1,"src":${JSON.stringify(caller)},"method":"${component}.${method}","params":{"id":${channel}${more}}}`,
  ];
  return {
    call,
    askState: call('GetStatus'),
    states: [
      [`${caller}/rpc`, `result.${property}`],
      [`${topic}/events/rpc`, `params.${key}.${property}`],
    ],
    answersEveryCommand: true,
  };
}

import * as v from 'valibot';
import { described, flag, optional, section, text } from '../../common/options.ts';
import { topic } from '../../mqtt/options.ts';
import { sensorKind } from '../sensor-kind.ts';
import { sensorEntries } from '../sensor-options.ts';
import { choice, sunUnit, temperatureUnit, windUnit } from '../units.ts';
import { type Fields, perQuantity } from './payload.ts';
import { STATES, type State } from './words.ts';

/** This is a minute over the slowest common reporting period. */
export const REMOTE_STALE_SECONDS = 960;
/** In a steady room a Zigbee sensor reports hourly, and a Shelly on batteries every two hours, or twelve for Gen1. */
const ZIGBEE_STALE_SECONDS = 3900;
const SHELLY_STALE_SECONDS = 7500;
// A sleeping device's clock may run a tenth slow.
const SLEEPING_GEN1_STALE_SECONDS = 47_700;

interface Defaults {
  fields: Partial<Fields>;
  staleSeconds?: number;
  changeOnly?: boolean;
}

const AIR = { co2: 'co2', temperature: 'temperature', humidity: 'humidity', pm25: 'pm25' };

// No preset reads `fire`, `armed` or `button` unasked, nor a `pressure` that may be the sea-level figure.
const PLAIN: Defaults = {
  fields: {
    ...AIR,
    wind: 'wind',
    windDirection: 'windDirection',
    sun: 'sun',
    rain: 'rain',
    windAlarm: 'windAlarm',
    windowOpen: 'windowOpen',
  },
};

const PRESETS = {
  zigbee2mqtt: {
    fields: {
      ...AIR,
      pressure: 'pressure',
      windDirection: 'wind_direction',
      rain: 'rain',
      windowOpen: 'contact',
    },
    staleSeconds: ZIGBEE_STALE_SECONDS,
    changeOnly: true,
  },
  tasmota: {
    fields: {
      co2: 'CarbonDioxide',
      temperature: 'Temperature',
      humidity: 'Humidity',
      pm25: 'PM2.5',
      pressure: 'Pressure',
    },
  },
  esphome: {
    fields: {
      co2: 'sensor/co2',
      temperature: 'sensor/temperature',
      humidity: 'sensor/humidity',
      battery: 'sensor/battery',
    },
    changeOnly: true,
  },
  'shelly-gen1': {
    fields: {
      temperature: 'sensor/temperature',
      humidity: 'sensor/humidity',
      windowOpen: 'sensor/state',
      battery: 'sensor/battery',
    },
    staleSeconds: SHELLY_STALE_SECONDS,
    changeOnly: true,
  },
  'shelly-gen2': {
    fields: {
      temperature: 'params.temperature:0.tC',
      humidity: 'params.humidity:0.rh',
      battery: 'params.devicepower:0.battery.percent',
    },
    staleSeconds: SHELLY_STALE_SECONDS,
    changeOnly: true,
  },
  airgradient: {
    fields: { co2: 'rco2', temperature: 'atmpCompensated', humidity: 'rhumCompensated', pm25: 'pm02' },
  },
} satisfies Record<string, Defaults>;

export type Preset = keyof typeof PRESETS;

// Such sensors smooth their own values, and report too seldom for a second opinion to be worth the wait.
const common = sensorEntries({ staleSeconds: REMOTE_STALE_SECONDS, medianOf: 1 });

const field = v.optional(v.nullable(text));
const words = v.optional(v.record(text, flag, 'must give true or false for each word'));

export const mqttSensorOptions = v.pipe(
  section({
    driver: v.literal('mqtt'),
    topic: described(
      "The topic on which the sensor publishes. With a preset, the device's own topic.",
      topic,
    ),
    preset: v.optional(choice(Object.keys(PRESETS) as Preset[])),
    fields: optional(
      'For each quantity its key, a path such as "air.co2", "." for a bare value, or null to ignore it.',
      section({ ...perQuantity(field), battery: field }),
    ),
    states: optional(
      'For each state, the words of this device and whether each means on, such as { "rain": { "nass": true } }.',
      section(Object.fromEntries(STATES.map((state) => [state, words])) as Record<State, typeof words>),
    ),
    rainIs: optional(
      'What a number for rain is: a "rate", or a running "total". By default, judged by its key and its changes.',
      choice(['rate', 'total']),
    ),
    temperatureUnit,
    windUnit,
    sunUnit,
    probeId: optional("For Tasmota: the Id of the probe that gives the room's temperature.", text),
    changeOnly: optional('True if rain, fire and other states are sent only when they change.', flag),
    availabilityTopic: optional('Where the device says that it is online or offline.', topic),
    ...common,
    staleSeconds: v.optional(common.staleSeconds.wrapped),
  }),
  v.forward(
    v.check(
      ({ preset, probeId }) => probeId === undefined || preset === 'tasmota',
      'needs "preset": "tasmota"',
    ),
    ['probeId'],
  ),
  v.forward(
    v.check(
      ({ preset, fields = {} }) =>
        !hasTopicPerValue(preset) || Object.values(fields).every((path) => !path || v.is(topic, path)),
      'must be parts of topics with this preset, without + or # or control characters',
    ),
    ['fields'],
  ),
  v.forward(
    v.check(
      ({ sunUnit, fields }) => sunUnit !== 'lux' || Boolean(fields?.sun),
      'needs the key of "sun" under "fields"',
    ),
    ['sunUnit'],
  ),
  v.transform((options) => {
    const defaults: Defaults = options.preset ? PRESETS[options.preset] : PLAIN;
    // A `batteryLow` of the site file's own, or its null, replaces the preset's level.
    const battery = options.fields?.batteryLow === undefined ? (defaults.fields.battery ?? null) : null;
    return {
      ...options,
      fields: { ...perQuantity(null), ...defaults.fields, battery, ...options.fields } as Fields,
      /** Holds the fields that the site file itself names or sets to null. */
      named: Object.keys(options.fields ?? {}),
      staleSeconds: options.staleSeconds ?? staleSecondsOf(defaults, options),
      changeOnly: options.changeOnly ?? defaults.changeOnly ?? false,
    };
  }),
);

function staleSecondsOf(
  { staleSeconds = REMOTE_STALE_SECONDS }: Defaults,
  {
    preset,
    fields = {},
  }: { preset?: Preset | undefined; fields?: Record<string, string | null | undefined> },
): number {
  // The Gen1 models that sleep publish under sensor/. The inputs and probes of those on mains are elsewhere.
  const maySleep = Object.values(fields).every((path) => !path || /^!?sensor\//.test(path));
  return preset === 'shelly-gen1' && maySleep ? SLEEPING_GEN1_STALE_SECONDS : staleSeconds;
}

export type MqttSensorOptions = v.InferOutput<typeof mqttSensorOptions>;

export function hasTopicPerValue(preset: Preset | undefined): boolean {
  return preset === 'esphome' || preset === 'shelly-gen1';
}

export const kind = sensorKind({
  options: mqttSensorOptions,
  claims: () => [],
  load: () => import('./driver.ts'),
});

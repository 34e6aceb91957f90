import { type Getter, getterFor, memberOf } from '../../mqtt/json-path.ts';
import { asNumber } from '../../mqtt/values.ts';
import { QUANTITIES, type Quantity, SAFETY_INPUTS, type Sample } from '../sample.ts';
import { LUX_PER_WATT_PER_M2 } from '../units.ts';
import { type State, type StateWords, stateReader, wordReader } from './words.ts';

/**
 * The path to each quantity, or null if it is not read. A leading `!` turns a state round.
 * `battery` is a level in %, from which `batteryLow` follows.
 */
export type Fields = Record<Quantity, string | null> & { battery?: string | null };

type Reader = (json: unknown) => number | undefined;

const nothing: Reader = () => undefined;

/** These are the keys of rtl_433, Ecowitt and Ambient Weather, WeeWX, Zigbee2MQTT and Home Assistant. */
const DIRECTION_KEYS = [
  'windDirection',
  'wind_dir_deg',
  'winddir',
  'windDir',
  'wind_direction',
  'wind_bearing',
];
const SUN_KEYS = ['sun', 'solarradiation', 'solar_radiation', 'radiation_Wpm2'];
const LUX_KEY = 'light_lux';
const COMPASS_POINTS = 'N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW'.split(' ');

export interface Readers {
  sampleFrom(json: unknown): Sample;
  /** Says whether the message has a field for wind or a hazard, even one that cannot be understood. */
  hasSafetyField(json: unknown): boolean;
  /** Holds what the message holds for each field that is read, as it was sent. */
  values: { [Key in keyof Fields]?: Getter };
}

const readersByFields = new Map<string, Readers>();

/** Sensors with the same fields share their readers, which then stay in the processor's cache. */
export function readersOf(fields: Fields, states: StateWords | undefined): Readers {
  const key = JSON.stringify([fields, states]);
  const readers = readersByFields.get(key) ?? {
    sampleFrom: sampleReader(fields, states),
    hasSafetyField: anyAt(SAFETY_INPUTS.map((quantity) => fields[quantity])),
    values: Object.fromEntries(
      Object.entries(fields).map(([name, path]) => [name, path ? valueAt(path) : undefined]),
    ),
  };
  readersByFields.set(key, readers);
  return readers;
}

/** Compiles a way to take a sample from parsed JSON. What is not clearly a value is left out. */
export function sampleReader(fields: Fields, states: StateWords = {}): (json: unknown) => Sample {
  const state = (name: State): Reader => stateAt(fields[name], name, states[name]);
  const co2 = numberAt(fields.co2);
  const temperature = numberAt(fields.temperature);
  const humidity = numberAt(fields.humidity);
  const pm25 = numberAt(fields.pm25);
  const wind = numberAt(fields.wind);
  const windDirection = directionAt(fields.windDirection);
  const sun = sunAt(fields.sun);
  const pressure = numberAt(fields.pressure);
  const rain = state('rain');
  const fire = state('fire');
  const armed = state('armed');
  const windAlarm = state('windAlarm');
  const windowOpen = state('windowOpen');
  const button = state('button');
  const batteryLow = state('batteryLow');
  // The keys are written out, so that every sample has one shape and is quick to make.
  return (json) => ({
    co2: co2(json),
    temperature: temperature(json),
    humidity: humidity(json),
    pm25: pm25(json),
    wind: wind(json),
    windDirection: windDirection(json),
    sun: sun(json),
    pressure: pressure(json),
    rain: rain(json),
    fire: fire(json),
    armed: armed(json),
    windAlarm: windAlarm(json),
    windowOpen: windowOpen(json),
    button: button(json),
    batteryLow: batteryLow(json),
  });
}

export function perQuantity<Value>(value: Value): Record<Quantity, Value> {
  return Object.fromEntries(QUANTITIES.map((quantity) => [quantity, value])) as Record<Quantity, Value>;
}

export function withoutNegation(path: string): string {
  return path.replace(/^!/, '');
}

function valueAt(path: string): Getter {
  return getterFor(withoutNegation(path));
}

function anyAt(paths: (string | null)[]): (json: unknown) => boolean {
  const getters = paths.filter((path) => path !== null).map(valueAt);
  return (json) => getters.some((get) => get(json) !== undefined);
}

function numberAt(path: string | null): Reader {
  if (path === null) return nothing;
  const get = getterFor(path);
  return (json) => asNumber(get(json));
}

/** The default key stands for those of common stations as well. */
function firstOf(path: string, keys: readonly string[]): Getter {
  if (path !== keys[0]) return getterFor(path);
  return (json) => {
    for (const key of keys) {
      const value = memberOf(json, key);
      if (value !== undefined) return value;
    }
    return undefined;
  };
}

function directionAt(path: string | null): Reader {
  if (path === null) return nothing;
  const get = firstOf(path, DIRECTION_KEYS);
  return (json) => {
    const value = get(json);
    const point = typeof value === 'string' ? COMPASS_POINTS.indexOf(value.toUpperCase()) : -1;
    return point < 0 ? asNumber(value) : (point * 360) / COMPASS_POINTS.length;
  };
}

function sunAt(path: string | null): Reader {
  if (path !== SUN_KEYS[0] || path === null) return numberAt(path);
  const get = firstOf(path, SUN_KEYS);
  return (json) => {
    const lux = asNumber(memberOf(json, LUX_KEY));
    return asNumber(get(json)) ?? (lux === undefined ? undefined : lux / LUX_PER_WATT_PER_M2);
  };
}

/** The site file's own words come first, and mean what it says even under a `!`. */
function stateAt(path: string | null, state: State, words: Record<string, boolean> | undefined): Reader {
  if (path === null) return nothing;
  const get = valueAt(path);
  const asOwnWord = words ? wordReader(words) : nothing;
  const asState = stateReader(state);
  const isNegated = path.startsWith('!');
  // Zigbee's `contact` is true while the window is shut, whether or not the site file knows it.
  const isContact = state === 'windowOpen' && /(^|\.)contact$/.test(path);
  return (json) => {
    const value = get(json);
    if (value === undefined) return undefined;
    const level = asState(value);
    const isReversed = isNegated || (isContact && typeof value === 'boolean');
    return asOwnWord(value) ?? (isReversed && level !== undefined ? 1 - level : level);
  };
}

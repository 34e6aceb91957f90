import { textOf } from '../../common/text-of.ts';
import { type Getter, getterFor } from '../../mqtt/json-path.ts';
import { asFlag, asNumber } from '../../mqtt/values.ts';
import { QUANTITIES, type Quantity, type Sample } from '../sample.ts';
import { toOurUnits, type Units } from '../units.ts';

/** The path to each quantity, or null if it is not read. A leading `!` turns a state round. */
export type Fields = Record<Quantity, string | null>;

const SAFETY_INPUTS = ['wind', 'windAlarm', 'rain', 'fire', 'armed'] as const;

/** A press is told in many words, such as `single`, `single_push` and `button_1_press`. Its release is no second one. */
const PRESS = /(^|_)(single|press|pressed|click|toggle|on)(_|$)/i;
const RELEASE = /release/i;

type Reader = (json: unknown) => number | undefined;

const nothing: Reader = () => undefined;

interface Readers {
  sampleFrom: ReturnType<typeof sampleReader>;
  faultIn: ReturnType<typeof safetyInputCheck>;
}

const readersByFields = new Map<string, Readers>();

/** Sensors with the same fields and units share their readers, which then stay in the processor's cache. */
export function readersOf(fields: Fields, units: Units): Readers {
  const key = JSON.stringify([fields, units]);
  const readers = readersByFields.get(key) ?? compileReaders(fields, units);
  readersByFields.set(key, readers);
  return readers;
}

function compileReaders(fields: Fields, units: Units): Readers {
  const read = sampleReader(fields);
  return { sampleFrom: (json) => toOurUnits(read(json), units), faultIn: safetyInputCheck(fields) };
}

/** Compiles a way to take a sample from parsed JSON. What is not clearly a value is left out. */
export function sampleReader(fields: Fields): (json: unknown) => Sample {
  const co2 = numberAt(fields.co2);
  const temperature = numberAt(fields.temperature);
  const humidity = numberAt(fields.humidity);
  const pm25 = numberAt(fields.pm25);
  const wind = numberAt(fields.wind);
  const pressure = numberAt(fields.pressure);
  const rain = stateAt(fields.rain);
  const fire = stateAt(fields.fire);
  const armed = stateAt(fields.armed);
  const windAlarm = stateAt(fields.windAlarm);
  const windowOpen = openingAt(fields.windowOpen);
  const button = pressAt(fields.button);
  const batteryLow = stateAt(fields.batteryLow);
  // Written out, so that every sample has one shape and is quick to make.
  return (json) => ({
    co2: co2(json),
    temperature: temperature(json),
    humidity: humidity(json),
    pm25: pm25(json),
    wind: wind(json),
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

/** Compiles a check for a safety input that was sent but not understood: its user believes in a protection that is not there. */
function safetyInputCheck(fields: Fields): (json: unknown, sample: Sample) => string | undefined {
  const inputs = SAFETY_INPUTS.flatMap((input) => {
    const path = fields[input];
    return path === null ? [] : [{ input, get: valueAt(path) }];
  });
  return (json, sample) => {
    for (const { input, get } of inputs) {
      if ((get(json) ?? null) === null || sample[input] !== undefined) continue;
      const expected = input === 'wind' ? 'a number' : 'true, false, ON, OFF or a number';
      return `its "${fields[input]}" is ignored, because it is not ${expected}`;
    }
    return undefined;
  };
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

function numberAt(path: string | null): Reader {
  if (path === null) return nothing;
  const get = getterFor(path);
  return (json) => asNumber(get(json));
}

function stateAt(path: string | null): Reader {
  if (path === null) return nothing;
  const get = valueAt(path);
  const isNegated = path.startsWith('!');
  return (json) => {
    const state = asFlag(get(json));
    return isNegated && state !== undefined ? 1 - state : state;
  };
}

/** Zigbee's `contact` is true while the window is shut, whether or not the site file knows it. */
function openingAt(path: string | null): Reader {
  const state = stateAt(path);
  if (path === null || !/(^|\.)contact$/.test(path)) return state;
  const get = valueAt(path);
  return (json) => {
    const contact = get(json);
    return typeof contact === 'boolean' ? Number(!contact) : state(json);
  };
}

function pressAt(path: string | null): Reader {
  if (path === null) return nothing;
  const [get, state] = [valueAt(path), stateAt(path)];
  return (json) => {
    const word = textOf(get(json));
    return (state(json) ?? Number(PRESS.test(word) && !RELEASE.test(word))) || undefined;
  };
}

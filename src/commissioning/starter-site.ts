import * as v from 'valibot';
import { WINDOW_KINDS } from '../actuators/role-entries.ts';
import { appendTo } from '../common/collections.ts';
import { isObject } from '../common/is-object.ts';
import { MAX_SENSORS } from '../config/room-options.ts';
import { RESERVED_KEYS } from '../config/syntax.ts';
import { topicLevel } from '../mqtt/options.ts';
import { type FoundDevice, OUTPUT_KEYS } from './broker/found-device.ts';
import type { SensorEntry } from './survey.ts';

export const STARTER_ROOM = 'room1';

/** Thermometers, best first. A BME280 warms itself a little, and a CO2 chip a lot. */
const THERMOMETERS = [['sht4x', 'sht3x', 'ds18b20'], ['bme280'], ['scd4x', 'scd30']];
const HYGROMETERS = ['sht4x', 'sht3x'];
const MAX_KEY_LENGTH = 56;
const MAX_COMMENT_LENGTH = 200;

/** A broker, as the site file names it, and what was found there. */
export interface BrokerScan {
  mqtt: { url: string; username?: string };
  devices: FoundDevice[];
}

/** The text of a site file with these sensors and devices. It drives nothing until it is edited. */
export function starterSite(chips: SensorEntry[], broker?: BrokerScan): string {
  const devices = broker?.devices ?? [];
  const weather = devices.filter(({ kind }) => kind === 'weather');
  const lines = [
    '// The height above sea level, which corrects CO2 readings.',
    '// "altitudeM": 120,',
    '',
    ...(broker
      ? [`"mqtt": ${inline(broker.mqtt)},`]
      : [
          '// Without a broker, Casement runs one that only this machine can reach.',
          '// "mqtt": { "url": "mqtt://broker.example:1883" },',
        ]),
    '',
    ...(weather.length > 0 ? [...block('outdoor', block('sensors', deviceLines(weather, []))), ''] : []),
    ...block(
      'rooms',
      [...starterRooms(chips, devices)].flatMap(([room, own]) =>
        block(room, roomLines(room, room === STARTER_ROOM ? chips : [], own)),
      ),
    ),
  ];
  const heading = `// Casement's site file. After a change, run "sudo casement check" and "sudo casement reload".`;
  return [heading, '{', ...indented(lines), '}', ''].join('\n');
}

/** A device named as "b12/air" goes to room b12, if that room has a sensor. The rest go with the chips. */
export function starterRooms(chips: SensorEntry[], devices: FoundDevice[]): Map<string, FoundDevice[]> {
  const folderOf = ({ name }: FoundDevice): string => /^([^/]*)\//.exec(name)?.[1] ?? '';
  const folders = new Set(devices.filter(({ kind }) => kind === 'sensor').map(folderOf));
  const rooms = new Map<string, FoundDevice[]>(chips.length > 0 ? [[STARTER_ROOM, []]] : []);
  for (const device of devices.filter(({ kind }) => kind !== 'weather')) {
    const folder = folderOf(device);
    const room = folders.has(folder) && isUsableKey(folder) ? folder : STARTER_ROOM;
    appendTo(rooms, room, device);
  }
  return rooms.size > 0 ? rooms : new Map([[STARTER_ROOM, []]]);
}

/** Writes a device as the site file would have it, under a comment that names it. */
export function entryLines(
  { name, kind, model, entry }: FoundDevice,
  key = OUTPUT_KEYS[kind],
): [string, string] {
  // A device's own text must not end the comment.
  const comment = `// The ${kind === 'weather' ? 'weather sensor' : kind} ${name} (${model}).`
    .slice(0, MAX_COMMENT_LENGTH)
    .replace(/[\p{Cc}\u2028\u2029]/gu, ' ');
  return [comment, `${JSON.stringify(key ?? keyOf(name))}: ${inline(entry)},`];
}

function roomLines(room: string, chips: SensorEntry[], devices: FoundDevice[]): string[] {
  const sensors = devices.filter(({ kind }) => kind === 'sensor');
  const outputs = devices.filter(({ kind }) => kind !== 'sensor');
  const sensorLines = [...chipLines(chips), ...deviceLines(sensors, chips)];
  const simulated = [
    '// No sensor was found. This one is SIMULATED: replace it before you add a window or heating.',
    '"simulated": { "driver": "simulated" },',
  ];
  return [
    '// Floor area times ceiling height.',
    '"volumeM3": 150,',
    '',
    '// When the room is in use. Without a schedule, always.',
    '// "schedule": [{ "days": ["mon", "tue", "wed", "thu", "fri"], "from": "08:30", "to": "16:30" }],',
    '',
    ...outputLines(room, outputs),
    '',
    ...block('sensors', sensorLines.length > 0 ? sensorLines : simulated),
  ];
}

function outputLines(room: string, outputs: FoundDevice[]): string[] {
  const aboutWindows = [
    `// A new window shuts at once, unless you first run "sudo casement lock ${room}".`,
    `// How does the window open? Add its "kind": one of ${WINDOW_KINDS.map((kind) => `"${kind}"`).join(', ')}.`,
    '// In rain, a window opens a little when people need air, unless it is a "roof" window.',
  ];
  if (outputs.length > 0)
    return [
      '// Check what each of these drives, and uncomment it in its own room. A cover may be a "shade", and a',
      '// relay a "fan". Several of one kind go by name under "windows" or "radiators".',
      ...(outputs.some(({ kind }) => kind === 'cover') ? aboutWindows : []),
      ...outputs.map((output) => entryLines(output)).flatMap(([comment, entry]) => [comment, `// ${entry}`]),
    ];
  return [
    '// These two are examples. Set each pin (a BCM number) and each "activeLow" (true if a low level',
    '// energises the relay) from your own wiring: a wrong one runs the motor.',
    ...aboutWindows,
    '// "window": { "driver": "gpio", "open": 17, "close": 27, "travelSeconds": 30, "activeLow": false },',
    '// "heating": { "driver": "gpio", "pin": 22, "activeLow": false, "normallyOpen": false },',
  ];
}

/** Sensors beyond what a room may have are left as comments, to be moved to their own rooms. */
function deviceLines(sensors: FoundDevice[], chips: SensorEntry[]): string[] {
  const taken = new Set(chips.map((chip) => chipKeyOf(chip, chips)));
  const lines = sensors.flatMap((sensor, index) => {
    const key = keyOf(sensor.name);
    const [comment, entry] = entryLines(sensor, taken.has(key) ? `${key}.${index + 1}` : key);
    taken.add(key);
    return [comment, chips.length + index < MAX_SENSORS ? entry : `// ${entry}`];
  });
  return sensors.length > 0
    ? ['// Check that each of these belongs here, and that no contact is on a door.', ...lines]
    : [];
}

function keyOf(deviceName: string): string {
  const key = deviceName.replace(/^[^/]*\//, '').replace(/[^\p{L}\p{N}]+/gu, '-');
  const short = key.slice(0, MAX_KEY_LENGTH).replace(/^-|-$/g, '');
  return isUsableKey(short) ? short : 'sensor';
}

function isUsableKey(key: string): boolean {
  return v.is(topicLevel, key) && !RESERVED_KEYS.includes(key);
}

function chipKeyOf(entry: SensorEntry, found: SensorEntry[]): string {
  const alike = found.filter(({ driver }) => driver === entry.driver);
  return alike.length > 1 ? `${entry.driver}-${alike.indexOf(entry) + 1}` : entry.driver;
}

function chipLines(found: SensorEntry[]): string[] {
  return found.flatMap((entry) => {
    const ignore = spoiltQuantities(entry, found);
    return [
      ...(ignore.length > 0 ? ['// This chip warms itself, and a better thermometer was found.'] : []),
      ...(entry.driver === 'ds18b20'
        ? ["// Taken to be in the room's air, and not outdoors or on a pipe."]
        : []),
      `"${chipKeyOf(entry, found)}": ${inline(ignore.length > 0 ? { ...entry, ignore } : entry)},`,
    ];
  });
}

/** Warmth lowers relative humidity too. */
function spoiltQuantities(entry: SensorEntry, found: SensorEntry[]): string[] {
  const isFound = (drivers: string[]): boolean => found.some(({ driver }) => drivers.includes(driver));
  const rank = THERMOMETERS.findIndex((drivers) => drivers.includes(entry.driver));
  if (rank <= THERMOMETERS.findIndex(isFound)) return [];
  return isFound(HYGROMETERS) ? ['temperature', 'humidity'] : ['temperature'];
}

function inline(entry: object): string {
  const fields = Object.entries(entry).map(
    ([key, value]) => `"${key}": ${isObject(value) ? inline(value) : JSON.stringify(value)}`,
  );
  return `{ ${fields.join(', ')} }`;
}

function block(key: string, lines: string[]): string[] {
  return [`${JSON.stringify(key)}: {`, ...indented(lines), '},'];
}

function indented(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

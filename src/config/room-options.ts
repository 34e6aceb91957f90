import * as v from 'valibot';
import { type HeatingOptions, outputOptions, windowOptions } from '../actuators/options.ts';
import { flag, numberIn, optional, section, text } from '../common/options.ts';
import {
  exceptionOptions,
  holidayOptions,
  quietOptions,
  scheduleOptions,
} from '../control/calendar-options.ts';
import { comfortOptions } from '../control/options.ts';
import { sensorOptions } from '../drivers/options.ts';
import { topicLevel } from '../mqtt/options.ts';
import { chainEntries } from './chain-options.ts';
import { attachmentOptions } from './lifecycle-options.ts';

const MAX_FORMER_KEYS = 16;
export const MAX_SENSORS = 32;
const MAX_WINDOWS = 16;
const MAX_RADIATORS = 16;
const MAX_GROUPS = 16;

export function named<Schema extends v.GenericSchema>(
  thing: string,
  max: number,
  schema: Schema,
): v.GenericSchema<Record<string, v.InferInput<Schema>>, Record<string, v.InferOutput<Schema>>> {
  return v.pipe(
    v.record(topicLevel, schema),
    v.minEntries(1, `needs at least one ${thing}`),
    v.maxEntries(max, `may have ${max} ${thing}s at most`),
  );
}

export const sensors = named(
  'sensor',
  MAX_SENSORS,
  v.pipe(
    sensorOptions,
    v.check(
      (sensor) => !('intervalSeconds' in sensor) || sensor.intervalSeconds < sensor.staleSeconds,
      'would go stale between readings. Make staleSeconds longer than intervalSeconds',
    ),
  ),
);

const simulationOptions = section({
  people: optional('How many are present while the room is in use.', numberIn(0, 2000)),
  radiatorWatts: v.optional(numberIn(0, 1_000_000)),
  windowAreaM2: optional('The free area when fully open.', numberIn(0, 200)),
});

export const roomOptions = section({
  template: optional('Start from this entry of "templates". A key set to null removes its value.', text),
  label: optional(
    'The name that people see. Default: the key.',
    v.pipe(text, v.maxLength(64, 'must be 64 characters or fewer')),
  ),
  renamedFrom: optional(
    'Keys that this room had before. Their history and learning become its own.',
    v.pipe(v.array(topicLevel), v.maxLength(MAX_FORMER_KEYS, `may have ${MAX_FORMER_KEYS} keys at most`)),
  ),
  volumeM3: v.optional(numberIn(1, 100_000), 150),
  schedule: optional('When the room is in use. Absent: always.', scheduleOptions),
  holidays: optional("Days on which the schedule does not apply. Default: the site's.", holidayOptions),
  exceptions: optional(
    `Hours that replace a day's schedule, even in a holiday. To add hours, use the site's "bookings".`,
    exceptionOptions,
  ),
  quiet: optional('When the window should move as little as it can, and the fan rest.', quietOptions),
  airsAfterHours: optional('Air and heat the room for people who turn up outside the schedule.', flag, true),
  comfort: v.optional(comfortOptions, {}),
  sensors,
  ...chainEntries,
  window: v.optional(windowOptions),
  windows: optional(
    'Several windows by name, which move together.',
    named('window', MAX_WINDOWS, outputOptions.window),
  ),
  staggerSeconds: optional('Time between the starts of two windows.', numberIn(0, 10), 1),
  heating: v.optional(outputOptions.heating),
  radiators: optional(
    'Several radiators by name, which heat together.',
    named('radiator', MAX_RADIATORS, outputOptions.heating),
  ),
  fan: v.optional(outputOptions.fan),
  shade: optional('A blind, shutter or awning against the sun.', outputOptions.shade),
  indicator: optional('A light that shows how fresh the air is.', outputOptions.indicator),
  buttonMinutes: optional("How long a press of the room's button holds.", numberIn(1, 1440), 30),
  on: v.optional(attachmentOptions),
  groups: optional(
    'The groups, such as a wing or a floor, in which the web page lists and commands the room.',
    v.pipe(
      v.array(
        v.pipe(text, v.maxLength(64, 'must be 64 characters or fewer')),
        'must be a list of names in [ ]',
      ),
      v.maxLength(MAX_GROUPS, `may have ${MAX_GROUPS} names at most`),
    ),
  ),
  serviceLock: optional('While true, nothing drives a motor of this room.', flag, false),
  simulation: optional('The room as the simulator sees it. Control never reads this.', simulationOptions, {}),
});

export interface HeatedRoom {
  heating?: HeatingOptions | undefined;
  radiators?: Record<string, HeatingOptions> | undefined;
}

/** The radiators that the room drives, whichever way they were written. An only one has no name. */
export function radiatorsOf({ heating, radiators = {} }: HeatedRoom): HeatingOptions[] {
  return heating ? [heating] : Object.entries(radiators).map(([name, options]) => ({ name, ...options }));
}

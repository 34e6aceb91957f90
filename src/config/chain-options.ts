import { resolve } from 'node:path';
import * as v from 'valibot';
import { described, flag, integerIn, numberIn, optional, section, text } from '../common/options.ts';
import { entriesOf, fieldsOf, type Problem } from './problem.ts';

const MAX_STEPS = 16;
/** A step that compresses must let a true value through this often, or a steady sensor would look frozen. */
export const MAX_HOLD_SECONDS = 600;

/** Whatever is not listed never enters a step, which is what keeps safety inputs out of a chain's reach. */
const CHAINED_QUANTITIES = ['co2', 'temperature', 'humidity', 'pm25'] as const;

const sensor = optional('Only for the sensor of this name. Absent: for each.', text);
const target = {
  quantity: described(
    `What the step works on: ${CHAINED_QUANTITIES.join(', ')}.`,
    v.picklist(
      CHAINED_QUANTITIES,
      `must be one of: ${CHAINED_QUANTITIES.join(', ')}. No step may touch a safety input`,
    ),
  ),
  sensor,
};
const count = optional('How many of the latest samples to use.', integerIn(1, 60), 3);
const level = numberIn(-100, 40_000);
const distance = numberIn(0, 40_000);

const stepOptions = v.variant('oplet', [
  section({
    oplet: described("What runs with no chain: the sensor's own medianOf.", v.literal('default')),
    sensor,
  }),
  section({
    oplet: described('Drops values outside a range.', v.literal('range')),
    ...target,
    lowest: described('The lowest value to keep.', level),
    highest: described('The highest value to keep.', level),
  }),
  section({
    oplet: described('Drops values far from the recent median.', v.literal('spike')),
    ...target,
    tolerance: described('How far from the median a value may be.', distance),
    count,
  }),
  section({
    oplet: described('Gives the median of the latest values.', v.literal('median')),
    ...target,
    count,
  }),
  section({ oplet: described('Gives the mean of the latest values.', v.literal('mean')), ...target, count }),
  section({
    oplet: described('Holds a value until it changes enough.', v.literal('deadband')),
    ...target,
    width: described('The largest change to ignore.', distance),
  }),
  section({
    oplet: described('Holds each value for a time.', v.literal('deadtime')),
    ...target,
    seconds: described('How long to hold a value.', numberIn(1, MAX_HOLD_SECONDS)),
  }),
  section({
    oplet: described('An oplet of your own, in a JavaScript file.', v.literal('module')),
    ...target,
    file: described("The oplet's file, from the site file's folder.", text),
    options: optional('Handed to the module as they are.', v.record(v.string(), v.unknown()), {}),
    compresses: optional('True if emitting nothing means "no change", and not "a bad value".', flag, false),
  }),
]);

export const chainEntries = {
  chain: optional(
    "The steps that each sensor's samples go through, in place of its spike filter.",
    v.pipe(v.array(stepOptions), v.maxLength(MAX_STEPS, `may have ${MAX_STEPS} steps at most`)),
  ),
};

export type StepOptions = v.InferOutput<typeof stepOptions>;
export type ChainedQuantity = (typeof CHAINED_QUANTITIES)[number];
export type ChainedRooms = Record<string, { chain?: StepOptions[] | undefined }>;

/** Checks what the schema cannot, in a site of any shape. */
export function chainProblems(json: unknown): Problem[] {
  const problems: Problem[] = [];
  for (const [name, room] of entriesOf(fieldsOf(json).rooms)) {
    for (const [index, { sensor, lowest, highest }] of entriesOf(room.chain)) {
      const path = ['rooms', name, 'chain', Number(index)];
      const sensors = Object.keys(fieldsOf(room.sensors));
      if (typeof sensor === 'string' && sensors.length > 0 && !sensors.includes(sensor)) {
        const choice = { typed: sensor, known: sensors };
        problems.push({ path: [...path, 'sensor'], message: 'names no sensor of this room', choice });
      }
      if (typeof lowest === 'number' && typeof highest === 'number' && lowest > highest)
        problems.push({ path: [...path, 'lowest'], message: 'must not be above highest' });
    }
  }
  return problems;
}

/** Makes modules' paths absolute, so that the site can be run without knowing where it came from. */
export function locateChainFiles(rooms: ChainedRooms, siteFolder: string): void {
  for (const step of Object.values(rooms).flatMap(({ chain }) => chain ?? [])) {
    if (step.oplet === 'module') step.file = resolve(siteFolder, step.file);
  }
}

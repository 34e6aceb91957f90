import * as v from 'valibot';
import { described, flag, integerIn, numberIn, section } from '../common/options.ts';

const pin = described('A BCM pin number, not the position on the header.', integerIn(0, 57));

const activeLow = described(
  'True if a low level energises the relay, as on most boards. It has no default: a wrong guess would energise it.',
  flag,
);

const travelSeconds = described(
  'Seconds from shut to fully open, timed on the real window.',
  numberIn(0.1, 600),
);

const windowEntries = {
  reversePauseSeconds: v.optional(described('Rest between two runs of the motor.', numberIn(0.5, 30)), 1),
  maxOpening: v.optional(described('The widest opening ever commanded, 0 to 1.', numberIn(0, 1)), 1),
  rainGap: v.optional(described('The opening allowed in rain, 0 to 1.', numberIn(0, 1)), 0),
};

export const windowOptions = v.variant('driver', [
  section({ driver: v.literal('gpio'), open: pin, close: pin, activeLow, travelSeconds, ...windowEntries }),
  section({ driver: v.literal('simulated'), travelSeconds: v.optional(travelSeconds, 30), ...windowEntries }),
]);

// A wax valve head takes about three minutes over each stroke.
const heatingEntries = {
  minOnSeconds: v.optional(described('The shortest time on.', numberIn(0, 3600)), 300),
  minOffSeconds: v.optional(described('The shortest time off.', numberIn(0, 3600)), 300),
};

export const heatingOptions = v.variant('driver', [
  section({ driver: v.literal('gpio'), pin, activeLow, ...heatingEntries }),
  section({ driver: v.literal('simulated'), ...heatingEntries }),
]);

export type WindowOptions = v.InferOutput<typeof windowOptions>;
export type HeatingOptions = v.InferOutput<typeof heatingOptions>;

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
  nightCooling: v.optional(
    described('The opening allowed for cooling an empty room, 0 to 1.', numberIn(0, 1)),
    0,
  ),
};

export const windowOptions = v.variant('driver', [
  section({ driver: v.literal('gpio'), open: pin, close: pin, activeLow, travelSeconds, ...windowEntries }),
  section({ driver: v.literal('simulated'), travelSeconds: v.optional(travelSeconds, 30), ...windowEntries }),
  section({ driver: described('No motor: the room says when to open and shut.', v.literal('manual')) }),
]);

function slowRelayEntries(
  minOnSeconds: number,
  minOffSeconds: number,
): Record<'minOnSeconds' | 'minOffSeconds', v.OptionalSchema<v.GenericSchema<number>, number>> {
  return {
    minOnSeconds: v.optional(described('The shortest time on.', numberIn(0, 3600)), minOnSeconds),
    minOffSeconds: v.optional(described('The shortest time off.', numberIn(0, 3600)), minOffSeconds),
  };
}

const onGpio = { driver: v.literal('gpio'), pin, activeLow };
const simulated = { driver: v.literal('simulated') };

// A wax valve head takes about three minutes over each stroke.
const heatingEntries = slowRelayEntries(300, 300);
export const heatingOptions = v.variant('driver', [
  section({ ...onGpio, ...heatingEntries }),
  section({ ...simulated, ...heatingEntries }),
]);

// With no minimum on time, since it must not fire against shut valves.
const boilerEntries = slowRelayEntries(0, 180);
export const boilerOptions = v.variant('driver', [
  section({ ...onGpio, ...boilerEntries }),
  section({ ...simulated, ...boilerEntries }),
]);

const fanEntries = {
  airflowM3PerHour: described('The outdoor air that it brings in.', numberIn(1, 100_000)),
  heatRecovery: v.optional(
    described('The share of the heat that it recovers, 0 to 0.95.', numberIn(0, 0.95)),
    0,
  ),
  ...slowRelayEntries(60, 60),
};
export const fanOptions = v.variant('driver', [
  section({ ...onGpio, ...fanEntries }),
  section({ ...simulated, ...fanEntries, airflowM3PerHour: v.optional(fanEntries.airflowM3PerHour, 400) }),
]);

export type SlowRelayOptions = v.InferOutput<typeof heatingOptions>;

import * as v from 'valibot';
import { described, flag, integerIn, numberIn, section } from '../common/options.ts';
import { gp8403Entries } from './gp8403/options.ts';
import {
  modbusCoverEntries,
  modbusRelayEntries,
  modbusValveEntries,
  mqttCoverEntries,
  mqttRelayEntries,
  mqttValveEntries,
} from './remote/options.ts';

const pin = described('A BCM pin number, not the position on the header.', integerIn(0, 57));

const activeLow = described(
  'True if a low level energises the relay, as on most boards. It has no default: a wrong guess would energise it.',
  flag,
);

const onGpio = { driver: v.literal('gpio'), pin, activeLow };
const simulated = { driver: v.literal('simulated') };

const travelSeconds = described(
  'Seconds from shut to fully open, timed on the real window.',
  numberIn(0.1, 600),
);

const dutyPercent = v.optional(
  described("The share of any ten minutes that the motor may run, from its maker's sheet.", numberIn(1, 100)),
  30,
);

export const WINDOW_KINDS = ['top-hung', 'bottom-hung', 'side-hung', 'sliding', 'roof'] as const;

const rainEntries = {
  kind: v.optional(
    described(
      'How it opens. A roof window stays shut in rain.',
      v.picklist(WINDOW_KINDS, `must be one of: ${WINDOW_KINDS.join(', ')}`),
    ),
  ),
  rainGap: v.optional(
    described('The widest opening in rain, 0 to 1. Absent: shut, unless people need air.', numberIn(0, 1)),
  ),
};

const limitEntries = {
  maxOpening: v.optional(described('The widest opening ever commanded, 0 to 1.', numberIn(0, 1)), 1),
  ...rainEntries,
  nightCooling: v.optional(
    described('The opening allowed for cooling an empty room, 0 to 1.', numberIn(0, 1)),
    0,
  ),
};

const motorEntries = {
  closeSeconds: v.optional(
    described('Seconds from fully open to shut, if that differs.', numberIn(0.1, 600)),
  ),
  reversePauseSeconds: v.optional(described('Rest between two runs of the motor.', numberIn(0.5, 30)), 1),
  dutyPercent,
  rezeroHours: v.optional(
    described('A window open for this long shuts fully on its next move.', numberIn(1, 8760)),
    24,
  ),
  ...limitEntries,
};

const singleRelayEntries = {
  travelSeconds: v.optional(travelSeconds, 30),
  dutyPercent,
  kind: rainEntries.kind,
  rainGap: v.optional(
    described('0 keeps it shut in rain, and 1 lets it open.', v.picklist([0, 1], 'must be 0 or 1')),
  ),
  nightCooling: v.optional(
    described('1 lets it open to cool an empty room.', v.picklist([0, 1], 'must be 0 or 1')),
    0,
  ),
};

const drivenWindows = [
  section({ driver: v.literal('gpio'), open: pin, close: pin, activeLow, travelSeconds, ...motorEntries }),
  section({
    ...onGpio,
    driver: described('One relay: open while it is on, and shut otherwise.', v.literal('gpio-single')),
    ...singleRelayEntries,
  }),
  section({ ...mqttRelayEntries, ...singleRelayEntries }),
  section({ ...modbusRelayEntries, ...singleRelayEntries }),
  section({ ...mqttCoverEntries, ...limitEntries }),
  section({ ...modbusCoverEntries, ...limitEntries }),
  section({ ...simulated, travelSeconds: v.optional(travelSeconds, 30), ...motorEntries }),
] as const;

export const drivenWindowOptions = v.variant('driver', drivenWindows);

export const windowOptions = v.variant('driver', [
  ...drivenWindows,
  section({
    driver: described('No motor: the room says when to open and shut.', v.literal('manual')),
    ...rainEntries,
  }),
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

// A wax valve head takes about three minutes over each stroke.
const valveEntries = {
  ...slowRelayEntries(300, 300),
  openSeconds: v.optional(
    described(
      'The time that its valve takes to open, before the boiler may fire. Absent: by the driver.',
      numberIn(0, 1800),
    ),
  ),
  powerKw: v.optional(described('What it draws while on. A heat budget needs it.', numberIn(0.01, 1000))),
};
const heatingRelayEntries = {
  normallyOpen: v.optional(described('True for a valve that lets heat through without power.', flag), false),
  ...valveEntries,
};
export const heatingOptions = v.variant('driver', [
  section({ ...onGpio, ...heatingRelayEntries }),
  section({ ...mqttRelayEntries, ...heatingRelayEntries }),
  section({ ...modbusRelayEntries, ...heatingRelayEntries }),
  section({ ...mqttValveEntries, ...valveEntries }),
  section({ ...modbusValveEntries, ...valveEntries }),
  section({ ...simulated, ...valveEntries }),
]);

// With no minimum on time, since it must not fire against shut valves.
const boilerEntries = slowRelayEntries(0, 180);
export const boilerOptions = v.variant('driver', [
  section({ ...onGpio, ...boilerEntries }),
  section({ ...mqttRelayEntries, ...boilerEntries }),
  section({ ...modbusRelayEntries, ...boilerEntries }),
  section({ ...simulated, ...boilerEntries }),
]);

const airEntries = {
  airflowM3PerHour: described('The outdoor air that it brings in at full speed.', numberIn(1, 100_000)),
  heatRecovery: v.optional(
    described('The share of the heat that it recovers, 0 to 0.95.', numberIn(0, 0.95)),
    0,
  ),
};
const fanRelayEntries = { ...airEntries, ...slowRelayEntries(60, 60) };
export const fanOptions = v.variant('driver', [
  section({ ...onGpio, ...fanRelayEntries }),
  section({ ...mqttRelayEntries, ...fanRelayEntries }),
  section({ ...modbusRelayEntries, ...fanRelayEntries }),
  section({ ...gp8403Entries, ...airEntries }),
  section({
    ...simulated,
    ...fanRelayEntries,
    airflowM3PerHour: v.optional(airEntries.airflowM3PerHour, 400),
  }),
]);

export const indicatorOptions = v.variant('driver', [
  section({
    driver: v.literal('gpio'),
    red: pin,
    green: pin,
    amber: v.optional(described('The pin of the middle one of three lamps.', pin)),
    blue: v.optional(described('The third pin of an RGB lamp.', pin)),
    activeLow,
  }),
  section(simulated),
]);

type UnnamedWindow = v.InferOutput<typeof drivenWindowOptions>;
/** A room's only window has the name "window". */
export type DrivenWindowOptions = UnnamedWindow & { name: string };
export type HeatingOptions = v.InferOutput<typeof heatingOptions>;
export type BoilerOptions = v.InferOutput<typeof boilerOptions>;
export type FanOptions = v.InferOutput<typeof fanOptions>;
export type IndicatorOptions = v.InferOutput<typeof indicatorOptions>;
export type OutputOptions = UnnamedWindow | HeatingOptions | BoilerOptions | FanOptions | IndicatorOptions;

export function isSingleRelay<Options extends DrivenWindowOptions>(
  window: Options,
): window is Options & { driver: 'gpio-single' | 'mqtt' | 'modbus' } {
  return ['gpio-single', 'mqtt', 'modbus'].includes(window.driver);
}

export function closeSecondsOf(window: DrivenWindowOptions): number {
  return ('closeSeconds' in window && window.closeSeconds) || window.travelSeconds;
}

// The options that go with a role, whatever the transport. Each transport spreads them into its own schemas.
import * as v from 'valibot';
import { described, flag, numberIn, optional, section } from '../common/options.ts';
import { choice } from '../drivers/units.ts';

export const travelSeconds = described(
  'Seconds from shut to fully open, timed on the real window.',
  numberIn(0.1, 600),
);

const dutyPercent = optional(
  "The share of any ten minutes that the motor may run, from its maker's sheet.",
  numberIn(1, 100),
  30,
);

export const WINDOW_KINDS = ['top-hung', 'bottom-hung', 'side-hung', 'sliding', 'roof'] as const;

export const rainEntries = {
  kind: optional('How it opens. A roof window stays shut in rain.', choice(WINDOW_KINDS)),
  rainGap: optional(
    'The widest opening in rain, 0 to 1. Absent: shut, unless people need air.',
    numberIn(0, 1),
  ),
};

export const limitEntries = {
  maxOpening: optional('The widest opening ever commanded, 0 to 1.', numberIn(0, 1), 1),
  ...rainEntries,
  nightCooling: optional('The opening allowed for cooling an empty room, 0 to 1.', numberIn(0, 1), 0),
};

export const motorEntries = {
  closeSeconds: optional('Seconds from fully open to shut, if that differs.', numberIn(0.1, 600)),
  reversePauseSeconds: optional('Rest between two runs of the motor.', numberIn(0.5, 30), 1),
  dutyPercent,
  rezeroHours: optional('A window open for this long shuts fully on its next move.', numberIn(1, 8760), 24),
  ...limitEntries,
};

export const singleRelayEntries = {
  travelSeconds: v.optional(travelSeconds, 30),
  dutyPercent,
  kind: rainEntries.kind,
  rainGap: optional('0 keeps it shut in rain, and 1 lets it open.', v.picklist([0, 1], 'must be 0 or 1')),
  nightCooling: optional('1 lets it open to cool an empty room.', v.picklist([0, 1], 'must be 0 or 1'), 0),
};

function slowRelayEntries(
  minOnSeconds: number,
  minOffSeconds: number,
): Record<'minOnSeconds' | 'minOffSeconds', v.OptionalSchema<v.GenericSchema<number>, number>> {
  return {
    minOnSeconds: optional('The shortest time on.', numberIn(0, 3600), minOnSeconds),
    minOffSeconds: optional('The shortest time off.', numberIn(0, 3600), minOffSeconds),
  };
}

// A wax valve head takes about three minutes over each stroke.
export const heatingEntries = {
  ...slowRelayEntries(300, 300),
  openSeconds: optional(
    'The time that its valve takes to open, before the boiler may fire. Absent: by the driver.',
    numberIn(0, 1800),
  ),
  powerKw: optional('What it draws while on. A heat budget needs it.', numberIn(0.01, 1000)),
};
const heatingRelayEntries = {
  normallyOpen: optional('True for a valve that lets heat through without power.', flag, false),
  ...heatingEntries,
};

// A boiler has no minimum on time, since it must not fire against shut valves.
export const boilerEntries = slowRelayEntries(0, 180);

export const airEntries = {
  airflowM3PerHour: described('The outdoor air that it brings in at full speed.', numberIn(1, 100_000)),
  heatRecovery: optional('The share of the heat that it recovers, 0 to 0.95.', numberIn(0, 0.95), 0),
};
export const fanRelayEntries = { ...airEntries, ...slowRelayEntries(60, 60) };

const RELAY_ENTRIES = {
  window: singleRelayEntries,
  heating: heatingRelayEntries,
  boiler: boilerEntries,
  fan: fanRelayEntries,
};

type RelayRoles<Own extends v.ObjectEntries> = {
  [Role in keyof typeof RELAY_ENTRIES]: v.ObjectSchema<Own & (typeof RELAY_ENTRIES)[Role], undefined>;
};

/** The schema of every role that one relay can play, given the options that say where the relay is. */
export function relayRoles<Own extends v.ObjectEntries>(own: Own): RelayRoles<Own> {
  const schemas = Object.entries(RELAY_ENTRIES).map(([role, entries]) => [
    role,
    section({ ...own, ...entries }),
  ]);
  return Object.fromEntries(schemas);
}

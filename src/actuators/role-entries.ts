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

const facing = optional('Where its wall faces, in degrees clockwise from north.', numberIn(0, 360));
// Each limit in use costs every wind sensor a stored hazard, so they come in steps.
const windLimit = v.pipe(numberIn(1, 40), v.multipleOf(0.5, 'must be a whole or half number, such as 7.5'));

export const weatherEntries = {
  facing,
  windMetresPerSecond: optional("It shuts in wind above this. Default: the site's limit.", windLimit),
  kind: optional('How it opens. A roof window stays shut in rain.', choice(WINDOW_KINDS)),
  rainGap: optional(
    'The widest opening in rain, 0 to 1. Absent: shut, unless people need air.',
    numberIn(0, 1),
  ),
};

export const limitEntries = {
  maxOpening: optional('The widest opening ever commanded, 0 to 1.', numberIn(0, 1), 1),
  ...weatherEntries,
  nightCooling: optional('The opening allowed for cooling an empty room, 0 to 1.', numberIn(0, 1), 0),
};

const reversePauseSeconds = optional('Rest between two runs of the motor.', numberIn(0.5, 30), 1);

export const motorEntries = {
  closeSeconds: optional('Seconds from fully open to shut, if that differs.', numberIn(0.1, 600)),
  reversePauseSeconds,
  dutyPercent,
  rezeroHours: optional('A window open for this long shuts fully on its next move.', numberIn(1, 8760), 24),
  ...limitEntries,
};

export const shadeEntries = {
  facing,
  windMetresPerSecond: optional("It goes up in wind above this. Default: the site's limit.", windLimit),
};

export const shadeSeconds = described(
  'Seconds from one end to the other, the slower way.',
  numberIn(0.1, 600),
);

export const shadeMotorEntries = {
  reversePauseSeconds,
  dutyPercent,
  rezeroHours: optional('A shade down for this long goes fully up on its next move.', numberIn(1, 8760), 24),
  ...shadeEntries,
};

export const singleRelayEntries = {
  travelSeconds: v.optional(travelSeconds, 30),
  dutyPercent,
  ...weatherEntries,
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
  exercise: optional(
    'Open it briefly after a week shut, so that it does not seize. Default: true, but not for a thermostat head or with powerKw.',
    flag,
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

export const airUnitSpeedEntries = {
  ...airEntries,
  minSpeed: optional('The lowest share of full speed at which it runs, 0 to 1.', numberIn(0.01, 1), 0.1),
  continuous: optional('Run at minSpeed, and not stop, while no room asks for air.', flag, false),
};

const RELAY_ENTRIES = {
  window: singleRelayEntries,
  heating: heatingRelayEntries,
  boiler: boilerEntries,
  fan: fanRelayEntries,
  airUnit: fanRelayEntries,
  bypass: {},
  boost: {},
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

import * as v from 'valibot';
import { type NamedOutput, type OptionsFor, outputOptions } from '../actuators/options.ts';
import { described, numberIn, optional, section, text } from '../common/options.ts';
import { entriesOf, fieldsOf, type KeyPath, MAX_PROBLEMS, type Problem } from './problem.ts';
import { named } from './room-options.ts';

const MAX_AIR_UNITS = 2000;
const MAX_ROOMS_SERVED = 100;
/** Thirds that are written as 0.34 still pass. */
const SHARE_TOLERANCE = 0.02;
const TOO_MANY_ROOMS = `may have ${MAX_ROOMS_SERVED} rooms at most`;

const unitEntries = {
  rooms: described(
    'The rooms that it serves, by name.',
    v.pipe(
      v.array(text, 'must be a list in [ ]'),
      v.minLength(1, 'needs at least one room'),
      v.maxLength(MAX_ROOMS_SERVED, TOO_MANY_ROOMS),
    ),
  ),
  shares: optional(
    'The share of its air that each room gets, 0 to 1. Rooms that are left out share the rest equally.',
    v.pipe(v.record(text, numberIn(0.001, 1)), v.maxEntries(MAX_ROOMS_SERVED, TOO_MANY_ROOMS)),
  ),
  bypass: optional(
    'A relay that leads the air past the heat exchanger while it is on.',
    outputOptions.bypass,
  ),
  boost: optional("A relay on the unit's boost input.", outputOptions.boost),
};

type UnitEntries = v.ObjectSchema<typeof unitEntries, undefined>;

export type AirUnitOptions = OptionsFor<'airUnit'> & v.InferOutput<UnitEntries>;

/** A unit's own keys stand beside those of the driver that sets its speed. */
export const airUnitOptions = v.variant(
  'driver',
  outputOptions.airUnit.options.map(({ entries }) => section({ ...entries, ...unitEntries })),
) as unknown as v.GenericSchema<unknown, AirUnitOptions>;

export const airUnitsOptions = named('air unit', MAX_AIR_UNITS, airUnitOptions);

/** A room's part in an air unit. */
export interface AirSupply {
  unit: AirUnitOptions;
  /** The share of the unit's air that the room gets. */
  share: number;
}

/** Gives the supply of each room that has one. */
export function airSuppliesOf(units: Record<string, AirUnitOptions> = {}): Map<string, AirSupply> {
  return new Map(
    Object.values(units).flatMap((unit) =>
      unit.rooms.map((room) => [room, { unit, share: shareOf(unit, room) }]),
    ),
  );
}

function shareOf({ rooms, shares = {} }: AirUnitOptions, room: string): number {
  const stated = Object.values(shares);
  if (Object.hasOwn(shares, room)) return shares[room] as number;
  return (1 - stated.reduce((sum, share) => sum + share, 0)) / (rooms.length - stated.length);
}

/** The unit's speed output, and the relays that it has. */
export function outputsOfUnit(name: string, unit: AirUnitOptions): NamedOutput[] {
  const relays = (['bypass', 'boost'] as const).flatMap((role) => {
    const options = unit[role];
    return options ? [{ room: name, role, options }] : [];
  });
  return [{ room: name, role: 'airUnit', options: unit }, ...relays];
}

/** Checks the units of a site of any shape against its rooms. */
export function airUnitProblems(site: Record<string, unknown>): Problem[] {
  const problems: Problem[] = [];
  const known = fieldsOf(site.rooms);
  const unitByRoom = new Map<string, string>();
  for (const [name, json] of entriesOf(site.airUnits)) {
    const { success, output } = v.safeParse(
      v.object({ rooms: unitEntries.rooms, shares: unitEntries.shares }),
      json,
    );
    if (!success) continue;
    const { rooms, shares = {} } = output;
    const refuse = (keys: KeyPath, message: string, choice?: Problem['choice']): void =>
      void problems.push({ path: ['airUnits', name, ...keys], message, choice });
    for (const [index, room] of rooms.entries()) {
      if (problems.length >= MAX_PROBLEMS) return problems;
      const other = unitByRoom.get(room);
      if (!Object.hasOwn(known, room))
        refuse(['rooms', index], 'names no room', { typed: room, known: Object.keys(known) });
      else if (other === name) refuse(['rooms', index], 'is in the list twice');
      else if (other) refuse(['rooms', index], `is served by air unit ${other} already. A room has one unit`);
      unitByRoom.set(room, name);
    }
    for (const room of Object.keys(shares).filter((each) => !rooms.includes(each)))
      refuse(['shares', room], `is not among the unit's "rooms"`, { typed: room, known: rooms });
    const sum = Object.values(shares).reduce((total, share) => total + share, 0);
    const leftOut = rooms.find((room) => !Object.hasOwn(shares, room));
    if (sum > 1 + SHARE_TOLERANCE) refuse(['shares'], 'must add up to 1 at most');
    else if (leftOut !== undefined && sum > 1 - SHARE_TOLERANCE)
      refuse(['shares'], `leaves no air for room ${leftOut}`);
  }
  return problems;
}

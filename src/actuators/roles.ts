import type { Lamp } from './indicator.ts';
import type { Direction } from './window-drive.ts';

interface RoleRow {
  /** The role's name at the start of a sentence, and in Home Assistant. */
  label: string;
  /** How a room drives it. A `load` needs only the share of full power that the law gives under the role's name. */
  form: 'motors' | 'heater' | 'load' | 'lamps';
  /** The names of its relays. A motor's first runs it towards 1. A load or a heater has one, whose last switch is stored under that name. */
  relays: readonly string[];
  /** The words by which `casement jog` runs it. A motor's first runs it towards 1. */
  jogs: readonly string[];
  /** A room's state has its target, 0 to 1, which metrics, CSV and roll-ups then show. */
  hasTarget: boolean;
  /** It could hurt someone who works on it, so a service lock keeps it still. */
  hasMotor: boolean;
}

/**
 * What an actuator can be to a room, by its key in the site file. A new row goes last, since CSV and stored roll-ups
 * have their columns in this order.
 */
export const ROLES = {
  window: {
    label: 'Window',
    form: 'motors',
    // A single-relay window's one relay is its `open`.
    relays: ['open', 'close'] satisfies Direction[],
    jogs: ['open', 'close'],
    hasTarget: true,
    hasMotor: true,
  },
  heating: {
    label: 'Heating',
    form: 'heater',
    relays: ['heat'],
    jogs: ['heating'],
    hasTarget: true,
    hasMotor: false,
  },
  fan: { label: 'Fan', form: 'load', relays: ['fan'], jogs: ['fan'], hasTarget: true, hasMotor: true },
  indicator: {
    label: 'Indicator',
    form: 'lamps',
    relays: ['red', 'amber', 'green', 'blue'] satisfies Lamp[],
    jogs: ['red', 'amber', 'green'],
    hasTarget: false,
    hasMotor: false,
  },
  shade: {
    label: 'Shade',
    form: 'motors',
    // Up is a shade's safe end, as shut is a window's, so both are position 0.
    relays: ['down', 'up'],
    jogs: ['down', 'up'],
    hasTarget: true,
    hasMotor: true,
  },
} as const satisfies Record<string, RoleRow>;

export type Role = keyof typeof ROLES;
/** An air unit has a speed, and may have a relay for its bypass and one for its boost input. */
export const AIR_UNIT_ROLES = ['airUnit', 'bypass', 'boost'] as const;
export type AirUnitRole = (typeof AIR_UNIT_ROLES)[number];
/** The boiler and air units are wired as a room's outputs are, but belong to the site. */
export type SiteRole = Role | 'boiler' | AirUnitRole;
export type RelayName = (typeof ROLES)[Role]['relays'][number];
export type RoomJog = (typeof ROLES)[Role]['jogs'][number];
/** A locked room can also run the outputs of its air unit. */
export const AIR_UNIT_JOGS = { 'air-unit': 'airUnit', bypass: 'bypass', boost: 'boost' } as const;
export type JogOutput = RoomJog | keyof typeof AIR_UNIT_JOGS;

type RoleWith<Traits> = { [Name in Role]: (typeof ROLES)[Name] extends Traits ? Name : never }[Role];
export type MotorRole = RoleWith<{ form: 'motors' }>;
export type LoadRole = RoleWith<{ form: 'load' }>;
export type TargetRole = RoleWith<{ hasTarget: true }>;

export const ROLE_NAMES = Object.keys(ROLES) as Role[];
export const LOAD_ROLES = ROLE_NAMES.filter((role): role is LoadRole => ROLES[role].form === 'load');
export const TARGET_ROLES = ROLE_NAMES.filter((role): role is TargetRole => ROLES[role].hasTarget);
export const JOG_OUTPUTS: JogOutput[] = [
  ...ROLE_NAMES.flatMap((role) => ROLES[role].jogs),
  ...(Object.keys(AIR_UNIT_JOGS) as JogOutput[]),
];

/** The role that has this relay, or that this word jogs. */
export function roleWith(column: 'relays' | 'jogs', name: RelayName | RoomJog): Role {
  return ROLE_NAMES.find((role) => ROLES[role][column].some((each) => each === name)) as Role;
}

import * as v from 'valibot';
import { roundTo } from '../common/numbers.ts';
import { described, section } from '../common/options.ts';
import type { ResourceClaim } from '../drivers/claims.ts';
import type { ActuatorKind, Capability } from './actuator-kind.ts';
import { ACTUATOR_KINDS } from './catalogue.ts';
import { weatherEntries } from './role-entries.ts';
import { AIR_UNIT_ROLES, ROLE_NAMES, type SiteRole } from './roles.ts';

const DEFAULT_LIST_ORDER = 100;

type Kinds = typeof ACTUATOR_KINDS;
type Driver = keyof Kinds;
type SchemaFor<Role extends SiteRole> = {
  [Name in Driver]: Kinds[Name]['options'][Role & keyof Kinds[Name]['options']];
}[Driver];
type DriverThatCan<Can> = { [Name in Driver]: Kinds[Name]['capability'] extends Can ? Name : never }[Driver];

/** The options that a role has on only some transports. */
interface OptionalKeys {
  /** A motor has one, and so has each of several radiators. A room's only window is called "window", and its shade "shade". */
  name?: string;
  travelSeconds?: number;
  closeSeconds?: number | undefined;
  reversePauseSeconds?: number;
  maxOpening?: number;
  endsOnly?: boolean;
  normallyOpen?: boolean;
  blue?: unknown;
}

export type OptionsFor<Role extends SiteRole> = v.InferOutput<SchemaFor<Role>> & OptionalKeys;
export type DrivenWindowOptions = OptionsFor<'window'> & { name: string };
export type ShadeOptions = OptionsFor<'shade'> & { name: string };
export type MotorOptions = DrivenWindowOptions | ShadeOptions;
export type HeatingOptions = OptionsFor<'heating'>;
export type BoilerOptions = OptionsFor<'boiler'>;
export type OutputOptions = { [Role in SiteRole]: OptionsFor<Role> }[SiteRole];

/** An output, and where people know it from. */
export interface NamedOutput {
  /** The boiler has none, and an air unit's name stands in for it. */
  room: string | undefined;
  role: SiteRole;
  options: OutputOptions;
}

type AnyKind = ActuatorKind<Partial<Record<SiteRole, v.GenericSchema<unknown, OutputOptions>>>>;

export const KINDS_IN_ORDER = (Object.values(ACTUATOR_KINDS) as AnyKind[]).sort(
  (a, b) => (a.listOrder ?? DEFAULT_LIST_ORDER) - (b.listOrder ?? DEFAULT_LIST_ORDER),
);

/** The schema of each role, which takes every driver that can play it. */
export const outputOptions = Object.fromEntries(
  [...ROLE_NAMES, 'boiler' as const, ...AIR_UNIT_ROLES].map((role) => [
    role,
    v.variant(
      'driver',
      KINDS_IN_ORDER.flatMap(({ options }) => options[role] ?? []) as SchemaFor<SiteRole>[],
    ),
  ]),
) as { [Role in SiteRole]: v.VariantSchema<'driver', SchemaFor<Role>[], undefined> };

export const windowOptions = v.variant('driver', [
  ...outputOptions.window.options,
  section({
    driver: described('No motor: the room says when to open and shut.', v.literal('manual')),
    ...weatherEntries,
  }),
]);

export function kindOf({ driver }: { driver: Driver }): AnyKind {
  return ACTUATOR_KINDS[driver] as AnyKind;
}

export function can<Options extends { driver: Driver }, Can extends Capability>(
  options: Options,
  capability: Can,
): options is Extract<Options, { driver: DriverThatCan<Can> }> {
  return kindOf(options).capability === capability;
}

export function isRemote(options: OutputOptions): boolean {
  return kindOf(options).safeState.via === 'remote';
}

export function isSimulated(options: OutputOptions): boolean {
  return kindOf(options).load === undefined;
}

export function isSingleRelay(window: DrivenWindowOptions): boolean {
  return can(window, 'switch');
}

/** Whether a window can only be fully open or shut. */
export function isTwoState(window: DrivenWindowOptions): boolean {
  return isSingleRelay(window) || window.endsOnly === true;
}

/** Whether an air unit runs at any speed, as against on or off. */
export function takesSpeed(unit: OptionsFor<'airUnit'>): boolean {
  return isSimulated(unit) || can(unit, 'level');
}

/** The lowest speed at which a fan that takes a speed can run, and that is no lower than `speed`. */
export function reachableSpeed(fan: OptionsFor<'fan' | 'airUnit'>, speed: number): number {
  const running = speed > 0 ? Math.max(speed, 'minSpeed' in fan ? fan.minSpeed : 0) : 0;
  if (!('fullValue' in fan)) return running;
  const steps = fan.fullValue - fan.offValue;
  return Math.ceil(roundTo(running * steps, 100)) / steps;
}

export function valveOf(heating: HeatingOptions): 'wax' | 'motor' | 'thermostat' {
  return kindOf(heating).valve?.(heating) ?? 'wax';
}

export function closeSecondsOf(window: MotorOptions): number {
  return window.closeSeconds ?? window.travelSeconds;
}

export function outputClaims(options: OutputOptions): ResourceClaim[] {
  return kindOf(options).claims(options);
}

/** This is the same for one real motor, whatever it is called and however it is tuned. */
export function motorOf(motor: MotorOptions): string {
  const resources = outputClaims(motor).map(({ resource }) => resource);
  return resources.sort().join();
}

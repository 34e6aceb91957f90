import * as v from 'valibot';
import { described, section } from '../common/options.ts';
import type { ResourceClaim } from '../drivers/claims.ts';
import type { ActuatorKind, Capability } from './actuator-kind.ts';
import { ACTUATOR_KINDS } from './catalogue.ts';
import { rainEntries } from './role-entries.ts';
import { ROLE_NAMES, type SiteRole } from './roles.ts';

const DEFAULT_LIST_ORDER = 100;

type Kinds = typeof ACTUATOR_KINDS;
type Driver = keyof Kinds;
type SchemaFor<Role extends SiteRole> = {
  [Name in Driver]: Kinds[Name]['options'][Role & keyof Kinds[Name]['options']];
}[Driver];
type DriverThatCan<Can> = { [Name in Driver]: Kinds[Name]['capability'] extends Can ? Name : never }[Driver];

/** The options that a role has on only some transports. */
interface OptionalKeys {
  /** Only a window has one. A room's only window is called "window". */
  name?: string;
  travelSeconds?: number;
  closeSeconds?: number | undefined;
  reversePauseSeconds?: number;
  maxOpening?: number;
  normallyOpen?: boolean;
  blue?: unknown;
}

export type OptionsFor<Role extends SiteRole> = v.InferOutput<SchemaFor<Role>> & OptionalKeys;
export type DrivenWindowOptions = OptionsFor<'window'> & { name: string };
export type HeatingOptions = OptionsFor<'heating'>;
export type BoilerOptions = OptionsFor<'boiler'>;
export type OutputOptions = { [Role in SiteRole]: OptionsFor<Role> }[SiteRole];

/** An output, and where people know it from. */
export interface NamedOutput {
  /** The boiler has none. */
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
  [...ROLE_NAMES, 'boiler' as const].map((role) => [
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
    ...rainEntries,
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

export function valveOf(heating: HeatingOptions): 'wax' | 'motor' | 'thermostat' {
  return kindOf(heating).valve?.(heating) ?? 'wax';
}

export function closeSecondsOf(window: DrivenWindowOptions): number {
  return window.closeSeconds ?? window.travelSeconds;
}

export function outputClaims(options: OutputOptions): ResourceClaim[] {
  return kindOf(options).claims(options);
}

/** This is the same for one real window, whatever it is called and however it is tuned. */
export function motorOf(window: DrivenWindowOptions): string {
  const resources = outputClaims(window).map(({ resource }) => resource);
  return resources.sort().join();
}

import type { Load } from '../actuators/load.ts';
import type { AirUnitRole } from '../actuators/roles.ts';
import type { Conditions, RoomSettings } from '../control/conditions.ts';
import type { Decision } from '../control/law.ts';
import type { HeatingClause } from '../language/codes.ts';

/** A room is taken to be holding its setback, and not preheating, until it is this far above it or use is this near. */
const SETBACK_BAND_K = 1;
const PREHEAT_WITHIN_MINUTES = 6 * 60;

/** Why a room wants heat, from the most urgent to the least. */
export type HeatPriority = 'frost' | 'cold' | 'preheat' | 'setback';

/** What a room would draw from the shared plant, if it had the plant to itself. */
export interface Demand {
  /** The share of full power, from 0 to 1. */
  level: number;
  /** Whether that share has the heater on at this moment, given its pulses and minimum times. */
  isDue: boolean;
  priority: HeatPriority;
}

/** What a room may draw. `reason` replaces the law's own. */
export interface Allocation {
  level: number;
  reason?: HeatingClause;
}

/** One room's part in a heat budget. */
export interface BudgetShare {
  /** The share of the time for which the room can count on heat, when every room wants it. */
  readonly dependableShare: number;
  /** No coordinator grants heat any more. */
  readonly isCutOff: boolean;
  /** It switches nothing. Hazards are already in the demand, and an allocation never starts what they forbid. */
  allocate(demand: Demand): Allocation;
  /** Says whether the heater may be switched on at once, outside the queue, and if so counts it from now. */
  claimSpare(): boolean;
}

/** What a room would have its air unit do, if it had the unit to itself. */
export interface AirDemand {
  speed: number;
  bypass: boolean;
  needsRecovery: boolean;
  isBoosted: boolean;
}

/** One room's part in an air unit. */
export interface AirUnitShare {
  readonly name: string;
  /** Why its speed, bypass or boost cannot be driven, if one cannot. */
  readonly fault: string | undefined;
  /** A room whose service lock or fire input has stopped it, if one has. */
  readonly heldBy: string | undefined;
  /** It would run if it were asked to. */
  readonly isAvailable: boolean;
  status(): NonNullable<Conditions['airUnit']>;
  /** Call it before each decision. A held unit stops at once. Until `notBeforeMs`, a fire may not have been heard. */
  hold(isHeld: boolean, notBeforeMs: number): void;
  ask(demand: AirDemand): void;
  /** One of its outputs, to be run by hand. It throws if the unit lacks that, or another room holds the unit. */
  lend(role: AirUnitRole, onRecall: (trouble: string) => void): Pick<Load, 'fault' | 'force' | 'stop'>;
}

/** All that a room knows of the shared plant. It states a demand, gets an allocation, acts, and reports. */
export interface PlantLink {
  readonly boiler: {
    readonly lacksOffTimer: boolean;
    readonly isFitted: boolean;
    readonly fault: string | undefined;
    /** How long an open valve would have had heat for, in this run. */
    readonly suppliedMs: number;
  };
  /** It is absent unless a budget covers the room's heater, and the room then need not ask for an allocation. */
  readonly heatBudget: BudgetShare | undefined;
  readonly airUnit: AirUnitShare | undefined;
  report(isHeating: boolean, isValveOpen: boolean): void;
}

/** All that the shared plant knows of a room. The room alone drives its outputs. */
export interface PlantClient {
  /** The plant asks for this, because a remote device can fail between reports. */
  heaterStatus(): { isOn: boolean; hasFault: boolean; isJogged: boolean };
  /** Another allocation is waiting, or the air unit has stopped or come back, so the room should state its demand again. */
  onAllocationChange(): void;
  /** The power is no longer there, so the heater must go off whatever its minimum on time. */
  onLoadShed(): void;
}

/** A room without a reading may be freezing, and asks only for short pulses, so it counts as cold. */
export function heatPriorityOf(
  { memory }: Decision,
  { use, temperatureC }: Conditions,
  settings: RoomSettings,
): HeatPriority {
  const { heatToC, setbackC } = settings.comfort;
  if (memory.frost) return 'frost';
  if (temperatureC === undefined) return 'cold';
  if (use.minutesUntil === 0 || settings.isHeatAsked) return temperatureC < heatToC ? 'cold' : 'preheat';
  const isWarmingUp = use.minutesUntil < PREHEAT_WITHIN_MINUTES || temperatureC > setbackC + SETBACK_BAND_K;
  return isWarmingUp ? 'preheat' : 'setback';
}

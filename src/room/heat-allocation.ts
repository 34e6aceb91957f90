import type { Conditions, Settings } from '../control/conditions.ts';
import type { Decision } from '../control/law.ts';

/** What a room may do with its heater. `why` replaces the law's own words. */
export interface Allowed {
  level: number;
  why?: string;
}

/** A room's part in a heat budget. */
export interface HeatAllocation {
  /** The share of the time for which the room can count on heat, when every room wants it. */
  readonly dependableShare: number;
  readonly alarm: string | undefined;
  /** Hears each decision before it is acted on. It switches nothing. */
  allow(decision: Decision, conditions: Conditions, settings: Settings): Allowed;
  /** Throws unless the heater may be switched on by hand at once. */
  claimForJog(): void;
}

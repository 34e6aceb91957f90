import { CIRCUMSTANCE, circumstancesOf, type DecidedState } from '../history/circumstances.ts';
import type { RoomState } from '../room/room-state.ts';
import { MINUTE_MS } from '../time/clock.ts';
import type { RoomPlan } from './room-plan.ts';

/** Why CO2 was too high, and how a report says so. */
export const CAUSES = {
  override: 'Override: someone held the window',
  weather: 'Weather: wind, rain, frost or bad outdoor air',
  fault: 'Fault: a device failed, or the gateway had stopped',
  capacity: 'Lack of capacity: no more air, or heat to warm it',
  fire: 'The fire input was on',
  'service-lock': 'The room or its air unit was locked for service',
  'intruder-alarm': 'The intruder alarm was set',
  quiet: 'Quiet mode held the window or fan back',
  manual: 'A window opened by hand was not seen to be open',
  setting: "The room's own CO2 limit is set higher",
  control: 'The controller had more air to give',
} as const;

export type Cause = keyof typeof CAUSES;

/** What a cause is read from. A value that is unknown, or an output that the room lacks, is NaN. */
export interface Airing {
  wallMs: number;
  co2: number;
  window: number;
  fan: number;
  heating: number;
  circumstances: number;
}

/** An entry of the timetable, or an earlier plan, may give other limits than the room has now. */
interface AiringLimits {
  ownLimitPpm: number;
  /** An exceedance is over this. */
  limitPpm: number;
  widestOpening: number;
}

const NEARLY_FULL = 0.85;
/** A room needs about this long to clear once it may be aired again. */
const RECOVERY_MS = 20 * MINUTE_MS;
/** A shorter break in the records does not make a room stuffy. */
const HARMLESS_PAUSE_MS = 5 * MINUTE_MS;
/** This far under its limit, a room has cleared. */
const CLEARED_BY_PPM = 200;

/** Reads from a room's decisions, taken in order, what kept fresh air out. */
export class CauseFinder {
  /** This is the last thing that kept air out, until the room has cleared. */
  private hindrance: Cause | undefined;
  private hinderedWallMs = Number.NaN;
  private previousWallMs = Number.NaN;

  constructor(
    private readonly plan: Pick<RoomPlan, 'co2LimitPpm' | 'widestOpening'>,
    private readonly room: { limitPpm: number; periodMs: number },
  ) {}

  /**
   * Passes over a cycle whose decision cannot matter, and says whether it did. That is so once the room has cleared,
   * and while it has time to recover before it is used.
   */
  skips(wallMs: number, ppm: number, limitPpm: number, msUntilUse = 0): boolean {
    if (!(ppm < limitPpm - CLEARED_BY_PPM) && msUntilUse <= RECOVERY_MS) return false;
    this.passOver(wallMs);
    return true;
  }

  /** Forgets all that hindered the room up to a time. */
  passOver(wallMs: number): void {
    this.previousWallMs = wallMs;
    this.hindrance = undefined;
  }

  /** Reads a state as a room has just decided it. */
  causeAt(
    state: DecidedState & Pick<RoomState, Exclude<keyof Airing, 'circumstances'>>,
    ownLimitPpm = this.plan.co2LimitPpm,
    limitPpm = this.room.limitPpm,
  ): Cause | undefined {
    const airing = {
      wallMs: state.wallMs,
      co2: state.co2 ?? Number.NaN,
      window: state.window ?? Number.NaN,
      fan: state.fan ?? Number.NaN,
      heating: state.heating ?? Number.NaN,
      circumstances: circumstancesOf(state),
    };
    return this.causeOf(airing, { ownLimitPpm, limitPpm, widestOpening: this.plan.widestOpening });
  }

  /** There is no cause while CO2 is within the limit. */
  causeOf(airing: Airing, { ownLimitPpm, limitPpm, widestOpening }: AiringLimits): Cause | undefined {
    const { wallMs, co2, window, fan, heating, circumstances } = airing;
    if (this.skips(wallMs, co2, limitPpm)) return undefined;
    const isWide = !(window < NEARLY_FULL * widestOpening);
    const isFull = isWide && !(fan < NEARLY_FULL);
    const wasStopped = wallMs - this.previousWallMs > this.room.periodMs + HARMLESS_PAUSE_MS;
    this.previousWallMs = wallMs;
    const hindrance = hindranceIn(circumstances, isWide, isFull) ?? (wasStopped ? 'fault' : undefined);
    if (hindrance) {
      this.hindrance = hindrance;
      this.hinderedWallMs = wallMs;
    }
    if (!(co2 > limitPpm)) return undefined;
    if (this.hindrance && Math.abs(wallMs - this.hinderedWallMs) <= RECOVERY_MS) return this.hindrance;
    if (!isFull && co2 <= ownLimitPpm) return 'setting';
    if (circumstances & CIRCUMSTANCE.adviceIgnored) return 'manual';
    const lacksHeat = heating >= NEARLY_FULL || circumstances & CIRCUMSTANCE.budgetWait;
    return isFull || lacksHeat ? 'capacity' : 'control';
  }
}

/** The tests follow the law's order of authority. */
function hindranceIn(circumstances: number, isWide: boolean, isFull: boolean): Cause | undefined {
  if (circumstances & CIRCUMSTANCE.fire) return 'fire';
  if (circumstances & CIRCUMSTANCE.serviceLock) return 'service-lock';
  if (circumstances & CIRCUMSTANCE.safetyMode && !isFull) {
    if (circumstances & CIRCUMSTANCE.frost && circumstances & CIRCUMSTANCE.heatFault) return 'fault';
    if (circumstances & CIRCUMSTANCE.intruderAlarm) return 'intruder-alarm';
    return circumstances & CIRCUMSTANCE.precaution ? 'fault' : 'weather';
  }
  if (circumstances & CIRCUMSTANCE.override && !isWide) return 'override';
  if (circumstances & CIRCUMSTANCE.airFault) return 'fault';
  if (isFull) return undefined;
  // A room that cannot be heated is aired less.
  if (circumstances & CIRCUMSTANCE.heatFault) return 'fault';
  if (circumstances & CIRCUMSTANCE.badOutdoorAir) return 'weather';
  return circumstances & CIRCUMSTANCE.quiet ? 'quiet' : undefined;
}

import type { Alarm, AlarmCode, ReasonCodes } from '../language/codes.ts';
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

/** What a cause is read from. */
export type RecordedState = Omit<
  RoomState<ReasonCodes>,
  | 'temperature'
  | 'humidity'
  | 'heatToC'
  | `${'heat' | 'quiet' | 'shade' | 'boost' | 'away' | 'presence'}UntilWallMs`
  | 'presence'
  | 'shade'
  | 'airUnit'
  | 'bypass'
  | 'preferences'
>;

const AIR_FAULTS: AlarmCode[] = [
  'window-fault',
  'fan-fault',
  'air-unit-fault',
  'window-ineffective',
  'co2-missing',
];
/** A room that cannot be heated is aired less. */
const HEAT_FAULTS: AlarmCode[] = ['heating-fault', 'boiler-fault', 'heating-ineffective'];
/** Every other limit in safety mode is the weather's. */
const LIMITS_BESIDES_WEATHER: Partial<Record<NonNullable<ReasonCodes['cause']>, Cause>> = {
  security: 'intruder-alarm',
  'unknown-weather': 'fault',
  stop: 'fault',
};
const BUDGET_WAITS: ReasonCodes['heating'][] = ['budget-wait', 'budget-start'];

const NEARLY_FULL = 0.85;
/** A room needs about this long to clear once it may be aired again. */
const RECOVERY_MS = 20 * MINUTE_MS;
/** A shorter break in the records does not make a room stuffy. */
const HARMLESS_PAUSE_MS = 5 * MINUTE_MS;
/** This far under its limit, a room has cleared. */
const CLEARED_BY_PPM = 200;

/** Reads from a room's decisions, taken in order, what kept fresh air out. */
export class CauseFinder {
  private last: { cause: Cause; wallMs: number } | undefined;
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
    this.previousWallMs = wallMs;
    this.last = undefined;
    return true;
  }

  /** There is no cause while CO2 is within the limit. An entry of the timetable, or an earlier plan, may give other limits. */
  causeAt(
    state: RecordedState,
    ownLimitPpm = this.plan.co2LimitPpm,
    limitPpm = this.room.limitPpm,
    widestOpening = this.plan.widestOpening,
  ): Cause | undefined {
    const { wallMs, window, fan, heating, co2, advice } = state;
    if (co2 !== null && this.skips(wallMs, co2, limitPpm)) return undefined;
    const isWide = window === null || window >= NEARLY_FULL * widestOpening;
    const isFull = isWide && (fan === null || fan >= NEARLY_FULL);
    const wasStopped = wallMs - this.previousWallMs > this.room.periodMs + HARMLESS_PAUSE_MS;
    this.previousWallMs = wallMs;
    const hindrance = hindranceIn(state, isWide, isFull) ?? (wasStopped ? 'fault' : undefined);
    if (hindrance) this.last = { cause: hindrance, wallMs };
    if (co2 === null || co2 <= limitPpm) return undefined;
    if (this.last && Math.abs(wallMs - this.last.wallMs) <= RECOVERY_MS) return this.last.cause;
    if (!isFull && co2 <= ownLimitPpm) return 'setting';
    if (advice && !state.windowOpen && !advice.followed) return 'manual';
    const lacksHeat = (heating ?? 0) >= NEARLY_FULL || BUDGET_WAITS.includes(state.reason.heating);
    return isFull || lacksHeat ? 'capacity' : 'control';
  }
}

/** The tests follow the law's order of authority. */
function hindranceIn(state: RecordedState, isWide: boolean, isFull: boolean): Cause | undefined {
  const { mode, reason, alarms } = state;
  if (hasAny(alarms, ['fire'])) return 'fire';
  if (state.locked || hasAny(alarms, ['air-unit-stopped'])) return 'service-lock';
  if (mode === 'safety' && !isFull) {
    if (hasAny(alarms, ['frost']) && hasAny(alarms, HEAT_FAULTS)) return 'fault';
    return (reason.cause && LIMITS_BESIDES_WEATHER[reason.cause]) ?? 'weather';
  }
  if (!isWide && mode === 'override' && state.overrideUntilWallMs !== null) return 'override';
  if (hasAny(alarms, AIR_FAULTS)) return 'fault';
  if (isFull) return undefined;
  if (hasAny(alarms, HEAT_FAULTS)) return 'fault';
  if (hasAny(alarms, ['outdoor-air-bad']) || reason.cause === 'outdoor-air') return 'weather';
  return state.quiet ? 'quiet' : undefined;
}

function hasAny(alarms: readonly Alarm[], codes: AlarmCode[]): boolean {
  for (const { code } of alarms) if (codes.includes(code)) return true;
  return false;
}

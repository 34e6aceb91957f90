import type { AlarmCode, RoomState } from '../room/room-state.ts';
import { MINUTE_MS } from '../time/clock.ts';
import type { RoomPlan } from './room-plan.ts';

/** Why CO2 was too high, and how a report says so. */
export const CAUSES = {
  override: 'Override: someone held the window',
  weather: 'Weather: wind, rain, frost or bad outdoor air',
  fault: 'Fault: a window, fan, heater or sensor failed',
  capacity: 'Lack of capacity: no more air, or heat to warm it',
  fire: 'The fire input was on',
  'service-lock': 'The room was locked for service',
  'intruder-alarm': 'The intruder alarm was set',
  quiet: 'Quiet mode held the window or fan back',
  manual: 'A window opened by hand was not seen to be open',
  setting: "The room's own CO2 limit is set higher",
  control: 'The controller had more air to give',
} as const;

export type Cause = keyof typeof CAUSES;

const AIR_FAULTS: AlarmCode[] = ['window-fault', 'fan-fault', 'window-ineffective', 'co2-missing'];
/** A room that cannot be heated is aired less. */
const HEAT_FAULTS: AlarmCode[] = ['heating-fault', 'boiler-fault', 'heating-ineffective'];
const NEARLY_FULL = 0.85;
/** A room needs about this long to clear once it may be aired again. */
const RECOVERY_MS = 20 * MINUTE_MS;

/** Reads from a room's decisions, taken in order, what kept fresh air out. */
export class CauseFinder {
  private last: { cause: Cause; wallMs: number } | undefined;

  constructor(private readonly plan: Pick<RoomPlan, 'co2LimitPpm' | 'widestOpening'>) {}

  causeAt(state: RoomState): Cause {
    const { wallMs, window, fan, heating, co2, advice } = state;
    const isWide = window === null || window >= NEARLY_FULL * this.plan.widestOpening;
    const isFull = isWide && (fan === null || fan >= NEARLY_FULL);
    const hindrance = hindranceIn(state, isWide, isFull);
    if (hindrance) this.last = { cause: hindrance, wallMs };
    if (this.last && Math.abs(wallMs - this.last.wallMs) <= RECOVERY_MS) return this.last.cause;
    if (!isFull && (co2 ?? 0) <= this.plan.co2LimitPpm) return 'setting';
    if (advice && !state.windowOpen && !advice.followed) return 'manual';
    const lacksHeat = (heating ?? 0) >= NEARLY_FULL || state.reason.endsWith('under the heat budget.');
    return isFull || lacksHeat ? 'capacity' : 'control';
  }
}

/** In the law's order of authority. */
function hindranceIn(state: RoomState, isWide: boolean, isFull: boolean): Cause | undefined {
  const { mode, reason, alarms } = state;
  const has = (wanted: AlarmCode): boolean => alarms.some(({ code }) => code === wanted);
  if (has('fire')) return 'fire';
  if (state.locked) return 'service-lock';
  // A mode covers several cases, which only the reason tells apart.
  if (mode === 'safety' && !isFull) {
    if (reason.startsWith('The intruder alarm')) return 'intruder-alarm';
    return reason.startsWith('The weather sensor') ? 'fault' : 'weather';
  }
  if (!isWide && reason.startsWith('Someone asked for the window')) return 'override';
  if (AIR_FAULTS.some(has)) return 'fault';
  if (isFull) return undefined;
  if (HEAT_FAULTS.some(has)) return 'fault';
  if (has('outdoor-air-bad') || reason.startsWith('The outdoor air is bad')) return 'weather';
  return state.quiet ? 'quiet' : undefined;
}

import type { AlarmCode, ReasonCodes } from '../language/codes.ts';
import type { RoomState } from '../room/room-state.ts';

/** What bore on a room's air at a decision, with a bit for each. Digests store them, so a bit keeps its meaning. */
export const CIRCUMSTANCE = {
  fire: 1 << 0,
  /** The room or its air unit was locked. */
  serviceLock: 1 << 1,
  safetyMode: 1 << 2,
  /** Someone held the window. A wish for warmth does not count. */
  override: 1 << 3,
  quiet: 1 << 4,
  frost: 1 << 5,
  airFault: 1 << 6,
  heatFault: 1 << 7,
  badOutdoorAir: 1 << 8,
  intruderAlarm: 1 << 9,
  /** The weather was unknown, or the service was stopping. */
  precaution: 1 << 10,
  budgetWait: 1 << 11,
  adviceIgnored: 1 << 12,
  /** The room or the building was said to be away. */
  away: 1 << 13,
} as const;

const BY_ALARM: Partial<Record<AlarmCode, number>> = {
  fire: CIRCUMSTANCE.fire,
  'air-unit-stopped': CIRCUMSTANCE.serviceLock,
  frost: CIRCUMSTANCE.frost,
  'window-fault': CIRCUMSTANCE.airFault,
  'fan-fault': CIRCUMSTANCE.airFault,
  'air-unit-fault': CIRCUMSTANCE.airFault,
  'window-ineffective': CIRCUMSTANCE.airFault,
  'co2-missing': CIRCUMSTANCE.airFault,
  'heating-fault': CIRCUMSTANCE.heatFault,
  'boiler-fault': CIRCUMSTANCE.heatFault,
  'heating-ineffective': CIRCUMSTANCE.heatFault,
  'outdoor-air-bad': CIRCUMSTANCE.badOutdoorAir,
};

/** The parts of a state that circumstances are read from. */
export type DecidedState = Pick<
  RoomState<ReasonCodes>,
  | 'mode'
  | 'reason'
  | 'alarms'
  | 'locked'
  | 'quiet'
  | 'advice'
  | 'windowOpen'
  | 'overrideUntilWallMs'
  | 'awayUntilWallMs'
>;

export function circumstancesOf(state: DecidedState): number {
  const { mode, reason, alarms = [], advice } = state;
  let bits = 0;
  for (const { code } of alarms) bits |= BY_ALARM[code] ?? 0;
  if (state.locked) bits |= CIRCUMSTANCE.serviceLock;
  if (mode === 'safety') bits |= CIRCUMSTANCE.safetyMode;
  if (mode === 'override' && state.overrideUntilWallMs !== null) bits |= CIRCUMSTANCE.override;
  if (state.quiet) bits |= CIRCUMSTANCE.quiet;
  if (reason.cause === 'outdoor-air') bits |= CIRCUMSTANCE.badOutdoorAir;
  if (reason.cause === 'security') bits |= CIRCUMSTANCE.intruderAlarm;
  if (reason.cause === 'unknown-weather' || reason.cause === 'stop') bits |= CIRCUMSTANCE.precaution;
  if (reason.heating === 'budget-wait' || reason.heating === 'budget-start') bits |= CIRCUMSTANCE.budgetWait;
  if (advice && !state.windowOpen && !advice.followed) bits |= CIRCUMSTANCE.adviceIgnored;
  if (state.awayUntilWallMs !== undefined) bits |= CIRCUMSTANCE.away;
  return bits;
}

import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { Conditions, RoomSettings } from './conditions.ts';
import { OUTDOOR_PPM } from './learning/airflow.ts';

/** People take a few minutes to get up, so they are asked a little before the limit. */
const OPEN_UNDER_LIMIT_PPM = 50;
/** They are asked to shut once this share of the way down to outdoor air. */
const AIRED_SHARE = 0.55;
const FREEZING_OPENING = 0.5;
const WIDE_OVER_LIMIT_PPM = 200;
const CHILLED_K = 1.5;
const MIN_AIRING_MS = 5 * MINUTE_MS;
const FOLLOW_TIMEOUT_MS = 15 * MINUTE_MS;
const CLEAR_CHANGE_PPM = 60;
/** A rise of this much in an airing means that the windows have been shut again. */
const SHUT_AGAIN_PPM = 100;
/** A fall this much quicker than the room's leaks is an open window, and not people leaving. */
const AIRING_PER_HOUR = 0.7;

/** Advice to the people in a room with no motor, and whether the air shows that they took it. */
export interface Advice {
  action: 'open' | 'shut';
  /** `null` while it is too soon to tell, or the air cannot say. */
  followed: boolean | null;
  sinceMs: number;
  /** The highest CO2 since advising to open, or the lowest since people opened or were advised to shut. */
  turn: { ppm: number; atMs: number } | undefined;
}

export const NO_ADVICE: Advice = {
  action: 'shut',
  followed: null,
  sinceMs: Number.NEGATIVE_INFINITY,
  turn: undefined,
};

/** A hand opens wide and briefly, so this asks for a purge at the limit and not for a steady gap. */
export function shouldOpen(
  { comfort }: RoomSettings,
  conditions: Conditions,
  co2Ppm: number,
  limitPpm: number,
  advice: Advice,
): boolean {
  const { temperatureC, outdoor, nowMs } = conditions;
  const isOpen = advice.action === 'open';
  if (co2Ppm > limitPpm - OPEN_UNDER_LIMIT_PPM) return true;
  if (temperatureC !== undefined && temperatureC > comfort.coolAboveC - (isOpen ? 2 : 0.5)) {
    if ((outdoor.temperature ?? Number.NEGATIVE_INFINITY) < temperatureC) return true;
  }
  const isAired = co2Ppm < limitPpm - AIRED_SHARE * (limitPpm - OUTDOOR_PPM);
  const isChilled =
    (temperatureC ?? comfort.heatToC) < comfort.heatToC - CHILLED_K && nowMs - advice.sinceMs > MIN_AIRING_MS;
  return isOpen && !isAired && !isChilled;
}

/** Freezing air pours in so fast that half the opening does, unless CO2 shows otherwise. */
export function advisedOpening(
  { outdoor }: Conditions,
  co2Ppm: number,
  limitPpm: number,
  present: number,
): number {
  const isFreezing = (outdoor.temperature ?? 0) < 0;
  return isFreezing && present < 1 && co2Ppm < limitPpm + WIDE_OVER_LIMIT_PPM ? FREEZING_OPENING : 1;
}

export function followAdvice(
  before: Advice,
  opening: number,
  { co2Ppm, nowMs, contact }: Conditions,
  leakPerHour: number,
): Advice {
  const action = opening > 0 ? 'open' : 'shut';
  const here = co2Ppm === undefined ? undefined : { ppm: co2Ppm, atMs: nowMs };
  if (action !== before.action) return { action, followed: null, sinceMs: nowMs, turn: here };
  const { sinceMs } = before;
  const judged = (followed: Advice['followed'], turn: Advice['turn']): Advice => ({
    action,
    followed,
    sinceMs,
    turn,
  });
  const unfollowed = nowMs - sinceMs > FOLLOW_TIMEOUT_MS || before.followed === false ? false : null;
  if (contact) return judged(contact.isOpen === (action === 'open') || unfollowed, before.turn);
  if (!here || (before.followed && action === 'shut')) return before;
  if (before.followed) {
    const lowest = before.turn && before.turn.ppm < here.ppm ? before.turn : here;
    return here.ppm - lowest.ppm > SHUT_AGAIN_PPM ? judged(false, here) : judged(true, lowest);
  }

  const sign = action === 'open' ? 1 : -1;
  const turn = before.turn && sign * (before.turn.ppm - here.ppm) > 0 ? before.turn : here;
  const changePpm = sign * (turn.ppm - here.ppm);
  // In an empty room CO2 does not rise behind a shut window either, so advice to shut is never called ignored.
  if (action === 'shut') return judged(changePpm > CLEAR_CHANGE_PPM ? true : null, turn);
  const leakedPpm =
    ((leakPerHour + AIRING_PER_HOUR) * (here.ppm - OUTDOOR_PPM) * (nowMs - turn.atMs)) / HOUR_MS;
  if (changePpm > Math.max(CLEAR_CHANGE_PPM, leakedPpm)) return judged(true, here);
  // An old peak would hide a window that is opened late.
  return judged(unfollowed, nowMs - turn.atMs > 2 * FOLLOW_TIMEOUT_MS ? here : turn);
}

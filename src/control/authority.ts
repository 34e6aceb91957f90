import { clamp } from '../common/numbers.ts';
import type { WindowClause } from '../language/codes.ts';
import { MINUTE_MS } from '../time/clock.ts';
import {
  type Conditions,
  type HeatingLevel,
  percentOf,
  type RoomSettings,
  reachable,
  type WindowSettings,
} from './conditions.ts';

const FROST_RELEASE_K = 2;
/** A window that is left open for longer than this must not leave people cold. */
export const MAX_HAND_AIRING_MS = 30 * MINUTE_MS;
/** An empty room with an open window is kept only this far above frost, until this long before its next use. */
const OPEN_ROOM_OVER_FROST_K = 3;
const OPEN_ROOM_PREHEAT_MINUTES = 6 * 60;

/** The openings that higher authorities leave to choose from. */
export interface OutputLimits {
  minOpening: number;
  maxOpening: number;
  mayRunFan: boolean;
  /** What would rather have the window shut, so that the room may take only the air that its people need. */
  minimumFor: 'rain' | 'frost' | undefined;
}

export type Authority =
  'fire' | 'lock' | 'stop' | 'wind' | 'ice' | 'security' | 'rain' | 'frost' | 'unknown-weather' | 'occupant';

/** What the authorities above air and comfort have ruled. */
export interface Arbitration {
  limits: OutputLimits;
  /** Nothing may drive the window. */
  isLocked: boolean;
  /**
   * The authority that prevailed, and its order. One that leaves people their air gives none. A soft limit is worth
   * a mention only when the window is up against it.
   */
  by?: { authority: Authority; clause?: WindowClause; isSoft?: boolean };
}

interface Cap {
  level: number;
  clause: WindowClause;
  authority: Authority;
  isSoft: boolean;
}

/** The nearest to `opening` that the window can take and the limits allow. */
export function openingWithin(settings: RoomSettings, limits: OutputLimits, opening: number): number {
  return clamp(reachable(settings, opening), limits.minOpening, limits.maxOpening);
}

export function isFrosty(
  { frostC }: RoomSettings,
  { temperatureC }: Conditions,
  wasFrosty: boolean,
): boolean {
  return temperatureC !== undefined && temperatureC < frostC + (wasFrosty ? FROST_RELEASE_K : 0);
}

/** Highest first: fire input, service lock, wind, security, rain and frost, occupant. `unknownOpening` is the limit that unknown weather sets. */
export function arbitrate(
  settings: RoomSettings,
  conditions: Conditions,
  frost: boolean,
  unknownOpening = 1,
): Arbitration {
  const { window } = settings;
  const { hazards, isLocked } = conditions;
  if (hazards.fire || isLocked) {
    const limits = { minOpening: 0, maxOpening: 0, mayRunFan: false, minimumFor: undefined };
    return { limits, isLocked: true, by: { authority: hazards.fire ? 'fire' : 'lock', clause: ['still'] } };
  }
  const mayRunFan = settings.fan !== undefined;
  const isWet = hazards.rain && window !== undefined && window.rainGap === undefined;
  const minimumFor = frost ? 'frost' : isWet ? 'rain' : undefined;
  if (!window) return { limits: { minOpening: 0, maxOpening: 0, mayRunFan, minimumFor }, isLocked: false };

  const overrideOpening = conditions.overrideOpening && reachable(settings, conditions.overrideOpening);
  const cap = findCap(window, conditions, unknownOpening);
  const max = Math.min(window.maxOpening, cap?.level ?? 1);
  const asked = overrideOpening === undefined ? undefined : Math.min(overrideOpening, max);
  // An occupant may shut a window in rain or frost, but cannot open it further than the air needs.
  const limits: OutputLimits = {
    minOpening: minimumFor ? 0 : (asked ?? 0),
    maxOpening: asked ?? max,
    mayRunFan,
    minimumFor,
  };
  if (minimumFor && cap?.level !== 0) return { limits, isLocked: false, by: { authority: minimumFor } };
  if (cap && !(cap.isSoft && overrideOpening !== undefined && overrideOpening <= cap.level))
    return { limits, isLocked: false, by: cap };
  if (overrideOpening === undefined) return { limits, isLocked: false };
  return {
    limits,
    isLocked: false,
    by: { authority: 'occupant', clause: describeOverride(overrideOpening, max) },
  };
}

function describeOverride(opening: number, maxOpening: number): WindowClause {
  if (opening > maxOpening) return ['asked-too-wide', percentOf(opening), percentOf(maxOpening)];
  return opening === 0 ? ['asked-shut'] : ['asked-open', percentOf(opening)];
}

function capFor(authority: Authority, level: number, isSoft = false): Cap {
  return { authority, level, clause: level === 0 ? ['must-shut'] : ['capped', percentOf(level)], isSoft };
}

/** The smallest hard limit on the opening. A tie goes to the highest authority. */
function findCap(
  { rainGap, isManual, isTwoState }: WindowSettings,
  { hazards, isStopping }: Conditions,
  unknownOpening: number,
): Cap | undefined {
  if (isStopping && !isManual) return capFor('stop', 0);
  if (hazards.wind) return capFor('wind', 0);
  if (hazards.ice) return capFor('ice', 0);
  if (hazards.armed) return capFor('security', 0);
  if (hazards.rain && rainGap !== undefined) return capFor('rain', Math.min(rainGap, unknownOpening));
  return unknownOpening < 1 ? capFor('unknown-weather', unknownOpening, !isTwoState) : undefined;
}

/** Fire and frost outrank comfort, and so does a window that is opened by hand. */
export function arbitrateHeating(
  { comfort, frostC }: RoomSettings,
  conditions: Conditions,
  frost: boolean,
  comfortHeat: HeatingLevel,
): HeatingLevel {
  const { hazards, contact, use, temperatureC = comfort.setbackC } = conditions;
  if (hazards.fire) return { level: 0, reason: ['fire'] };
  if (frost) return { level: 1, reason: ['frost'] };
  if (contact?.strayMs === undefined) return comfortHeat;
  const isAiredByHand = contact.strayMs < MAX_HAND_AIRING_MS && temperatureC >= comfort.setbackC;
  const isLeftOpen =
    use.minutesUntil > OPEN_ROOM_PREHEAT_MINUTES &&
    (conditions.temperatureC ?? frostC) > frostC + OPEN_ROOM_OVER_FROST_K;
  return isAiredByHand || isLeftOpen ? { level: 0, reason: ['open-window'] } : comfortHeat;
}

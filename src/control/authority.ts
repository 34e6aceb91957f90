import { clamp } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import {
  type Conditions,
  describeOpening,
  type OutputLevel,
  percent,
  reachable,
  type Settings,
  type WindowSettings,
} from './conditions.ts';

/** Enough to air a room, and little for a storm to catch. */
const UNKNOWN_WEATHER_OPENING = 0.2;
const FROST_RELEASE_K = 2;
/** A window that is left open for longer than this must not leave people cold. */
export const MAX_HAND_AIRING_MS = 30 * MINUTE_MS;
/** An empty room with an open window is kept only this far above frost, until this long before its next use. */
const OPEN_ROOM_OVER_FROST_K = 3;
const OPEN_ROOM_PREHEAT_MINUTES = 6 * 60;

/** The openings that higher authorities leave to choose from. */
export interface OutputLimits {
  min: number;
  max: number;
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
  /** Who spoke, and in what words. A `soft` limit is worth a mention only when the window is up against it. */
  by?: { authority: Authority; why: string; isSoft?: boolean };
}

interface Cap extends OutputLevel {
  authority: Authority;
  isSoft: boolean;
}

/** The nearest to `opening` that the window can take and the leeway allows. */
export function openingWithin(settings: Settings, { min, max }: OutputLimits, opening: number): number {
  return clamp(reachable(settings, opening), min, max);
}

export function isFrosty({ frostC }: Settings, { temperatureC }: Conditions, wasFrosty: boolean): boolean {
  return temperatureC !== undefined && temperatureC < frostC + (wasFrosty ? FROST_RELEASE_K : 0);
}

/** Highest first: fire input, service lock, wind, security, rain and frost, occupant. */
export function arbitrate(settings: Settings, conditions: Conditions, frost: boolean): Arbitration {
  const { window } = settings;
  const { hazards, isLocked } = conditions;
  if (hazards.fire || isLocked) {
    const why = `${hazards.fire ? 'The fire input is on' : 'The room is locked for service'}, so no motor is driven`;
    const limits = { min: 0, max: 0, mayRunFan: false, minimumFor: undefined };
    return { limits, isLocked: true, by: { authority: hazards.fire ? 'fire' : 'lock', why } };
  }
  const mayRunFan = settings.fan !== undefined;
  const isWet = hazards.rain && window !== undefined && window.rainGap === undefined;
  const minimumFor = frost ? 'frost' : isWet ? 'rain' : undefined;
  if (!window) return { limits: { min: 0, max: 0, mayRunFan, minimumFor }, isLocked: false };

  const overrideOpening = conditions.overrideOpening && reachable(settings, conditions.overrideOpening);
  const cap = findCap(window, conditions);
  const max = Math.min(window.maxOpening, cap?.level ?? 1);
  const asked = overrideOpening === undefined ? undefined : Math.min(overrideOpening, max);
  // An occupant may shut a window in rain or frost, but cannot open it further than the air needs.
  const limits: OutputLimits = {
    min: minimumFor ? 0 : (asked ?? 0),
    max: asked ?? max,
    mayRunFan,
    minimumFor,
  };
  if (minimumFor && cap?.level !== 0) {
    const { why } = capFor(minimumFor, 0);
    return { limits, isLocked: false, by: { authority: minimumFor, why } };
  }
  if (cap && !(cap.isSoft && overrideOpening !== undefined && overrideOpening <= cap.level))
    return { limits, isLocked: false, by: cap };
  if (overrideOpening === undefined) return { limits, isLocked: false };
  const limitNote = max < overrideOpening ? `, but its limit is ${percent(max)}` : '';
  const why = `Someone asked for the window ${describeOpening(overrideOpening)}${limitNote}`;
  return { limits, isLocked: false, by: { authority: 'occupant', why } };
}

const CAP_CAUSES = {
  stop: 'Casement is stopping',
  wind: 'It is too windy',
  ice: 'The seals may be iced',
  security: 'The intruder alarm is set',
  rain: 'It is raining, or has only just stopped',
  frost: 'The room is near freezing',
  'unknown-weather': 'The weather sensor is silent',
} as const;

function capFor(authority: keyof typeof CAP_CAUSES, level: number, isSoft = false): Cap {
  const outcome = level === 0 ? 'must be shut' : `opens ${percent(level)} at most`;
  return { authority, level, why: `${CAP_CAUSES[authority]}, so the window ${outcome}`, isSoft };
}

/** The smallest hard limit on the opening. A tie goes to the highest authority. */
function findCap(
  { rainGap, isManual, isTwoState }: WindowSettings,
  { hazards, isStopping }: Conditions,
): Cap | undefined {
  if (isStopping && !isManual) return capFor('stop', 0);
  if (hazards.wind) return capFor('wind', 0);
  if (hazards.ice) return capFor('ice', 0);
  if (hazards.armed) return capFor('security', 0);
  const unknownOpening = isTwoState ? 0 : UNKNOWN_WEATHER_OPENING;
  if (hazards.rain && rainGap !== undefined)
    return capFor('rain', hazards.weatherUnknown ? Math.min(rainGap, unknownOpening) : rainGap);
  return hazards.weatherUnknown ? capFor('unknown-weather', unknownOpening, !isTwoState) : undefined;
}

/** Fire and frost outrank comfort, and so does a window that is opened by hand. */
export function arbitrateHeating(
  { comfort, frostC }: Settings,
  conditions: Conditions,
  frost: boolean,
  comfortHeat: OutputLevel,
): OutputLevel {
  const { hazards, contact, use, temperatureC = comfort.setbackC } = conditions;
  if (hazards.fire) return { level: 0, why: 'the heating is off for the fire input' };
  if (frost) return { level: 1, why: 'the heating is full on against frost' };
  if (contact?.strayMs === undefined) return comfortHeat;
  const isAiredByHand = contact.strayMs < MAX_HAND_AIRING_MS && temperatureC >= comfort.setbackC;
  const isLeftOpen =
    use.minutesUntil > OPEN_ROOM_PREHEAT_MINUTES &&
    (conditions.temperatureC ?? frostC) > frostC + OPEN_ROOM_OVER_FROST_K;
  return isAiredByHand || isLeftOpen
    ? { level: 0, why: 'the heating is paused for an open window' }
    : comfortHeat;
}

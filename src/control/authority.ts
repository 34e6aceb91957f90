import { clamp } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import {
  type Conditions,
  describeOpening,
  percent,
  reachable,
  type Settings,
  type WindowSettings,
  type Wish,
} from './conditions.ts';

/** Enough to air a room, and little for a storm to catch. */
const UNKNOWN_WEATHER_OPENING = 0.2;
const FROST_RELEASE_K = 2;
/** A window that is left open for longer than this must not leave people cold. */
export const LONGEST_HAND_AIRING_MS = 30 * MINUTE_MS;

/** The openings that higher authorities leave to choose from. */
export interface Leeway {
  least: number;
  most: number;
  mayRunFan: boolean;
}

/** What the authorities above air and comfort have ruled. */
export interface Ruling {
  leeway: Leeway;
  /** Nothing may drive the window. */
  isLocked: boolean;
  /** Who spoke, and in what words. A `soft` limit is worth a mention only when the window is up against it. */
  by?: { mode: 'safety' | 'override'; why: string; isSoft?: boolean };
}

/** The nearest to `opening` that the window can take and the leeway allows. */
export function openingWithin(settings: Settings, { least, most }: Leeway, opening: number): number {
  return clamp(reachable(settings, opening), least, most);
}

export function isFrosty({ frostC }: Settings, { temperatureC }: Conditions, wasFrosty: boolean): boolean {
  return temperatureC !== undefined && temperatureC < frostC + (wasFrosty ? FROST_RELEASE_K : 0);
}

/** Highest first: fire input, service lock, weather and frost, security, occupant. */
export function rule(settings: Settings, conditions: Conditions, frost: boolean): Ruling {
  const { window } = settings;
  const { hazards, isLocked } = conditions;
  if (hazards.fire || isLocked) {
    const why = `${hazards.fire ? 'The fire input is on' : 'The room is locked for service'}, so no motor is driven`;
    return { leeway: { least: 0, most: 0, mayRunFan: false }, isLocked: true, by: { mode: 'safety', why } };
  }
  const mayRunFan = settings.fan !== undefined && !frost;
  if (!window) return { leeway: { least: 0, most: 0, mayRunFan }, isLocked: false };

  const overrideOpening = conditions.overrideOpening && reachable(settings, conditions.overrideOpening);
  const cap = findCap(window, conditions, frost);
  const most = Math.min(window.maxOpening, cap?.level ?? 1);
  const asked = overrideOpening === undefined ? undefined : Math.min(overrideOpening, most);
  const leeway = { least: asked ?? 0, most: asked ?? most, mayRunFan };
  if (cap && !(cap.isSoft && overrideOpening !== undefined && overrideOpening <= cap.level)) {
    return { leeway, isLocked: false, by: { mode: 'safety', why: cap.why, isSoft: cap.isSoft } };
  }
  if (overrideOpening === undefined) return { leeway, isLocked: false };
  const limitNote = most < overrideOpening ? `, but its limit is ${percent(most)}` : '';
  return {
    leeway,
    isLocked: false,
    by: {
      mode: 'override',
      why: `Someone asked for the window ${describeOpening(overrideOpening)}${limitNote}`,
    },
  };
}

/** The smallest opening that weather, frost and security allow. A tie goes to the highest authority. */
function findCap(
  { rainGap, isManual, isTwoState }: WindowSettings,
  { hazards, isStopping }: Conditions,
  frost: boolean,
): (Wish & { isSoft: boolean }) | undefined {
  const cap = (cause: string, level: number, isSoft = false): Wish & { isSoft: boolean } => {
    const why = `${cause}, so the window ${level === 0 ? 'must be shut' : `opens ${percent(level)} at most`}`;
    return { level, why, isSoft };
  };
  const rain = 'It is raining, or has only just stopped';
  if (isStopping && !isManual) return cap('Casement is stopping', 0);
  if (hazards.wind) return cap('It is too windy', 0);
  if (hazards.rain && rainGap === 0) return cap(rain, 0);
  if (hazards.ice) return cap('The seals may be iced', 0);
  if (frost) return cap('The room is near freezing', 0);
  if (hazards.armed) return cap('The intruder alarm is set', 0);
  if (hazards.rain)
    return cap(rain, hazards.weatherUnknown ? Math.min(rainGap, UNKNOWN_WEATHER_OPENING) : rainGap);
  if (!hazards.weatherUnknown) return undefined;
  const silence = 'The weather sensor is silent';
  return isTwoState ? cap(silence, 0) : cap(silence, UNKNOWN_WEATHER_OPENING, true);
}

/** Fire and frost outrank comfort, and so does a window that is opened by hand. */
export function ruleOnHeating(
  { comfort }: Settings,
  conditions: Conditions,
  frost: boolean,
  comfortHeat: Wish,
): Wish {
  const { hazards, contact, temperatureC = comfort.setbackC } = conditions;
  if (hazards.fire) return { level: 0, why: 'the heating is off for the fire input' };
  if (frost) return { level: 1, why: 'the heating is full on against frost' };
  const isAiredByHand = contact?.strayMs !== undefined && contact.strayMs < LONGEST_HAND_AIRING_MS;
  return isAiredByHand && temperatureC >= comfort.setbackC
    ? { level: 0, why: 'the heating is paused for an open window' }
    : comfortHeat;
}

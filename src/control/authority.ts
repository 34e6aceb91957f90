import { type Conditions, percent, type Settings, type Wish } from './conditions.ts';

/** Enough to air a room, and little for a storm to catch. */
const UNKNOWN_WEATHER_OPENING = 0.2;
const FROST_RELEASE_K = 2;

/** Why nothing may move the window, if that is so. */
export function findLock(settings: Settings, { hazards }: Conditions): string | undefined {
  if (hazards.fire) return 'The fire input is on, so no window is driven';
  if (settings.serviceLock) return 'The room is locked for service, so no window is driven';
  return undefined;
}

export function isFrosty({ frostC }: Settings, { temperatureC }: Conditions, wasFrosty: boolean): boolean {
  return temperatureC !== undefined && temperatureC < frostC + (wasFrosty ? FROST_RELEASE_K : 0);
}

/** The smallest opening that weather, frost and security allow. A tie goes to the highest authority. */
export function findCap(
  rainGap: number,
  { hazards }: Conditions,
  frost: boolean,
  wanted: number,
): Wish | undefined {
  const shut = (cause: string): Wish => ({ level: 0, why: `${cause}, so the window is shut` });
  if (hazards.wind) return shut('It is too windy');
  if (hazards.rain && rainGap === 0) return shut('It is raining, or has only just stopped');
  if (hazards.ice) return shut('The seals may be iced');
  if (frost) return shut('The room is near freezing');
  if (hazards.armed) return shut('The intruder alarm is set');
  if (hazards.weatherUnknown && Math.min(wanted, hazards.rain ? rainGap : 1) > UNKNOWN_WEATHER_OPENING) {
    return atMost('The weather sensor is silent', UNKNOWN_WEATHER_OPENING);
  }
  return hazards.rain ? atMost('It is raining, or has only just stopped', rainGap) : undefined;
}

function atMost(cause: string, level: number): Wish {
  return { level, why: `${cause}, so the window opens ${percent(level)} at most` };
}

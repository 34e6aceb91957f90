import { snakeCase } from './words.ts';

export type WeatherQuantity = 'wind' | 'rain';

/** Most messages fail this quick test, and are not searched. */
export const MENTIONS_WEATHER = /wind(?!ow)|gust|rain|precip/i;

const KEYS: Record<WeatherQuantity, RegExp> = {
  wind: /(^|_)(wind(?!ow|ing)|gust)/,
  rain: /(^|_|ly|event|total)rain(?!bow)|precip/,
};
/** These are about wind or rain, but do not say how much there is now. */
const BESIDE_THE_POINT =
  /dir|deg|bearing|angle|chill|batt|prob|chance|forecast|unit|delay|calibrat|threshold/;
const MAX_DEPTH = 4;
const MAX_PATH_CHARACTERS = 80;

/** The path to a value that seems to be the wind or the rain, at any depth. */
export function weatherPathIn(json: unknown, weather: WeatherQuantity): string | undefined {
  return search(json, KEYS[weather], false, MAX_DEPTH)?.join('.').slice(0, MAX_PATH_CHARACTERS);
}

function search(json: unknown, pattern: RegExp, isUnderMatch: boolean, depth: number): string[] | undefined {
  if (json === null) return undefined;
  if (typeof json !== 'object') return isUnderMatch ? [] : undefined;
  if (depth === 0) return undefined;
  for (const [key, value] of Object.entries(json)) {
    const name = snakeCase(key);
    if (BESIDE_THE_POINT.test(name)) continue;
    const path = search(value, pattern, isUnderMatch || pattern.test(name), depth - 1);
    if (path) return [key, ...path];
  }
  return undefined;
}

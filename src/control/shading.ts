import type { ShadeClause } from '../language/codes.ts';
import { type Conditions, isHeldByWind, percentOf, type RoomSettings } from './conditions.ts';

/** A shade comes down at the first of each pair, and stays down until the second. */
const STRONG_SUN_W_PER_M2 = [350, 150] as const;
const WARM_UNDER_LIMIT_K = [2, 3.5] as const;

export interface Shading {
  /** It runs from 0, up, to 1, down. `undefined` means that the shade must not be driven at all. */
  position: number | undefined;
  reason: ShadeClause;
}

/** Authority, highest first: fire input, service lock, a stop, wind, occupant, comfort. */
export function shade(
  settings: RoomSettings,
  conditions: Conditions,
  before: Shading | undefined,
): Shading | undefined {
  if (!settings.shade) return undefined;
  const { hazards, isLocked, isStopping, overrideShade } = conditions;
  if (hazards.fire || isLocked) return { position: undefined, reason: ['still'] };
  if (isStopping) return { position: 0, reason: ['stop'] };
  if (isHeldByWind(settings.shade, hazards)) return { position: 0, reason: ['wind'] };
  if (hazards.weatherUnknown) return { position: 0, reason: ['unknown-weather'] };
  if (overrideShade !== undefined)
    return { position: overrideShade, reason: ['asked', percentOf(overrideShade)] };
  return againstSun(settings, conditions, before);
}

function againstSun({ comfort }: RoomSettings, conditions: Conditions, before: Shading | undefined): Shading {
  const { temperatureC = Number.NEGATIVE_INFINITY } = conditions;
  const { sun = 0 } = conditions.outdoor;
  const step = before?.reason[0] === 'sun' ? 1 : 0;
  const isNeeded =
    sun > STRONG_SUN_W_PER_M2[step] && temperatureC > comfort.coolAboveC - WARM_UNDER_LIMIT_K[step];
  return isNeeded ? { position: 1, reason: ['sun'] } : { position: 0, reason: ['up'] };
}

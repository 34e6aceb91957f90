import type { AiringCause } from '../language/codes.ts';
import type { Advice } from './advice.ts';
import type { OutputLimits } from './authority.ts';
import { type Conditions, midComfortC, type RoomSettings } from './conditions.ts';
import type { Observation } from './learning/observer.ts';
import { co2LimitPpm, type Needs } from './needs.ts';

/** With CO2 this far under the limit, an open window needs another reason. */
const WELL_UNDER_LIMIT_PPM = 250;

/** What every airing strategy works from. */
export interface AiringInputs {
  settings: RoomSettings;
  conditions: Conditions;
  observation: Observation;
  needs: Needs;
  advice: Advice;
  limits: OutputLimits;
}

/** The main cause of an opening, in a room that is aired by its CO2. */
export function causeOf(
  { settings, conditions, needs, observation }: AiringInputs,
  co2Ppm: number,
  opening: number,
  isPlannedHold = false,
): AiringCause {
  const { comfort } = settings;
  const { temperatureC = 0, humidityPercent = 0, isQuiet } = conditions;
  const limitPpm = co2LimitPpm(settings, needs);
  if (!needs.presence.isLikely && !needs.isDamp && temperatureC > comfort.coolAboveC - 1)
    return ['warm-empty', temperatureC];
  if (needs.isOutdoorAirBad) return ['outdoor-air', co2Ppm, limitPpm];
  if (needs.hasVisitors) return ['visitors', co2Ppm];
  if (needs.isDamp) return ['damp', humidityPercent, comfort.humidityPercent ?? 0];
  if (opening > 0 && co2Ppm < limitPpm - WELL_UNDER_LIMIT_PPM) {
    const wallsC = observation.warmth?.heat.heavyMassC ?? comfort.heatToC;
    if (Math.max(wallsC, temperatureC - 1) > midComfortC(comfort)) return ['warm', temperatureC];
    return isPlannedHold ? ['hold', co2Ppm] : ['ahead', co2Ppm, limitPpm];
  }
  return [isQuiet ? 'quiet' : 'air', co2Ppm, limitPpm];
}

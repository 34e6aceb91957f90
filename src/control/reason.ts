import type { Airing, AiringInputs } from './airing.ts';
import type { Ruling } from './authority.ts';
import { describeOpening, midComfortC, percent, type Settings } from './conditions.ts';
import { co2LimitPpm } from './needs.ts';

/** With CO2 this far under the limit, an open window needs another reason. */
const WELL_UNDER_LIMIT_PPM = 250;

/** A clause that the outputs can follow, for a room that is aired by its CO2. */
export function causeOf(
  { settings, conditions, needs, observation }: AiringInputs,
  co2Ppm: number,
  opening: number,
  isPlannedHold = false,
): string {
  const { comfort } = settings;
  const { temperatureC, humidityPercent, isQuiet } = conditions;
  const limitPpm = co2LimitPpm(settings, needs);
  if (!needs.presence.isLikely && !needs.isDamp && (temperatureC ?? 0) > comfort.coolAboveC - 1)
    return `The room is warm at ${temperatureC} °C, but nobody seems to be here`;
  if (needs.isOutdoorAirBad)
    return `The outdoor air is bad, and CO2 is ${co2Ppm} ppm against a raised limit of ${limitPpm}`;
  if (needs.hasVisitors) return `People are here outside the timetable, and CO2 is ${co2Ppm} ppm`;
  if (needs.isDamp) return `Humidity is ${humidityPercent} % against a limit of ${comfort.humidityPercent}`;
  if (opening > 0 && co2Ppm < limitPpm - WELL_UNDER_LIMIT_PPM) {
    const wallsC = observation.warmth?.heat.heavyMassC ?? comfort.heatToC;
    if (Math.max(wallsC, (temperatureC ?? 0) - 1) > midComfortC(comfort))
      return `The room is warm at ${temperatureC} °C`;
    if (isPlannedHold) return `CO2 is ${co2Ppm} ppm, but a move would cost more than it saves`;
    return `CO2 is ${co2Ppm} ppm, and airing now helps to keep it under ${limitPpm}`;
  }
  return `CO2 is ${co2Ppm} ppm against a limit of ${limitPpm}${isQuiet ? ' in quiet mode' : ''}`;
}

export function airingClause(
  { window, fan }: Settings,
  { setting, cause, limit }: Airing,
  by: Ruling['by'],
): string | undefined {
  const speed = setting.fan === 1 ? 'on' : `at ${percent(setting.fan)}`;
  const fanState = `the fan is ${setting.fan > 0 ? speed : 'off'}`;
  if (!window) return fan && (by?.why ?? `${cause}, so ${fanState}`);
  const outcome = window.isManual
    ? `the window should be ${setting.opening === 1 ? 'open' : describeOpening(setting.opening)}`
    : `the window is ${describeOpening(setting.opening)}`;
  const isHeldBack =
    limit?.cause === 'chilled' && setting.opening >= limit.opening && setting.opening < window.maxOpening;
  const clause =
    by?.why ?? `${cause}${isHeldBack ? ', and the room must not get too cold' : ''}, so ${outcome}`;
  return fan ? `${clause} and ${fanState}` : clause;
}

export function sentence(airing: string | undefined, heating: string | undefined): string {
  if (heating === undefined) return `${airing ?? 'The room has no window or heating to drive'}.`;
  if (airing !== undefined) return `${airing}; ${heating}.`;
  return `${heating.charAt(0).toUpperCase()}${heating.slice(1)}.`;
}

import { clamp, roundTo } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import { type Conditions, percent, type Wish } from './conditions.ts';
import type { Comfort } from './options.ts';

/** The window starts to open this far under the limit. */
const CO2_BAND_PPM = 300;
const COOLING_BAND_K = 2;
/** Smaller changes are not worth a move, and larger ones are not worth a wait. */
const SMALL_CHANGE = 0.15;
const LARGE_CHANGE = 0.45;
const DWELL_MS = 10 * MINUTE_MS;

const FALLBACK_PERIOD_MS = 30 * MINUTE_MS;
const FALLBACK_AIRING_MS = 5 * MINUTE_MS;
const FALLBACK_OPENING = 0.5;

export interface AiringMemory {
  opening: number;
  movedAtMs: number;
  blindSinceMs: number | undefined;
}

export interface Airing extends Wish {
  memory: AiringMemory;
}

export function initialAiring(opening: number): AiringMemory {
  return { opening, movedAtMs: Number.NEGATIVE_INFINITY, blindSinceMs: undefined };
}

/** The opening that air and comfort ask for, before any higher authority has its say. */
export function air(comfort: Comfort, conditions: Conditions, memory: AiringMemory): Airing {
  const { co2Ppm, nowMs } = conditions;
  if (conditions.minutesUntilUse > 0) {
    return { level: 0, why: 'The room is not in use, so the window is shut', memory: initialAiring(0) };
  }
  if (co2Ppm === undefined) return airBlind(conditions, memory);

  const forAir = clamp(((co2Ppm - comfort.co2Ppm) / CO2_BAND_PPM + 1) * coldFactor(conditions), 0, 1);
  const forCooling = coolingOpening(comfort, conditions);
  const wanted = Math.max(forAir, forCooling);
  const isUrgent = co2Ppm > comfort.co2Ppm && wanted > memory.opening;
  const moves = isWorthMoving(wanted, memory.opening, isUrgent || nowMs - memory.movedAtMs >= DWELL_MS);
  const level = moves ? roundTo(wanted, 10) : memory.opening;

  const cause =
    forCooling > forAir
      ? `The room is warm at ${conditions.temperatureC} °C`
      : `CO2 is ${co2Ppm} ppm against a limit of ${comfort.co2Ppm}`;
  const isSame = level === memory.opening;
  return {
    level,
    why: `${cause}, so the window is ${level === 0 ? 'shut' : `${percent(level)} open`}`,
    memory: { opening: level, movedAtMs: isSame ? memory.movedAtMs : nowMs, blindSinceMs: undefined },
  };
}

function isWorthMoving(wanted: number, opening: number, mayMove: boolean): boolean {
  const change = Math.abs(wanted - opening);
  const reachesAnEnd = wanted === 0 || wanted === 1;
  return change >= LARGE_CHANGE || (mayMove && (change >= SMALL_CHANGE || reachesAnEnd));
}

/** Cold air pours in faster, so a smaller opening does the same work. */
function coldFactor({ outdoorC }: Conditions): number {
  return outdoorC === undefined ? 0.7 : clamp(0.5 + outdoorC / 30, 0.4, 1);
}

function coolingOpening({ heatToC, coolAboveC }: Comfort, { temperatureC, outdoorC }: Conditions): number {
  if (temperatureC === undefined || (outdoorC !== undefined && outdoorC >= temperatureC)) return 0;
  const bandK = Math.min(COOLING_BAND_K, (coolAboveC - heatToC) / 4);
  return clamp((temperatureC - coolAboveC) / bandK + 1, 0, 1);
}

/** Missing CO2 is never taken for clean air, nor may it leave a window open for hours. */
function airBlind(conditions: Conditions, memory: AiringMemory): Airing {
  if (conditions.isStarting) {
    return { level: memory.opening, why: 'The window waits for the first CO2 reading', memory };
  }
  const blindSinceMs = memory.blindSinceMs ?? conditions.nowMs;
  const isAiring = (conditions.nowMs - blindSinceMs) % FALLBACK_PERIOD_MS < FALLBACK_AIRING_MS;
  const level = isAiring ? roundTo(FALLBACK_OPENING * coldFactor(conditions), 10) : 0;
  return {
    level,
    why: `There is no CO2 reading, so the window is ${isAiring ? 'open for a short airing' : 'shut between short airings'}`,
    memory: { ...initialAiring(level), blindSinceMs },
  };
}

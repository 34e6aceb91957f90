import { clamp, roundTo } from '../common/numbers.ts';
import { HOUR_MS } from '../time/clock.ts';
import { type Conditions, percent, type Wish } from './conditions.ts';
import type { Comfort } from './options.ts';

const PREHEAT_MINUTES = 90;
/** `heatToC` is a limit, so the loop aims above it. */
const MARGIN_K = 0.6;
const GAIN_PER_K = 0.6;
const INTEGRAL_GAIN_PER_K_HOUR = 0.4;

const FALLBACK_SHARE = 0.25;
const FALLBACK_MOST_SHARE = 0.5;

export interface HeatingMemory {
  integral: number;
  atMs: number | undefined;
}

export interface Heating extends Wish {
  memory: HeatingMemory;
}

export const INITIAL_HEATING: HeatingMemory = { integral: 0, atMs: undefined };

/** The share of full heat that comfort asks for: a PI loop on the timetable's target. */
export function heat(comfort: Comfort, conditions: Conditions, memory: HeatingMemory): Heating {
  const { temperatureC, minutesUntilUse, nowMs } = conditions;
  const isWanted = minutesUntilUse <= PREHEAT_MINUTES;
  const lowestC = isWanted ? comfort.heatToC : comfort.setbackC;
  if (temperatureC === undefined) return heatBlind(conditions, lowestC, isWanted);

  const errorK = lowestC + MARGIN_K - temperatureC;
  const proportional = GAIN_PER_K * errorK;
  const hours = (nowMs - (memory.atMs ?? nowMs)) / HOUR_MS;
  // The integral takes up only what the proportional part leaves, so it cannot wind up.
  const integral = clamp(
    memory.integral + INTEGRAL_GAIN_PER_K_HOUR * errorK * hours,
    0,
    clamp(1 - proportional, 0, 1),
  );
  const level = roundTo(clamp(proportional + integral, 0, 1), 20);

  const isPreheating = isWanted && minutesUntilUse > 0;
  const why =
    level === 0
      ? `the heating is off at ${temperatureC} °C`
      : `the heating is at ${percent(level)} to ${isPreheating ? 'reach' : 'keep'} ${lowestC} °C`;
  return { level, why, memory: { integral, atMs: nowMs } };
}

/** Enough to keep the cold off, and too little to overheat anyone. */
function heatBlind({ isStarting, outdoorC }: Conditions, lowestC: number, isWanted: boolean): Heating {
  if (isStarting)
    return { level: 0, why: 'the heating waits for the first temperature', memory: INITIAL_HEATING };
  const byWeather =
    outdoorC === undefined ? FALLBACK_SHARE : clamp((lowestC - 4 - outdoorC) / 50, 0, FALLBACK_MOST_SHARE);
  const level = roundTo(isWanted ? byWeather : byWeather / 2, 20);
  return {
    level,
    why: `with no temperature reading the heating is held at ${percent(level)}`,
    memory: INITIAL_HEATING,
  };
}

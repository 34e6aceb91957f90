import type { IndicatorSignal } from '../actuators/indicator.ts';
import type { Conditions, RoomSettings } from './conditions.ts';
import type { Memory } from './memory.ts';

const POOR_ABOVE_LIMIT_PPM = 500;
/** A light that flickers between two colours is soon ignored. */
const HYSTERESIS_PPM = 50;

/** What the room's indicator shows. It is dark while people sleep, and while nobody is there to see it. */
export function signalFor(
  { comfort }: RoomSettings,
  { co2Ppm, use, isQuiet }: Conditions,
  { needs, advice }: Memory,
  before: IndicatorSignal,
): IndicatorSignal {
  if (isQuiet || (use.minutesUntil > 0 && !needs.hasVisitors)) return 'dark';
  return airSignal(comfort.co2Ppm, co2Ppm, advice.action === 'open', before);
}

export function airSignal(
  limitPpm: number,
  co2Ppm: number | undefined,
  isAiringAdvised: boolean,
  before: IndicatorSignal,
): Exclude<IndicatorSignal, 'dark'> {
  if (co2Ppm === undefined) return 'unknown';
  const isAbove = (ppm: number, wasAbove: boolean): boolean => co2Ppm > ppm - (wasAbove ? HYSTERESIS_PPM : 0);
  if (isAbove(limitPpm + POOR_ABOVE_LIMIT_PPM, before === 'poor')) return 'poor';
  const isStuffy = isAbove(limitPpm, before === 'stuffy' || before === 'poor');
  return isStuffy || isAiringAdvised ? 'stuffy' : 'fresh';
}

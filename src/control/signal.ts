import type { Signal } from '../actuators/indicator.ts';
import type { Conditions, Settings } from './conditions.ts';
import type { Memory } from './law.ts';

const POOR_ABOVE_LIMIT_PPM = 500;
/** A light that flickers between two colours is soon ignored. */
const HYSTERESIS_PPM = 50;

/** What the room's indicator shows. It is dark while people sleep, and while nobody is there to see it. */
export function signalFor(
  { comfort }: Settings,
  { co2Ppm, use, isQuiet }: Conditions,
  { needs, advice }: Memory,
  before: Signal,
): Signal {
  if (isQuiet || (use.minutesUntil > 0 && !needs.hasVisitors)) return 'dark';
  if (co2Ppm === undefined) return 'unknown';
  const isAbove = (limitPpm: number, wasAbove: boolean): boolean =>
    co2Ppm > limitPpm - (wasAbove ? HYSTERESIS_PPM : 0);
  if (isAbove(comfort.co2Ppm + POOR_ABOVE_LIMIT_PPM, before === 'poor')) return 'poor';
  const isStuffy = isAbove(comfort.co2Ppm, before === 'stuffy' || before === 'poor');
  return isStuffy || advice.action === 'open' ? 'stuffy' : 'fresh';
}

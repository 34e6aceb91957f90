import type { FanSettings } from '../conditions.ts';
import * as fitted from '../fitted.ts';

/** CO2 that is over a fan's target is brought down with this time constant. */
const RECOVERY_HOURS = 0.15;
/** A fan's noise is a last resort in quiet times. */
const QUIET_ALLOWANCE_PPM = 200;
/** A speed is kept until the need is this far from it, which hides a sensor's noise. */
const DEAD_BAND = 0.02;

/** The CO2 above outdoor air that a fan holds. */
export function fanTargetPpm(limitPpm: number, isQuiet: boolean): number {
  return limitPpm - fitted.FAN_MARGIN_PPM + (isQuiet ? QUIET_ALLOWANCE_PPM : 0);
}

/** The share of full speed that brings CO2 to its target, beside the air that comes anyway. Levels are above outdoor air. */
export function holdingSpeed(
  { airPerHour }: FanSettings,
  excessPpm: number,
  targetPpm: number,
  sourcePpmPerHour: number,
  otherPerHour: number,
): number {
  const hours = excessPpm > targetPpm ? RECOVERY_HOURS : fitted.FAN_APPROACH_HOURS;
  const neededPerHour = (sourcePpmPerHour + (excessPpm - targetPpm) / hours) / targetPpm - otherPerHour;
  return Math.min(1, Math.max(0, neededPerHour / airPerHour));
}

/** The speed that a fan can take for a need, given the speed that it has. */
export function steppedSpeed({ minSpeed, steps }: FanSettings, needed: number, present: number): number {
  if (needed <= (present > 0 ? 0 : minSpeed / 2)) return 0;
  if (needed < 1 && needed < present + DEAD_BAND && needed > present - DEAD_BAND - 1 / steps) return present;
  return Math.max(minSpeed, Math.ceil(needed * steps - 1e-9) / steps);
}

import { HOUR_MS } from '../time/clock.ts';
import type { Conditions } from './conditions.ts';

const UNMOVED_BY_HEAT_MS = 4 * HOUR_MS;

/** The temperature as it has stood, and how much heat there had been when it last changed. */
export interface Thermometer {
  readingC: number | undefined;
  heatedMs: number;
  isStuck: boolean;
}

/** A reading that hours of heat do not move at all would, if believed, keep the heat on for good. */
export function watchThermometer(
  { temperatureC, heatedMs }: Conditions,
  before: Thermometer | undefined,
): Thermometer {
  if (!before || temperatureC === undefined || temperatureC !== before.readingC)
    return { readingC: temperatureC, heatedMs, isStuck: false };
  return heatedMs - before.heatedMs >= UNMOVED_BY_HEAT_MS ? { ...before, isStuck: true } : before;
}

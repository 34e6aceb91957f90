import { HOUR_MS, MINUTE_MS } from '../../time/clock.ts';
import type { Conditions } from '../conditions.ts';
import { correct, INITIAL_JACOBIAN, type Prediction, type ThermalFit } from './thermal-filter.ts';
import { copyOf, equilibriumAt, type ThermalState } from './thermal-model.ts';

const UPDATE_EVERY_MS = 3 * MINUTE_MS;
/** A step this large between readings is believed at once. */
const LARGE_CHANGE_K = 1;
/** A larger step than this is a fault, before or after, so the walls are forgotten too. */
const MAX_PLAUSIBLE_CHANGE_K = 8;

/** The running estimate of a room's heat. */
export interface HeatTrack extends Prediction {
  updatedAtMs: number;
  readingC: number;
}

/** Takes in the temperature. Every few minutes it corrects the prediction, and learns from that if `mayLearn`. */
export function correctHeat(
  fit: ThermalFit,
  prediction: Prediction | undefined,
  before: HeatTrack | undefined,
  { temperatureC: readingC, temperatureAtMs: atMs }: Conditions,
  mayLearn: boolean,
): { fit: ThermalFit; track: HeatTrack | undefined } {
  if (readingC === undefined) return { fit, track: undefined };
  if (!prediction || !before || Math.abs(readingC - before.readingC) > MAX_PLAUSIBLE_CHANGE_K)
    return { fit, track: trackFrom(equilibriumAt(readingC), readingC, atMs) };

  const { heat, jacobian } = prediction;
  const { updatedAtMs } = before;
  const isDue = atMs - updatedAtMs >= UPDATE_EVERY_MS;
  if (!isDue && Math.abs(readingC - before.readingC) <= LARGE_CHANGE_K)
    return { fit, track: { heat, jacobian, updatedAtMs, readingC } };
  if (!isDue || !mayLearn) return { fit, track: trackFrom(copyOf(heat, readingC), readingC, atMs) };
  const posterior = correct(fit, prediction, readingC, (atMs - updatedAtMs) / HOUR_MS);
  return { fit: posterior.fit, track: trackFrom(posterior.heat, readingC, atMs) };
}

function trackFrom(heat: ThermalState, readingC: number, updatedAtMs: number): HeatTrack {
  return { heat, jacobian: INITIAL_JACOBIAN, updatedAtMs, readingC };
}

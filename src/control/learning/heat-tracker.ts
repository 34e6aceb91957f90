import { HOUR_MS, MINUTE_MS } from '../../time/clock.ts';
import type { Conditions } from '../conditions.ts';
import { correct, INITIAL_JACOBIAN, type Prediction, type ThermalFit } from './thermal-filter.ts';
import { copyOf, firstHeat, type ThermalState } from './thermal-model.ts';

const LESSON_MS = 3 * MINUTE_MS;
/** A large step between readings is believed at once. A wild one is a fault, before or after, and the walls are forgotten too. */
const LARGE_CHANGE_K = 1;
const WILD_CHANGE_K = 8;

/** The running view of a room's heat. */
export interface HeatTrack extends Prediction {
  lessonAtMs: number;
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
  if (!prediction || !before || Math.abs(readingC - before.readingC) > WILD_CHANGE_K)
    return { fit, track: trackFrom(firstHeat(readingC), readingC, atMs) };

  const { heat, jacobian } = prediction;
  const { lessonAtMs } = before;
  const isDue = atMs - lessonAtMs >= LESSON_MS;
  if (!isDue && Math.abs(readingC - before.readingC) <= LARGE_CHANGE_K)
    return { fit, track: { heat, jacobian, lessonAtMs, readingC } };
  if (!isDue || !mayLearn) return { fit, track: trackFrom(copyOf(heat, readingC), readingC, atMs) };
  const lesson = correct(fit, prediction, readingC, (atMs - lessonAtMs) / HOUR_MS);
  return { fit: lesson.fit, track: trackFrom(lesson.heat, readingC, atMs) };
}

function trackFrom(heat: ThermalState, readingC: number, lessonAtMs: number): HeatTrack {
  return { heat, jacobian: INITIAL_JACOBIAN, lessonAtMs, readingC };
}

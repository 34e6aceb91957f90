import { HOUR_MS } from '../../time/clock.ts';
import { type Conditions, fanPerHour, type RoomSettings, unwarmedFanPerHour } from '../conditions.ts';
import {
  type AirTrack,
  type AirTracking,
  copyOfTrack,
  correctAir,
  initialAirTrack,
  predictAir,
} from './air-tracker.ts';
import { DEFAULT_OUTDOOR_C } from './airflow.ts';
import { correctHeat, type HeatTrack } from './heat-tracker.ts';
import type { Knowledge } from './knowledge.ts';
import { type Prediction, predict } from './thermal-filter.ts';

const MAX_STEP_HOURS = 3 / 60;
/** After a longer stall, what the outputs did meanwhile is unknown, and the estimate starts afresh. */
const MAX_GAP_HOURS = 2;

/** What the room has learned, and its estimate of the present. A track is absent while its reading is. */
export interface Observation {
  knowledge: Knowledge;
  air: AirTrack | undefined;
  warmth: HeatTrack | undefined;
  atMs: number | undefined;
  /** The time since the decision before. */
  gapMinutes: number;
  heatedMs: number;
  /** The share of that gap for which the heating was on. */
  heatShare: number;
}

/** What the outputs have been doing since the last decision, and whether that can be trusted to teach. */
export interface ActiveOutputs {
  opening: number;
  fan: number;
  teachesAir: boolean;
  teachesWarmth: boolean;
}

export function firstObservation(knowledge: Knowledge): Observation {
  return {
    knowledge,
    air: undefined,
    warmth: undefined,
    atMs: undefined,
    gapMinutes: 0,
    heatedMs: 0,
    heatShare: 0,
  };
}

export function observe(
  settings: RoomSettings,
  conditions: Conditions,
  outputs: ActiveOutputs,
  last: Observation,
): Observation {
  const { nowMs, co2Ppm, heatedMs } = conditions;
  const gapHours = (nowMs - (last.atMs ?? nowMs)) / HOUR_MS;
  const before = gapHours > MAX_GAP_HOURS ? { ...last, air: undefined, warmth: undefined } : last;
  const { airflow, habits, fit, heatDemand } = before.knowledge;
  const ventilation = { opening: outputs.opening, fanPerHour: fanPerHour(settings, outputs.fan) };
  let air: AirTracking | undefined;
  if (co2Ppm !== undefined)
    air = {
      track: before.air ? copyOfTrack(before.air) : initialAirTrack(co2Ppm, conditions, before.knowledge),
      airflow,
      habits,
    };
  let prediction: Prediction | undefined = before.warmth;

  const heatShare = gapHours > 0 ? (heatedMs - before.heatedMs) / HOUR_MS / gapHours : 0;
  const steps = before.air || before.warmth ? Math.ceil(gapHours / MAX_STEP_HOURS) : 0;
  for (let step = 0; step < steps; step += 1) {
    if (air && before.air) predictAir(air, conditions, ventilation, gapHours / steps);
    if (!prediction) continue;
    const inputs = {
      heat: heatShare,
      outdoorC: conditions.outdoor.temperature ?? DEFAULT_OUTDOOR_C,
      airPerHour: (air?.track.lagged.perHour ?? 0) + unwarmedFanPerHour(settings, outputs.fan),
      sourcePpmPerHour: air?.track.source.ppmPerHour ?? 0,
    };
    prediction = predict(fit.warmth, prediction, inputs, gapHours / steps);
  }

  if (air && co2Ppm !== undefined) correctAir(air, co2Ppm, conditions, ventilation, outputs.teachesAir);
  // With no CO2 reading, what an open window lets in is a guess.
  const mayLearn = outputs.teachesWarmth && (air !== undefined || outputs.opening === 0);
  const warmth = correctHeat(fit, prediction, before.warmth, conditions, mayLearn);
  const knowledge = {
    airflow: air?.airflow ?? airflow,
    habits: air?.habits ?? habits,
    fit: warmth.fit,
    heatDemand,
  };
  return {
    knowledge,
    air: air?.track,
    warmth: warmth.track,
    atMs: nowMs,
    gapMinutes: gapHours * 60,
    heatedMs,
    heatShare,
  };
}

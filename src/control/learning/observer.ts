import { HOUR_MS } from '../../time/clock.ts';
import { type Conditions, type RoomSettings, recoveryOf } from '../conditions.ts';
import { type Facades, followFacades, UNKNOWN_FACADES } from '../facades.ts';
import { followWeather, NO_RECENT_WEATHER, Outlook, type RecentWeather } from '../outlook.ts';
import {
  type AirTrack,
  type AirTracking,
  copyOfTrack,
  correctAir,
  initialAirTrack,
  predictAir,
} from './air-tracker.ts';
import { type Airflow, weatherDrive, windPressure } from './airflow.ts';
import { correctHeat, type HeatTrack } from './heat-tracker.ts';
import type { Knowledge } from './knowledge.ts';
import type { Ventilation } from './lagged-airflow.ts';
import { type Prediction, predict } from './thermal-filter.ts';

const MAX_STEP_HOURS = 3 / 60;
/** After a longer stall, what the outputs did meanwhile is unknown, and the estimate starts afresh. */
const MAX_GAP_HOURS = 2;

/** What the room has learned, and its estimate of the present. A track is absent while its reading is. */
export interface Observation {
  knowledge: Knowledge;
  air: AirTrack | undefined;
  warmth: HeatTrack | undefined;
  facades: Facades;
  weather: RecentWeather;
  /** How hard the weather pushes air through the windows at this moment: see `weatherDrive`. */
  drive: number;
  shade: number;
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
  shade: number;
  /** The sheltered windows alone do not give people their air. */
  needsEveryPane: boolean;
  teachesAir: boolean;
  teachesWarmth: boolean;
}

export function firstObservation(knowledge: Knowledge): Observation {
  return {
    knowledge,
    air: undefined,
    warmth: undefined,
    facades: UNKNOWN_FACADES,
    weather: NO_RECENT_WEATHER,
    drive: 1,
    shade: 0,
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
  const facades = followFacades(settings, conditions, gapHours, outputs.needsEveryPane, before.facades);
  const weather = followWeather(conditions, gapHours, before.weather);
  const outlook = new Outlook(settings, conditions, weather);
  const ventilation = ventilationOf(settings, conditions, outputs, facades, airflow);
  let air: AirTracking | undefined;
  if (co2Ppm !== undefined)
    air = {
      track: before.air
        ? copyOfTrack(before.air)
        : initialAirTrack(co2Ppm, conditions, ventilation.drive, before.knowledge),
      airflow,
      habits,
    };
  let prediction: Prediction | undefined = before.warmth;

  const heatShare = gapHours > 0 ? (heatedMs - before.heatedMs) / HOUR_MS / gapHours : 0;
  const steps = before.air || before.warmth ? Math.ceil(gapHours / MAX_STEP_HOURS) : 0;
  for (let step = 0; step < steps; step += 1) {
    if (air && before.air) predictAir(air, ventilation, gapHours / steps);
    if (!prediction) continue;
    const inputs = {
      heat: heatShare,
      outdoorC: conditions.outdoor.temperature ?? outlook.outdoorC(0),
      airPerHour:
        (air?.track.lagged.perHour ?? 0) +
        ventilation.ratedFanPerHour * airflow.fanShare.mean * (1 - recoveryOf(settings, conditions)),
      sourcePpmPerHour: air?.track.source.ppmPerHour ?? 0,
      sunKwPerM2: outlook.sunOnGlass(0, outputs.shade) / 1000,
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
    facades,
    weather,
    drive: ventilation.drive,
    shade: outputs.shade,
    atMs: nowMs,
    gapMinutes: gapHours * 60,
    heatedMs,
    heatShare,
  };
}

function ventilationOf(
  { fan }: RoomSettings,
  { temperatureC, outdoor }: Conditions,
  outputs: ActiveOutputs,
  { windward, areaShare }: Facades,
  { windEffect }: Airflow,
): Ventilation {
  const gain = windward * windEffect.mean;
  const drive = weatherDrive(temperatureC, outdoor.temperature, outdoor.wind, gain);
  return {
    opening: outputs.opening,
    ratedFanPerHour: outputs.fan * (fan?.airPerHour ?? 0),
    drive: drive * areaShare,
    windwardShare: windward && (windward * windPressure(outdoor.wind ?? 0, gain)) / (2 * drive * drive),
  };
}

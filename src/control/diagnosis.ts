import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import {
  type AiringOutputs,
  type Conditions,
  fanPerHour,
  possiblyTrue,
  type RoomSettings,
} from './conditions.ts';
import { OUTDOOR_PPM, windowPerHour } from './learning/airflow.ts';
import type { Knowledge } from './learning/knowledge.ts';
import type { Observation } from './learning/observer.ts';

/** A window held to less by a restrictor may well be working, and gets the verdict instead. */
const STUCK_FROM_OPENING = 0.5;
const STUCK_OVER_LIMIT_PPM = 400;
const STUCK_AFTER_MS = 45 * MINUTE_MS;
const CLEAR_FALL_PPM = 150;

const COLD_AFTER_MS = 2 * HOUR_MS;
const CLEAR_RISE_K = 0.3;

/** The verdict needs this long at full output and still over the limit. The count fades by a day's worth. */
const SHORT_AFTER_HOURS = 2;
const SHORT_CLEARS_HOURS = 0.5;
const SHORT_FADE_MS = 2 * DAY_MS;
const SHORT_OVER_LIMIT_PPM = 50;

/** A reading has moved once it leaves this band. */
const MOVED_PPM = 60;
const MOVED_K = 0.3;

/** What the room knew when a reading last moved. A sensor that sticks teaches nonsense until it is found out. */
interface Checkpoint {
  reading: number;
  knowledge: Knowledge;
}

/** A stretch of time in which an output should be having an effect, with what the room knew before it. */
interface Trial {
  sinceMs: number;
  /** The reading to beat. */
  from: number;
  knowledge: Knowledge;
  hasFailed: boolean;
}

export interface Diagnosis {
  window: Trial | undefined;
  heating: Trial | undefined;
  /** What the room knew when its window was last shut, before a stuck one could mislead it. */
  knownWhenShut: Knowledge;
  wasOpen: boolean;
  co2Checkpoint: Checkpoint | undefined;
  temperatureCheckpoint: Checkpoint | undefined;
  shortHours: number;
  lackingM3PerHour: number;
  /** The airflow lacking, once the verdict stands. It is revised only by a large step, to keep the alarm still. */
  verdictM3PerHour: number | undefined;
}

export function firstDiagnosis(knowledge: Knowledge): Diagnosis {
  return {
    window: undefined,
    heating: undefined,
    knownWhenShut: knowledge,
    wasOpen: false,
    co2Checkpoint: undefined,
    temperatureCheckpoint: undefined,
    shortHours: 0,
    lackingM3PerHour: 0,
    verdictM3PerHour: undefined,
  };
}

/** Checks what was commanded against what the air did. Each finding is slow to come, and clears by itself. */
export function diagnose(
  settings: RoomSettings,
  conditions: Conditions,
  observation: Observation,
  outputs: AiringOutputs,
  before: Diagnosis,
): Diagnosis {
  const { knowledge, air, gapMinutes } = observation;
  const { co2Ppm } = conditions;
  const widest = settings.window?.isManual === false ? settings.window.maxOpening : 0;
  const isAtFullOutput =
    outputs.opening >= 0.85 * widest &&
    outputs.fan === Number(settings.fan !== undefined) &&
    outputs.opening + outputs.fan > 0;
  const window = tryWindow(settings, conditions, outputs.opening >= STUCK_FROM_OPENING, before);

  const hours = Math.min(gapMinutes / 60, 0.5);
  let { shortHours, lackingM3PerHour } = before;
  shortHours *= 1 - (hours * HOUR_MS) / SHORT_FADE_MS;
  if (
    air &&
    isAtFullOutput &&
    !window?.hasFailed &&
    (co2Ppm ?? 0) > settings.comfort.co2Ppm + SHORT_OVER_LIMIT_PPM
  ) {
    const hasPerHour =
      knowledge.airflow.leakPerHour +
      windowPerHour(knowledge.airflow, outputs.opening, air.drive) +
      fanPerHour(settings, outputs.fan);
    const lacking =
      (air.source.ppmPerHour / (settings.comfort.co2Ppm - OUTDOOR_PPM) - hasPerHour) * settings.volumeM3;
    if (lacking > 0 && hours > 0) {
      shortHours = Math.min(shortHours + hours, 2 * SHORT_AFTER_HOURS);
      lackingM3PerHour += ((lacking - lackingM3PerHour) * hours) / shortHours;
    }
  }
  return {
    window,
    heating: tryHeating(
      settings,
      conditions,
      outputs,
      before.wasOpen && outputs.opening === 0,
      knowledge,
      before.heating,
    ),
    knownWhenShut: outputs.opening === 0 && !window ? knowledge : before.knownWhenShut,
    wasOpen: outputs.opening > 0,
    co2Checkpoint: checkpoint(co2Ppm, MOVED_PPM, knowledge, before.co2Checkpoint),
    temperatureCheckpoint: checkpoint(
      conditions.temperatureC,
      MOVED_K,
      knowledge,
      before.temperatureCheckpoint,
    ),
    shortHours,
    lackingM3PerHour,
    verdictM3PerHour: verdict(shortHours, lackingM3PerHour, before.verdictM3PerHour),
  };
}

function checkpoint(
  reading: number | undefined,
  band: number,
  knowledge: Knowledge,
  before: Checkpoint | undefined,
): Checkpoint | undefined {
  if (reading === undefined) return undefined;
  return before && Math.abs(reading - before.reading) <= band ? before : { reading, knowledge };
}

function verdict(
  shortHours: number,
  lackingM3PerHour: number,
  before: number | undefined,
): number | undefined {
  if (shortHours <= (before === undefined ? SHORT_AFTER_HOURS : SHORT_CLEARS_HOURS)) return undefined;
  if (before !== undefined && Math.abs(lackingM3PerHour - before) < 10 + before / 3) return before;
  return 10 * Math.ceil(lackingM3PerHour / 10);
}

function tryWindow(
  { comfort }: RoomSettings,
  { co2Ppm, nowMs }: Conditions,
  isWide: boolean,
  { window: trial, knownWhenShut }: Diagnosis,
): Trial | undefined {
  if (co2Ppm === undefined) return undefined;
  if (trial?.hasFailed) return co2Ppm < comfort.co2Ppm ? undefined : trial;
  if (!isWide || co2Ppm < comfort.co2Ppm + STUCK_OVER_LIMIT_PPM) return undefined;
  if (!trial || co2Ppm < trial.from - CLEAR_FALL_PPM)
    return { sinceMs: nowMs, from: co2Ppm, knowledge: knownWhenShut, hasFailed: false };
  return continued(trial, Math.max(trial.from, co2Ppm), nowMs - trial.sinceMs >= STUCK_AFTER_MS);
}

function tryHeating(
  { comfort }: RoomSettings,
  conditions: Conditions,
  outputs: AiringOutputs,
  hasJustShut: boolean,
  knowledge: Knowledge,
  trial: Trial | undefined,
): Trial | undefined {
  const { temperatureC, nowMs, isHeating, use } = conditions;
  // A verdict that rested on a thermometer which is no longer believed falls with it. Mere doubt only pauses the trial.
  if (possiblyTrue(temperatureC, conditions.doubtedTemperature) === undefined) return undefined;
  if (temperatureC === undefined) return trial;
  if (trial?.hasFailed) {
    // People warm a room too, so while they may be there only reaching the limit counts.
    const isWarm = temperatureC >= comfort.heatToC;
    if (isWarm || (isHeating && use.minutesUntil > 0 && temperatureC > trial.from + 3 * CLEAR_RISE_K))
      return undefined;
    return continued(trial, isHeating ? Math.min(trial.from, temperatureC) : temperatureC, true);
  }
  if (!isHeating) return undefined;
  // A window that has only just shut leaves the room cold, so its heating gets a fresh trial.
  if (!trial || temperatureC > trial.from + CLEAR_RISE_K || hasJustShut)
    return { sinceMs: nowMs, from: temperatureC, knowledge, hasFailed: false };
  // A radiator that only just holds its own, or loses a little to an open window, is small and not broken.
  const lowestC =
    (use.minutesUntil === 0 ? comfort.heatToC : comfort.setbackC) - (outputs.opening > 0 ? 3 : 1);
  const hasFailed = nowMs - trial.sinceMs >= COLD_AFTER_MS && temperatureC < lowestC;
  return continued(trial, Math.min(trial.from, temperatureC), hasFailed);
}

function continued({ sinceMs, knowledge }: Trial, from: number, hasFailed: boolean): Trial {
  return { sinceMs, from, knowledge, hasFailed };
}

/** Takes back what a failing output taught before it was found out, and what a sensor taught just before it was lost. */
export function unlearn(knowledge: Knowledge, now: Diagnosis, before: Diagnosis): Knowledge {
  const { window, heating } = now;
  const beforeWindow = window?.hasFailed ? window.knowledge : undefined;
  const ofAir = beforeWindow ?? (now.co2Checkpoint ? undefined : before.co2Checkpoint?.knowledge);
  const ofWarmth =
    (heating?.hasFailed ? heating.knowledge : beforeWindow) ??
    (now.temperatureCheckpoint ? undefined : before.temperatureCheckpoint?.knowledge);
  if (!ofAir && !ofWarmth) return knowledge;
  const { airflow, habits } = ofAir ?? knowledge;
  const { fit, heatDemand } = ofWarmth ?? knowledge;
  return { airflow, habits, fit, heatDemand };
}

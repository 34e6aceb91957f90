import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import type { Conditions } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import { type Airflow, type Balance, learnAirflow, learnFactors, learnLeak, OUTDOOR_PPM } from './airflow.ts';
import { type Habits, learnHabit, slotOf } from './habits.ts';
import { type LaggedAirflow, lagAirflow, NO_AIRFLOW, type Ventilation } from './lagged-airflow.ts';
import {
  type Co2Reading,
  initialMassBalance,
  integrateAirflow,
  isAiring,
  type MassBalance,
  updateMassBalance,
} from './mass-balance.ts';
import { correctSource, initialSource, predictSource, type SourceEstimate } from './source-filter.ts';
import { approach } from './thermal-model.ts';

const UPDATE_EVERY_MS = fitted.AIRFLOW_UPDATE_MINUTES * MINUTE_MS;
const MIN_SLOPE_MS = 10 * SECOND_MS;
/** With less, the outdoor level and the sensor's offset would swamp what the airflow does. */
const MIN_INFORMATIVE_PPM = 180;
const OCCUPIED_PPM = 800;

/** The running estimate of a room's CO2. It is rebuilt within minutes, so it is not saved. */
export interface AirTrack {
  source: SourceEstimate;
  drive: number;
  lagged: LaggedAirflow;
  /** The mean size of the Kalman filter's innovations while nothing is happening. */
  meanInnovationPpm: number;
  reading: Co2Reading;
  massBalance: MassBalance;
  /** The last update of the airflow, whose balance the next is compared with. */
  lastUpdate: { balance: Balance | undefined; atMs: number };
  slot: number;
}

/** One decision's own copy, which `predictAir` and `correctAir` change in place. */
export interface AirTracking {
  track: AirTrack;
  airflow: Airflow;
  habits: Habits;
}

export function initialAirTrack(
  ppm: number,
  conditions: Conditions,
  drive: number,
  { airflow, habits }: Omit<AirTracking, 'track'>,
): AirTrack {
  const reading = { ppm, atMs: conditions.co2AtMs };
  // Raised CO2 in a room that is in use is taken for people, until the slope says otherwise.
  const isOccupied = conditions.use.minutesUntil === 0 && ppm > OCCUPIED_PPM;
  const ppmPerHour = isOccupied
    ? habits.usualPpmPerHour
    : airflow.leakPerHour * Math.max(0, ppm - OUTDOOR_PPM);
  return {
    source: initialSource(ppm, ppmPerHour, habits.usualPpmPerHour),
    drive,
    lagged: NO_AIRFLOW,
    meanInnovationPpm: 12,
    reading,
    massBalance: initialMassBalance(reading),
    lastUpdate: { balance: undefined, atMs: conditions.nowMs },
    slot: -1,
  };
}

export function copyOfTrack({
  source,
  drive,
  lagged,
  meanInnovationPpm,
  reading,
  massBalance,
  lastUpdate,
  slot,
}: AirTrack): AirTrack {
  return { source, drive, lagged, meanInnovationPpm, reading, massBalance, lastUpdate, slot };
}

/** The prediction step: it carries the estimate forward by the model. */
export function predictAir(
  { track, airflow, habits }: AirTracking,
  ventilation: Ventilation,
  hours: number,
): void {
  const { source, lagged: before } = track;
  const { drive, windwardShare } = ventilation;
  const lagged = lagAirflow(before, airflow, ventilation, hours);
  const fanPerHour = (airflow.fanShare.mean * (before.ratedFanPerHour + lagged.ratedFanPerHour)) / 2;
  const airPerHour = airflow.leakPerHour + fanPerHour + (before.perHour + lagged.perHour) / 2;
  const stdDevPpmPerHour = lagged.stdDevPerHour * (source.co2Ppm - OUTDOOR_PPM);
  track.source = predictSource(source, hours, airPerHour, habits.usualPpmPerHour, stdDevPpmPerHour);
  track.drive += (drive - track.drive) * approach(hours, fitted.DRIVE_SMOOTHING_HOURS);
  track.lagged = lagged;
  if (lagged !== NO_AIRFLOW)
    track.massBalance = integrateAirflow(track.massBalance, before, lagged, windwardShare, hours);
}

/** The correction step: it takes in a new reading, and learns from it if `mayLearn`. */
export function correctAir(
  tracking: AirTracking,
  ppm: number,
  { nowMs, co2AtMs, use, minuteOfDay }: Conditions,
  { opening, ratedFanPerHour }: Ventilation,
  mayLearn: boolean,
): void {
  const { track, airflow, habits } = tracking;
  const isInUse = use.minutesUntil === 0;
  if (co2AtMs !== track.reading.atMs || ppm !== track.reading.ppm) {
    if (!isInUse && opening === 0)
      track.meanInnovationPpm +=
        0.01 * (Math.min(60, Math.abs(ppm - track.source.co2Ppm)) - track.meanInnovationPpm);
    const sinceHours = Math.max(0, co2AtMs - track.reading.atMs) / HOUR_MS;
    const noisePpm = 3 + fitted.NOISE_PER_INNOVATION * track.meanInnovationPpm;
    track.source = correctSource(track.source, ppm, sinceHours, habits.usualPpmPerHour, noisePpm);
    track.reading = { ppm, atMs: co2AtMs };
    if (co2AtMs - track.massBalance.updatedAt.atMs >= MIN_SLOPE_MS) {
      track.massBalance = updateMassBalance(track.massBalance, track.reading, airflow);
      if (nowMs - track.lastUpdate.atMs >= UPDATE_EVERY_MS) {
        if (mayLearn) tracking.airflow = updatedAirflow(tracking, !isInUse && ratedFanPerHour === 0);
        track.lastUpdate = { balance: mayLearn ? track.massBalance.balance : undefined, atMs: nowMs };
      }
    }
  }
  const slot = slotOf(minuteOfDay - fitted.HABIT_LAG_MINUTES);
  if (mayLearn && isInUse && slot !== track.slot && track.slot >= 0)
    tracking.habits = learnHabit(habits, slot, track.source.ppmPerHour);
  track.slot = slot;
}

/** An open window teaches its own airflow, and a shut one teaches the leaks of a room that is left alone. */
function updatedAirflow({ track, airflow, habits }: AirTracking, isLeftAlone: boolean): Airflow {
  const { balance, excessPpm } = track.massBalance;
  const { balance: before } = track.lastUpdate;
  if (!before || excessPpm < MIN_INFORMATIVE_PPM) return airflow;
  const refined = learnFactors(airflow, before, balance, habits.usualPpmPerHour);
  if (isAiring(before) || isAiring(balance))
    return learnAirflow(refined, before, balance, habits.usualPpmPerHour);
  const fallPpmPerHour = airflow.leakPerHour * excessPpm - balance.gainPpmPerHour;
  return isLeftAlone ? learnLeak(airflow, fallPpmPerHour, excessPpm) : refined;
}

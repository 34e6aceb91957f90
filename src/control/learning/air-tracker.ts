import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import type { Conditions } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import { type Co2Reading, enterAiring, firstLedger, isAiring, type Ledger, settle } from './air-ledger.ts';
import { type Airflow, type Balance, learnAirflow, learnLeak, OUTDOOR_PPM, weatherDrive } from './airflow.ts';
import { type FeltAirflow, feelAirflow, NO_AIRFLOW } from './felt-airflow.ts';
import { type Habits, learnHabit, slotOf } from './habits.ts';
import { advanceSource, correctSource, firstSource, type Source } from './source.ts';
import { approach } from './thermal-model.ts';

const LESSON_MS = fitted.AIRFLOW_UPDATE_MINUTES * MINUTE_MS;
const MIN_SLOPE_MS = 10 * SECOND_MS;
/** With less, the outdoor level and the sensor's offset would swamp what the airflow does. */
const MIN_TELLING_PPM = 180;
const OCCUPIED_PPM = 800;

/** What has been moving the air since the last decision. */
export interface Ventilation {
  opening: number;
  fanPerHour: number;
}

/** The running view of a room's CO2. It is rebuilt within minutes, so it is not saved. */
export interface AirTrack {
  source: Source;
  drive: number;
  felt: FeltAirflow;
  /** The usual size of the filter's surprises while nothing is happening. */
  surprisePpm: number;
  reading: Co2Reading;
  ledger: Ledger;
  lesson: { balance: Balance | undefined; atMs: number };
  slot: number;
}

/** One decision's own copy, which `advanceAir` and `correctAir` change in place. */
export interface AirTracking {
  track: AirTrack;
  airflow: Airflow;
  habits: Habits;
}

export function firstAirTrack(
  ppm: number,
  conditions: Conditions,
  { airflow, habits }: Omit<AirTracking, 'track'>,
): AirTrack {
  const reading = { ppm, atMs: conditions.co2AtMs };
  // Raised CO2 in a room that is in use is taken for people, until the slope says otherwise.
  const isOccupied = conditions.use.minutesUntil === 0 && ppm > OCCUPIED_PPM;
  const ppmPerHour = isOccupied
    ? habits.usualPpmPerHour
    : airflow.leakPerHour * Math.max(0, ppm - OUTDOOR_PPM);
  return {
    source: firstSource(ppm, ppmPerHour, habits.usualPpmPerHour),
    drive: driveIn(conditions),
    felt: NO_AIRFLOW,
    surprisePpm: 12,
    reading,
    ledger: firstLedger(reading),
    lesson: { balance: undefined, atMs: conditions.nowMs },
    slot: -1,
  };
}

export function copyOfTrack({
  source,
  drive,
  felt,
  surprisePpm,
  reading,
  ledger,
  lesson,
  slot,
}: AirTrack): AirTrack {
  return { source, drive, felt, surprisePpm, reading, ledger, lesson, slot };
}

function driveIn({ temperatureC, outdoor }: Conditions): number {
  return weatherDrive(temperatureC, outdoor.temperature, outdoor.wind);
}

/** Carries the view forward by the model. */
export function advanceAir(
  { track, airflow, habits }: AirTracking,
  conditions: Conditions,
  { opening, fanPerHour }: Ventilation,
  hours: number,
): void {
  const { source, felt: before } = track;
  const drive = driveIn(conditions);
  const felt = feelAirflow(before, airflow, opening, drive, hours);
  const airPerHour = airflow.leakPerHour + fanPerHour + (before.perHour + felt.perHour) / 2;
  const stdDevPpmPerHour = felt.stdDevPerHour * (source.co2Ppm - OUTDOOR_PPM);
  track.source = advanceSource(source, hours, airPerHour, habits.usualPpmPerHour, stdDevPpmPerHour);
  track.drive += (drive - track.drive) * approach(hours, fitted.DRIVE_SMOOTHING_HOURS);
  track.felt = felt;
  if (felt !== NO_AIRFLOW) track.ledger = enterAiring(track.ledger, before, felt, hours);
}

/** Takes in a new reading, and learns from it if `mayLearn`. */
export function correctAir(
  tracking: AirTracking,
  ppm: number,
  { nowMs, co2AtMs, use, minuteOfDay }: Conditions,
  { opening, fanPerHour }: Ventilation,
  mayLearn: boolean,
): void {
  const { track, airflow, habits } = tracking;
  const isInUse = use.minutesUntil === 0;
  if (co2AtMs !== track.reading.atMs || ppm !== track.reading.ppm) {
    if (!isInUse && opening === 0)
      track.surprisePpm += 0.01 * (Math.min(60, Math.abs(ppm - track.source.co2Ppm)) - track.surprisePpm);
    const sinceHours = Math.max(0, co2AtMs - track.reading.atMs) / HOUR_MS;
    const noisePpm = 3 + fitted.NOISE_PER_INNOVATION * track.surprisePpm;
    track.source = correctSource(track.source, ppm, sinceHours, habits.usualPpmPerHour, noisePpm);
    track.reading = { ppm, atMs: co2AtMs };
    if (co2AtMs - track.ledger.settledAt.atMs >= MIN_SLOPE_MS) {
      track.ledger = settle(track.ledger, track.reading, airflow.leakPerHour + fanPerHour);
      if (nowMs - track.lesson.atMs >= LESSON_MS) {
        if (mayLearn) tracking.airflow = lessonFrom(tracking, !isInUse && fanPerHour === 0);
        track.lesson = { balance: mayLearn ? track.ledger.balance : undefined, atMs: nowMs };
      }
    }
  }
  const slot = slotOf(minuteOfDay - fitted.HABIT_LAG_MINUTES);
  if (mayLearn && isInUse && slot !== track.slot && track.slot >= 0)
    tracking.habits = learnHabit(habits, slot, track.source.ppmPerHour);
  track.slot = slot;
}

/** An open window teaches its own airflow, and a shut one teaches the leaks of a room that is left alone. */
function lessonFrom({ track, airflow, habits }: AirTracking, isLeftAlone: boolean): Airflow {
  const { balance, excessPpm } = track.ledger;
  const { balance: before } = track.lesson;
  if (!before || excessPpm < MIN_TELLING_PPM) return airflow;
  if (isAiring(before) || isAiring(balance))
    return learnAirflow(airflow, before, balance, habits.usualPpmPerHour);
  const fallPpmPerHour = airflow.leakPerHour * excessPpm - balance.gainPpmPerHour;
  return isLeftAlone ? learnLeak(airflow, fallPpmPerHour, excessPpm) : airflow;
}

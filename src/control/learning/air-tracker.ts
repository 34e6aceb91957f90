import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import type { Conditions } from '../conditions.ts';
import {
  type Airflow,
  type Balance,
  EXPONENTS,
  learnAirflow,
  learnLeak,
  OUTDOOR_PPM,
  weatherDrive,
} from './airflow.ts';
import { type Habits, learnHabit, slotOf } from './habits.ts';
import { advanceSource, correctSource, firstSource, type Source } from './source.ts';
import { approach } from './warmth.ts';

/** A CO2 sensor feels a change of airflow about this late. */
const SENSOR_LAG_HOURS = 0.04;
/** Plans go by the wind of about the last quarter hour, and not by a gust. */
const WEATHER_HOURS = 0.23;
/** The share of a move's effect that may be misjudged. */
const MOVE_DOUBT = 0.2;
const NOISE_PER_SURPRISE = 1.3;
const SMOOTHING_HOURS = 0.054;
const LESSON_MS = 7.4 * MINUTE_MS;
const SHORTEST_SLOPE_MS = 10 * SECOND_MS;
/** The estimate of the source trails the room, so it is credited to an earlier time of day. */
const HABIT_LAG_MINUTES = 6.8;
/** With less, the outdoor level and the sensor's offset would swamp what the airflow does. */
const LEAST_TELLING_PPM = 180;
const OCCUPIED_PPM = 800;

const NONE = EXPONENTS.map(() => 0);

/** What has been moving the air since the last decision. */
export interface Ventilation {
  opening: number;
  fanPerHour: number;
}

/** The running view of a room's CO2. It is rebuilt within minutes, so it is not saved. */
export interface AirTrack {
  source: Source;
  drive: number;
  opening: number;
  /** The window's air changes per hour as the sensor feels them by now. */
  feltPerHour: number;
  /** The same for a window of one air change per hour, by exponent; and its sum since the last slope. */
  feltShares: readonly number[];
  shareHours: readonly number[];
  /** The usual size of the filter's surprises while nothing is happening. */
  surprisePpm: number;
  reading: { ppm: number; atMs: number };
  slopeFrom: { ppm: number; atMs: number };
  balance: Balance;
  lesson: { balance: Balance | undefined; atMs: number };
  slot: number;
}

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
    drive: weatherDrive(conditions.temperatureC, conditions.outdoor.temperature, conditions.outdoor.wind),
    opening: 0,
    feltPerHour: 0,
    feltShares: NONE,
    shareHours: NONE,
    surprisePpm: 12,
    reading,
    slopeFrom: reading,
    balance: { gainPpmPerHour: 0, carriedPpmPerHour: NONE },
    lesson: { balance: undefined, atMs: conditions.nowMs },
    slot: -1,
  };
}

/** Carries the view forward by the model. `track` is the caller's own copy. */
export function advanceAir(
  { track, airflow, habits }: AirTracking,
  conditions: Conditions,
  { opening, fanPerHour }: Ventilation,
  hours: number,
): void {
  const drive = weatherDrive(
    conditions.temperatureC,
    conditions.outdoor.temperature,
    conditions.outdoor.wind,
  );
  track.drive += (drive - track.drive) * approach(hours, WEATHER_HOURS);

  const feltBefore = track.feltPerHour;
  let doubtPpmPerHour = 0;
  if (opening > 0 || feltBefore > 0.001) {
    const lag = approach(hours, SENSOR_LAG_HOURS);
    const logOpening = Math.log(opening);
    const gapPerHour = airflow.openPerHour * Math.exp(logOpening * airflow.exponent) * drive - feltBefore;
    if (opening !== track.opening)
      doubtPpmPerHour = MOVE_DOUBT * gapPerHour * (track.source.co2Ppm - OUTDOOR_PPM);
    const before = track.feltShares;
    const after = before.map(
      (share, row) => share + (Math.exp(logOpening * (EXPONENTS[row] as number)) * drive - share) * lag,
    );
    track.shareHours = track.shareHours.map(
      (sum, row) => sum + (((before[row] as number) + (after[row] as number)) / 2) * hours,
    );
    track.feltShares = after;
    track.feltPerHour += gapPerHour * lag;
  } else {
    track.feltShares = NONE;
    track.feltPerHour = 0;
  }
  track.opening = opening;
  const airPerHour = airflow.leakPerHour + fanPerHour + (feltBefore + track.feltPerHour) / 2;
  track.source = advanceSource(track.source, hours, airPerHour, habits.usualPpmPerHour, doubtPpmPerHour);
}

/** Takes in a new reading, and learns from it if `mayLearn`. `tracking` is the caller's own copy. */
export function correctAir(
  tracking: AirTracking,
  ppm: number,
  conditions: Conditions,
  ventilation: Ventilation,
  mayLearn: boolean,
): void {
  const { track, habits } = tracking;
  const { co2AtMs, use, minuteOfDay } = conditions;
  if (co2AtMs !== track.reading.atMs || ppm !== track.reading.ppm) {
    if (use.minutesUntil > 0 && ventilation.opening === 0) {
      track.surprisePpm += 0.01 * (Math.min(60, Math.abs(ppm - track.source.co2Ppm)) - track.surprisePpm);
    }
    const sinceHours = Math.max(0, co2AtMs - track.reading.atMs) / HOUR_MS;
    track.source = correctSource(
      track.source,
      ppm,
      sinceHours,
      habits.usualPpmPerHour,
      3 + NOISE_PER_SURPRISE * track.surprisePpm,
    );
    track.reading = { ppm, atMs: co2AtMs };
    if (co2AtMs - track.slopeFrom.atMs >= SHORTEST_SLOPE_MS)
      takeSlope(tracking, conditions, ventilation, mayLearn);
  }
  const slot = slotOf(minuteOfDay - HABIT_LAG_MINUTES);
  if (mayLearn && use.minutesUntil === 0 && slot !== track.slot && track.slot >= 0) {
    tracking.habits = learnHabit(habits, slot, track.source.ppmPerHour);
  }
  track.slot = slot;
}

function takeSlope(
  tracking: AirTracking,
  { nowMs, use }: Conditions,
  { fanPerHour }: Ventilation,
  mayLearn: boolean,
): void {
  const { track, airflow, habits } = tracking;
  const { reading, slopeFrom, balance, shareHours, lesson } = track;
  const hours = (reading.atMs - slopeFrom.atMs) / HOUR_MS;
  const excessPpm = (reading.ppm + slopeFrom.ppm) / 2 - OUTDOOR_PPM;
  const gain = (reading.ppm - slopeFrom.ppm) / hours + (airflow.leakPerHour + fanPerHour) * excessPpm;
  const share = approach(hours, SMOOTHING_HOURS);
  const isShut = shareHours === NONE && !isAiring(balance);
  track.balance = {
    gainPpmPerHour: balance.gainPpmPerHour + share * (gain - balance.gainPpmPerHour),
    carriedPpmPerHour: isShut
      ? NONE
      : balance.carriedPpmPerHour.map(
          (carried, row) => carried + share * (((shareHours[row] as number) / hours) * excessPpm - carried),
        ),
  };
  track.shareHours = NONE;
  track.slopeFrom = reading;
  if (nowMs - lesson.atMs < LESSON_MS) return;

  track.lesson = { balance: mayLearn ? track.balance : undefined, atMs: nowMs };
  if (!mayLearn || !lesson.balance || excessPpm < LEAST_TELLING_PPM) return;
  if (isAiring(lesson.balance) || isAiring(track.balance)) {
    tracking.airflow = learnAirflow(airflow, lesson.balance, track.balance, habits.usualPpmPerHour);
  } else if (use.minutesUntil > 0 && fanPerHour === 0) {
    tracking.airflow = learnLeak(
      airflow,
      airflow.leakPerHour * excessPpm - track.balance.gainPpmPerHour,
      excessPpm,
    );
  }
}

function isAiring({ carriedPpmPerHour }: Balance): boolean {
  return Math.abs(carriedPpmPerHour[0] as number) > 5;
}

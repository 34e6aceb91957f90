import { increment } from '../common/collections.ts';
import type { Comfort } from '../control/options.ts';
import type { Cause } from '../reports/causes.ts';
import type { ModelInputs, RoomModel } from './room-model.ts';

export interface Scores {
  /** CO2 above its limit, while people are present. */
  ppmHours: number;
  /** Temperature outside its limits, while people are present. */
  kelvinHours: number;
  kwh: number;
  /** Changes of the commanded position. */
  windowMoves: number;
}

/** All that the built-in building scores. Air, temperature and blinds count while people are present. */
export interface RoomScores extends Scores {
  coldKelvinHours: number;
  hotKelvinHours: number;
  /** The electricity of its fan, and of its share of an air unit. */
  fanKwh: number;
  shadeMoves: number;
  rainLitres: number;
  /** A blind that is half down counts half. */
  shadeHours: number;
  peakPpm: number;
  hoursOverLimit: number;
  /** It says what kept fresh air out in those hours. */
  hoursByCause: Partial<Record<Cause, number>>;
}

export function noRoomScores(): RoomScores {
  const temperature = { coldKelvinHours: 0, hotKelvinHours: 0 };
  const air = { peakPpm: 0, hoursOverLimit: 0, hoursByCause: {} };
  return { ...noScores(), ...temperature, fanKwh: 0, shadeMoves: 0, rainLitres: 0, shadeHours: 0, ...air };
}

/** Adds what `scoreStep` leaves out of a time in which people are present. */
export function scorePresence(
  scores: RoomScores,
  comfort: Comfort,
  { co2Ppm, temperatureC }: RoomModel,
  { shade, cause }: { shade: number; cause: Cause | undefined },
  hours: number,
): void {
  scores.coldKelvinHours += Math.max(0, comfort.heatToC - temperatureC) * hours;
  scores.hotKelvinHours += Math.max(0, temperatureC - comfort.coolAboveC) * hours;
  scores.shadeHours += shade * hours;
  scores.peakPpm = Math.max(scores.peakPpm, co2Ppm);
  if (co2Ppm <= comfort.co2Ppm) return;
  scores.hoursOverLimit += hours;
  if (cause) increment(scores.hoursByCause, cause, hours);
}

/** The peak is the highest of all. */
export function sumRoomScores(all: RoomScores[]): RoomScores {
  const total = noRoomScores();
  for (const { peakPpm, hoursByCause, ...sums } of all) {
    total.peakPpm = Math.max(total.peakPpm, peakPpm);
    for (const [cause, hours] of Object.entries(hoursByCause))
      increment(total.hoursByCause, cause as Cause, hours);
    for (const [key, value] of Object.entries(sums)) total[key as keyof typeof sums] += value;
  }
  return total;
}

export function noScores(): Scores {
  return { ppmHours: 0, kelvinHours: 0, kwh: 0, windowMoves: 0 };
}

/** Scores the true air, and not what a sensor made of it. */
export function scoreStep(
  scores: Scores,
  comfort: Comfort,
  model: RoomModel,
  drivers: ModelInputs,
  seconds: number,
): void {
  const hours = seconds / 3600;
  scores.kwh += (drivers.heat * model.physics.radiatorWatts * hours) / 1000;
  if (drivers.people === 0) return;
  scores.ppmHours += Math.max(0, model.co2Ppm - comfort.co2Ppm) * hours;
  scores.kelvinHours +=
    Math.max(0, comfort.heatToC - model.temperatureC, model.temperatureC - comfort.coolAboveC) * hours;
}

export function sumScores(all: Scores[]): Scores {
  const total = noScores();
  for (const scores of all) {
    for (const key of Object.keys(total) as (keyof Scores)[]) total[key] += scores[key];
  }
  return total;
}

import type { Comfort } from '../control/options.ts';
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

import { join } from 'node:path';
import { readEpw } from '../../src/simulation/epw.ts';
import { drawScenario, LEARNING_MINUTES, type Scenario } from './scenario.ts';

export const ROOMS_PER_SET = 108;
const MAX_WINTER_C = 7;

/** The files differ in the minute of its hour for which a row's direct, diffuse and horizontal sun agree. */
export const CLIMATES = [
  { name: 'Brussels', file: 'BEL_VLG_Uccle.064470_TMYx.2007-2021.epw', designC: -6, sunMinute: 60 },
  { name: 'Denver', file: 'USA_CO_Denver.Intl.AP.725650_TMY3.epw', designC: -14, sunMinute: 30 },
];

/** The controller's constants were chosen on `development`. `unseen` is only for reporting. */
export const FIRST_SEEDS = { development: 0, unseen: 9000 };

export type SetName = keyof typeof FIRST_SEEDS;

export function drawSet(name: SetName, weatherFolder: string, rooms = ROOMS_PER_SET): Scenario[] {
  const climates = CLIMATES.map(({ name, file, designC }) => ({
    name,
    designC,
    year: readEpw(join(weatherFolder, file)),
  }));
  return Array.from({ length: Math.min(rooms, ROOMS_PER_SET) }, (_, index) =>
    drawScenario(FIRST_SEEDS[name] + index, climates),
  );
}

/** Whether a room's scored weeks are cold on average. A sheltered room's are always dry. */
export function isWinter({ weather }: Scenario): boolean {
  const scored = weather.temperatureC.subarray(LEARNING_MINUTES);
  return scored.reduce((sum, each) => sum + each) / scored.length < MAX_WINTER_C;
}

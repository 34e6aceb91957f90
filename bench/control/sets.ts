import { join } from 'node:path';
import { readEpw } from '../../src/simulation/epw.ts';
import { drawScenario, type Scenario } from './scenario.ts';

export const ROOMS_PER_SET = 108;

/** The controller's constants were chosen on `development`. `unseen` is only for reporting. */
const FIRST_SEEDS = { development: 0, unseen: 9000 };

export type SetName = keyof typeof FIRST_SEEDS;

export function drawSet(
  name: SetName,
  isExposed: boolean,
  weatherFolder: string,
  rooms = ROOMS_PER_SET,
): Scenario[] {
  const climates = [
    {
      name: 'Brussels',
      year: readEpw(join(weatherFolder, 'BEL_VLG_Uccle.064470_TMYx.2007-2021.epw')),
      designC: -6,
    },
    {
      name: 'Denver',
      year: readEpw(join(weatherFolder, 'USA_CO_Denver.Intl.AP.725650_TMY3.epw')),
      designC: -14,
    },
  ];
  return Array.from({ length: Math.min(rooms, ROOMS_PER_SET) }, (_, index) =>
    drawScenario(FIRST_SEEDS[name] + index, climates, isExposed),
  );
}

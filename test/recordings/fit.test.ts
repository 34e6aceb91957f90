import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCasement } from '../../bench/control/casement.ts';
import { costWith, FITTED_PATH, fit, withValues } from '../../bench/control/fit.ts';
import { runSchoolCasement } from '../../bench/control/school/casement.ts';
import { schoolCost, sumSchoolScores } from '../../bench/control/school/scores.ts';
import { drawSchools } from '../../bench/control/school/sets.ts';
import { drawSet } from '../../bench/control/sets.ts';
import { cost } from '../../bench/control/tune.ts';

const weatherFolder = '../shared/data/weather';
const source = readFileSync(FITTED_PATH, 'utf8');

test('the gateway that the fitter builds scores exactly as the real one', { timeout: 180_000 }, async () => {
  const [room] = drawSet('development', weatherFolder, 1);
  const [school] = drawSchools('development', weatherFolder, 1);
  expect(await costWith(source, [room], [school])).toBe(
    cost(await runCasement(room)) + schoolCost(sumSchoolScores(await runSchoolCasement(school))),
  );
});

test('the fitter recovers a spoiled price of stale air', { timeout: 180_000 }, async () => {
  const rooms = 3;
  const unspoiledCost = await costWith(source, drawSet('development', weatherFolder, rooms), []);
  const result = await fit({
    source: withValues(source, { STALE_KWH_PER_PPM_HOUR: 0.01 }),
    names: ['STALE_KWH_PER_PPM_HOUR'],
    rooms,
    schools: 0,
    budget: 5,
    weatherFolder,
    report: () => {},
  });
  expect(result.startCost).toBeGreaterThan(1.25 * unspoiledCost);
  expect(result.cost).toBeLessThan(1.03 * unspoiledCost);
  // So few rooms pin the price down only roughly.
  expect(result.values.STALE_KWH_PER_PPM_HOUR).toBeGreaterThan(0.04);
  expect(result.values.STALE_KWH_PER_PPM_HOUR).toBeLessThan(0.15);
});

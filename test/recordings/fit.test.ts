import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCasement } from '../../bench/control/casement.ts';
import { FITTED_PATH, fit, scoresWith, withValues } from '../../bench/control/fit.ts';
import { drawSet } from '../../bench/control/sets.ts';
import { cost } from '../../bench/control/tune.ts';

const weatherFolder = '../shared/data/weather';
const source = readFileSync(FITTED_PATH, 'utf8');

test('the gateway that the fitter builds scores exactly as the real one', async () => {
  const [room] = drawSet('development', false, weatherFolder, 1);
  expect(await scoresWith(source, [room])).toEqual(await runCasement(room, 0));
});

test('the fitter recovers a spoiled price of stale air', { timeout: 180_000 }, async () => {
  const rooms = 3;
  const unspoiledCost = cost(await scoresWith(source, drawSet('development', false, weatherFolder, rooms)));
  const result = await fit({
    source: withValues(source, { STALE_KWH_PER_PPM_HOUR: 0.01 }),
    names: ['STALE_KWH_PER_PPM_HOUR'],
    rooms,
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

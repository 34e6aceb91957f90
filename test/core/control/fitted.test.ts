import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FITTED_PATH, parseFitted, withValues } from '../../../bench/control/fit.ts';
import { search } from '../../../bench/control/search.ts';
import * as fitted from '../../../src/control/fitted.ts';

const source = readFileSync(FITTED_PATH, 'utf8');

test('the fitter reads every fitted value, and each lies within its range', () => {
  const { values, ranges } = parseFitted(source);
  expect(values).toEqual({ ...fitted });
  for (const [name, [low, high]] of Object.entries(ranges)) {
    expect(values[name], name).toBeGreaterThanOrEqual(low);
    expect(values[name], name).toBeLessThanOrEqual(high);
  }
});

test('writing a value changes nothing else', () => {
  const changed = withValues(source, { MOVE_KWH: 1.234 });
  expect(parseFitted(changed).values).toEqual({ ...fitted, MOVE_KWH: 1.234 });
  expect(withValues(changed, { ...fitted })).toBe(source);
});

async function searchBowl(budget) {
  const tried = [];
  const costOf = ({ x, y }) => {
    tried.push({ x, y });
    return (x - 3) ** 2 + (y - 12) ** 2;
  };
  const ranges = { x: [0, 10], y: [0, 10] };
  return { tried, ...(await search({ ranges, start: { x: 9, y: 1 }, costOf, budget, report: () => {} })) };
}

test('the search finds the least cost within the ranges', async () => {
  const { values } = await searchBowl(400);
  expect(values.x).toBeCloseTo(3, 0);
  expect(values.y).toBe(10);
});

test.each([1, 7, 61])('a search with a budget of %d keeps to it, and ends no worse', async (budget) => {
  const { tried, cost, startCost } = await searchBowl(budget);
  expect(tried[0]).toEqual({ x: 9, y: 1 });
  expect(tried.length).toBeLessThanOrEqual(budget);
  expect(cost).toBeLessThanOrEqual(startCost);
});

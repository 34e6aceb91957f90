import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sumWatts } from '../../../src/config/budget-options.ts';
import { rankOf } from '../../../src/plant/heat-budget/consumer.ts';
import { share } from '../../../src/plant/heat-budget/sharing.ts';
import { DAY_MS, HOUR_MS } from '../../../src/time/clock.ts';

const bids = fc.array(fc.record({ watts: fc.integer({ min: 1, max: 9 }), rank: fc.nat(5) }));
const bidders = fc.array(
  fc.record({ floorWatts: fc.nat(9), mostWatts: fc.integer({ min: 9, max: 40 }), bids }),
);

it('keeps every floor and limit, and refuses only bids that do not fit', () => {
  fc.assert(
    fc.property(bidders, fc.nat(60), (all, spareWatts) => {
      const limitWatts = all.reduce((sum, { floorWatts }) => sum + floorWatts, spareWatts);
      const portions = share(limitWatts, all);
      const freeWatts = limitWatts - sumWatts(portions);
      expect(freeWatts).toBeGreaterThanOrEqual(0);
      for (const { bidder, won, watts } of portions) {
        expect(watts).toBe(Math.max(bidder.floorWatts, sumWatts(won)));
        expect(watts).toBeLessThanOrEqual(bidder.mostWatts);
        for (const bid of bidder.bids.filter((bid) => !won.includes(bid)))
          expect(sumWatts(won) + bid.watts).toBeGreaterThan(Math.min(bidder.mostWatts, watts + freeWatts));
      }
    }),
    { seed: 1 },
  );
});

it('serves a large heater of higher rank before small ones', () => {
  const [small, large] = [
    { watts: 1, rank: 1 },
    { watts: 5, rank: 2 },
  ];
  expect(share(5, [{ floorWatts: 0, mostWatts: 5, bids: [small, large] }])[0].won).toEqual([large]);
});

it('ranks frost, cold, preheating and setback, and lets waiting overtake all but frost', () => {
  const ranks = ['setback', 'preheat', 'cold', 'frost'].map((need) => rankOf(need, 0));
  expect([...new Set(ranks)].sort((a, b) => a - b)).toEqual(ranks);
  expect(rankOf('setback', 5 * HOUR_MS)).toBeGreaterThan(rankOf('cold', 0));
  expect(rankOf('cold', 30 * DAY_MS)).toBeLessThan(rankOf('frost', 0));
});

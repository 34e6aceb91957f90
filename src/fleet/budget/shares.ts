import { InputError } from '../../common/errors.ts';
import { inKw } from '../../config/budget-options.ts';
import type { BudgetTerms } from '../../plant/heat-budget/heat-budget.ts';

export function totalOf(fleet: ReadonlyMap<string, BudgetTerms>, key: keyof BudgetTerms): number {
  return [...fleet.values()].reduce((sum, terms) => sum + terms[key], 0);
}

/** Shares that fit a limit: each gateway's reserve, and of the rest a part that follows what more it can use. */
export function fittingShares(limitWatts: number, fleet: ReadonlyMap<string, BudgetTerms>): string[] {
  const reserves = totalOf(fleet, 'reserveWatts');
  const part = Math.min(1, (limitWatts - reserves) / Math.max(1, totalOf(fleet, 'mostWatts') - reserves));
  return [...fleet].map(([gateway, { reserveWatts, mostWatts }]) => {
    const watts = reserveWatts + Math.floor(part * (mostWatts - reserveWatts));
    return `  ${gateway}: "shareKw": ${watts / 1000}`;
  });
}

/** Gateways go back to their shares when a coordinator dies, so no coordinator can promise less than their sum. */
export function checkLimit(limitWatts: number, fleet: ReadonlyMap<string, BudgetTerms>): void {
  const [reserves, shares] = [totalOf(fleet, 'reserveWatts'), totalOf(fleet, 'shareWatts')];
  if (reserves > limitWatts) {
    throw new InputError(
      `A limit of ${inKw(limitWatts)} cannot cover the ${inKw(reserves)} that the rooms need against frost.`,
    );
  }
  if (shares <= limitWatts) return;
  const cause = `The gateways' shares add up to ${inKw(shares)}, so ${inKw(limitWatts)} cannot be kept. These would fit:`;
  throw new InputError([cause, ...fittingShares(limitWatts, fleet)].join('\n'));
}

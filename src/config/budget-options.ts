import * as v from 'valibot';
import { type HeatingOptions, valveOf } from '../actuators/options.ts';
import { numberIn, optional, section } from '../common/options.ts';
import type { Problem } from './problem.ts';
import { type HeatedRoom, radiatorsOf } from './room-options.ts';

const kilowatts = numberIn(0.01, 1_000_000);

export const budgetOptions = v.pipe(
  section({
    limitKw: optional('The most heating that this gateway ever has on.', kilowatts),
    shareKw: optional(
      "This gateway's part of a fleet's limit, which it lends and borrows beyond.",
      kilowatts,
    ),
    frostPercent: optional(
      'How many of the rooms must be able to heat at once to keep frost off.',
      numberIn(1, 100),
      25,
    ),
  }),
  v.check(({ limitKw, shareKw }) => (limitKw ?? shareKw) !== undefined, 'needs limitKw, shareKw or both'),
  v.check(
    ({ limitKw = Number.POSITIVE_INFINITY, shareKw = 0 }) => shareKw <= limitKw,
    'needs shareKw no higher than limitKw',
  ),
);

export type BudgetOptions = v.InferOutput<typeof budgetOptions>;

/** The part of a site that a budget reads. */
export interface BudgetSite {
  heatBudget?: BudgetOptions | undefined;
  fleet?: { keys?: readonly string[] | undefined } | undefined;
  rooms: Record<string, HeatedRoom>;
}

/** Budgets count in whole watts, whose sums are exact. */
export function wattsOf(kw: number): number {
  return Math.round(kw * 1000);
}

export function inKw(watts: number): string {
  return `${watts / 1000} kW`;
}

export function sumWatts(parts: readonly { watts: number }[]): number {
  return parts.reduce((sum, { watts }) => sum + watts, 0);
}

/** A room's radiators go on and off together, so a budget counts them as one heater. */
export function ratingOf(radiators: HeatingOptions[]): { watts: number; isUncontrolled: boolean } {
  return {
    watts: radiators.reduce((sum, { powerKw = 0 }) => sum + wattsOf(powerKw), 0),
    // Such a heater comes on by itself once its gateway stops, so its power can never go to another.
    isUncontrolled: radiators.some((each) => each.normallyOpen || valveOf(each) === 'thermostat'),
  };
}

/** The reserve is enough for the largest heaters, so that any rooms can take their turns against frost. */
export function reserveWatts({ rooms }: BudgetSite, { frostPercent }: BudgetOptions): number {
  const heaters = Object.values(rooms)
    .map(radiatorsOf)
    .filter(({ length }) => length > 0)
    .map(ratingOf);
  const ruled = heaters.filter(({ isUncontrolled }) => !isUncontrolled).sort((a, b) => b.watts - a.watts);
  const resting = ruled.slice(Math.ceil((ruled.length * frostPercent) / 100));
  return sumWatts(heaters) - sumWatts(resting);
}

export function budgetProblems(site: BudgetSite): Problem[] {
  const { heatBudget, rooms, fleet } = site;
  if (!heatBudget) return [];
  const problems: Problem[] = Object.entries(rooms)
    .flatMap(([room, options]) => radiatorsOf(options).map(({ name, powerKw }) => ({ room, name, powerKw })))
    .filter(({ powerKw }) => powerKw === undefined)
    .map(({ room, name }) => ({
      path: ['rooms', room, ...(name === undefined ? ['heating'] : ['radiators', name])],
      message: 'needs "powerKw" under a heat budget, since a guess could break the limit',
    }));
  const key = heatBudget.shareKw === undefined ? 'limitKw' : 'shareKw';
  const reserve = reserveWatts(site, heatBudget);
  if (wattsOf(heatBudget[key] ?? 0) < reserve) {
    const hasUncontrolled = Object.values(rooms).some((room) => ratingOf(radiatorsOf(room)).isUncontrolled);
    const note = hasUncontrolled ? '. Normally open valves and thermostat heads count in full' : '';
    problems.push({
      path: ['heatBudget', key],
      message: `cannot cover the ${inKw(reserve)} that the rooms need against frost${note}`,
    });
  }
  if (key === 'shareKw' && !fleet?.keys?.length) {
    const message = 'needs a key in "fleet", to check leases by. For a gateway alone, use "limitKw"';
    problems.push({ path: ['heatBudget', key], message });
  }
  return problems;
}

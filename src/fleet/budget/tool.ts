import * as v from 'valibot';
import type { BudgetClaim, BudgetTerms, HeatBudget } from '../../plant/heat-budget/heat-budget.ts';
import { NO_SHARE } from '../../plant/heat-budget/lease.ts';
import { id } from '../envelope.ts';
import type { Tool } from '../tool.ts';
import { namedResults } from '../tools/named-results.ts';

export const BUDGET_TOOL = 'budget';

const watts = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

/** The coordinator's id. With none, the tool only asks for each gateway's terms. */
const argsSchema = v.optional(v.string());
/** A grant travels as its gateway's own arguments, which are signed. */
const grantSchema = v.optional(v.object({ ticket: v.string(), watts, renews: v.boolean() }));

export const termsSchema: v.GenericSchema<BudgetTerms> = v.object({
  shareWatts: watts,
  reserveWatts: watts,
  mostWatts: watts,
});

export const claimSchema: v.GenericSchema<BudgetClaim> = v.object({
  ticket: id,
  shareWatts: watts,
  ceilingWatts: watts,
  floorWatts: watts,
  mostWatts: watts,
  bids: v.array(v.object({ watts, rank: v.pipe(v.number(), v.finite()) })),
});

type BudgetTool = Tool<string | undefined, unknown, [gateway: string, answer: unknown]>;

/** As the coordinator runs it. */
export const budgetTool: BudgetTool = {
  checkArguments: (given) => v.parse(argsSchema, given),
  checkCollated: namedResults(v.unknown()),
};

/** As a gateway runs it. A reload may give or take its budget. */
export function budgetToolOf(gateway: { heatBudget: HeatBudget | undefined }): BudgetTool {
  return {
    ...budgetTool,
    onTree(_, { name, args: coordinator, ownArgs }) {
      const { heatBudget } = gateway;
      if (!heatBudget) throw new Error(NO_SHARE);
      if (coordinator === undefined) return [name, heatBudget.terms];
      return [name, heatBudget.claim(coordinator, v.parse(grantSchema, ownArgs))];
    },
  };
}

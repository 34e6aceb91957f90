import * as v from 'valibot';
import type { Claim, HeatBudget, Terms } from '../../gateway/heat-budget/heat-budget.ts';
import type { Tool } from '../tool.ts';

export const BUDGET_TOOL = 'budget';

const watts = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

/** Grants travel as arguments, which are signed. With none of them, the tool only asks for each gateway's terms. */
const argsSchema = v.optional(
  v.object({
    coordinator: v.string(),
    grants: v.array(v.tuple([v.string(), v.object({ ticket: v.string(), watts, renews: v.boolean() })])),
  }),
);

export const termsSchema: v.GenericSchema<Terms> = v.object({
  shareWatts: watts,
  reserveWatts: watts,
  installedWatts: watts,
});

export const claimSchema: v.GenericSchema<Claim> = v.object({
  ticket: v.string(),
  shareWatts: watts,
  ceilingWatts: watts,
  floorWatts: watts,
  mostWatts: watts,
  bids: v.array(v.object({ watts, rank: v.pipe(v.number(), v.finite()) })),
});

export type BudgetArgs = v.InferOutput<typeof argsSchema>;
type BudgetTool = Tool<BudgetArgs, unknown, [gateway: string, answer: Terms | Claim]>;

/** As the coordinator runs it. */
export const budgetTool: BudgetTool = { checkArguments: (given) => v.parse(argsSchema, given) };

/** As a gateway runs it. A reload may give or take its budget. */
export function budgetToolOf(gateway: { heatBudget: HeatBudget | undefined }): BudgetTool {
  return {
    ...budgetTool,
    onTree(_, { name, args }) {
      const { heatBudget } = gateway;
      if (!heatBudget) throw new Error('Its site file has no heat budget.');
      if (!args) return [name, heatBudget.terms];
      const [, grant] = args.grants.find(([grantee]) => grantee === name) ?? [];
      return [name, heatBudget.claim(args.coordinator, grant)];
    },
  };
}

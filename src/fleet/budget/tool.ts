import * as v from 'valibot';
import type { BudgetClaim, BudgetTerms, HeatBudget } from '../../plant/heat-budget/heat-budget.ts';
import { type Grant, MAX_ROUND_MS, NO_SHARE } from '../../plant/heat-budget/lease.ts';
import type { FleetClient, TreeOptions } from '../client.ts';
import { id } from '../envelope.ts';
import type { Missing, Tool } from '../tool.ts';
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

/** This is the tool as the coordinator runs it. */
export const budgetTool: BudgetTool = {
  checkArguments: (given) => v.parse(argsSchema, given),
  checkCollated: namedResults(v.unknown()),
};

/** This is the tool as a gateway runs it. A reload may give or take its budget. */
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

export interface Heard<Answer> {
  answers: Map<string, Answer>;
  missing: Missing[];
}

/** Each round is a run of its own, so that a gateway that has restarted can take part in the next. */
export async function askGateways<Answer>(
  client: FleetClient,
  tree: TreeOptions,
  schema: v.GenericSchema<Answer>,
  coordinator?: string,
  grants?: ReadonlyMap<string, Grant>,
): Promise<Heard<Answer>> {
  const options = {
    ...tree,
    name: BUDGET_TOOL,
    args: coordinator,
    argsByGateway: grants,
    lifeMs: MAX_ROUND_MS,
  };
  const { result, missing } = await client.run(budgetTool, options);
  const answers = new Map<string, Answer>();
  for (const [gateway, given] of result) {
    const { success, output } = v.safeParse(schema, given);
    if (success) answers.set(gateway, output);
    else missing.push({ gateway, reason: 'Its answer makes no sense.' });
  }
  return { answers, missing };
}

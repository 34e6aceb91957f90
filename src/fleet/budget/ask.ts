import * as v from 'valibot';
import { LONGEST_ROUND_MS } from '../../gateway/heat-budget/lease.ts';
import type { FleetClient, TreeOptions } from '../client.ts';
import type { Missing } from '../tool.ts';
import { BUDGET_TOOL, type BudgetArgs, budgetTool } from './tool.ts';

export interface Heard<Answer> {
  answers: Map<string, Answer>;
  missing: Missing[];
}

/** One run of one round, so that a gateway that has restarted can take part in the next. */
export async function askGateways<Answer>(
  client: FleetClient,
  tree: TreeOptions,
  args: BudgetArgs,
  schema: v.GenericSchema<Answer>,
): Promise<Heard<Answer>> {
  const options = { ...tree, name: BUDGET_TOOL, args, lifeMs: LONGEST_ROUND_MS };
  const { result, answered, missing } = await client.run(budgetTool, options);
  const given = new Map(result);
  const answers = new Map<string, Answer>();
  for (const gateway of answered) {
    const { success, output } = v.safeParse(schema, given.get(gateway));
    if (success) answers.set(gateway, output);
    else missing.push({ gateway, reason: 'Its answer makes no sense.' });
  }
  return { answers, missing };
}

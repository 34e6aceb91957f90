import * as v from 'valibot';
import { type Grant, MAX_ROUND_MS } from '../../plant/heat-budget/lease.ts';
import type { FleetClient, TreeOptions } from '../client.ts';
import type { Missing } from '../tool.ts';
import { BUDGET_TOOL, budgetTool } from './tool.ts';

export interface Heard<Answer> {
  answers: Map<string, Answer>;
  missing: Missing[];
}

/** One run of one round, so that a gateway that has restarted can take part in the next. */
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

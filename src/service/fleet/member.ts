import { BUDGET_TOOL, budgetToolOf } from '../../fleet/budget/tool.ts';
import { joinFleet } from '../../fleet/join.ts';
import { ROLLOUT_TOOL } from '../../fleet/rollout/steps.ts';
import { Trials } from '../../fleet/rollout/trials.ts';
import type { Close, ExtensionHost } from '../extensions/extension.ts';
import { servedReport } from './report-thread.ts';

export function startMember(host: ExtensionHost): Close {
  const trials = new Trials(host);
  const member = joinFleet(host.gateway, {
    ...host,
    tools: { report: servedReport(host.dataFolder) },
    signedTools: { [ROLLOUT_TOOL]: trials.tool, [BUDGET_TOOL]: budgetToolOf(host.gateway) },
  });
  return () => {
    member.close();
    trials.close();
  };
}

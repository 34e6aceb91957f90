import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { BUDGET_TOOL, budgetToolOf } from '../../fleet/budget/tool.ts';
import { joinFleet } from '../../fleet/join.ts';
import { ROLLOUT_TOOL } from '../../fleet/rollout/steps.ts';
import { Trials } from '../../fleet/rollout/trials.ts';
import { reportTool } from '../../fleet/tools/report.ts';
import type { Close, ExtensionHost } from '../extensions/extension.ts';
import type { ReportJob } from './fleet-report-worker.ts';

const MAX_HEAP_MB = 128;

export function startMember(host: ExtensionHost): Close {
  const trials = new Trials(host);
  const member = joinFleet(host.gateway, {
    ...host,
    tools: { report: servedReport(host.dataFolder) },
    signedTools: { [ROLLOUT_TOOL]: trials.tool, [BUDGET_TOOL]: budgetToolOf(host.gateway.plant) },
  });
  return () => {
    member.close();
    trials.close();
  };
}

/** A gateway's side of `fleet report`. A term of history takes seconds to unpack, so it gets a thread. */
function servedReport(dataFolder: string): typeof reportTool {
  let isBusy = false;
  return {
    ...reportTool,
    async onTree(_, { name: gateway, args, signal }) {
      if (isBusy) throw new Error('It is busy with another report.');
      const worker = new Worker(createRequire(import.meta.url).resolve('#fleet-report-worker'), {
        workerData: { gateway, dataFolder, args } satisfies ReportJob,
        resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
      });
      // An error that comes after the wait has ended must not end the service.
      worker.on('error', () => {});
      isBusy = true;
      try {
        return (await once(worker, 'message', { signal }))[0];
      } finally {
        await worker.terminate();
        isBusy = false;
      }
    },
  };
}

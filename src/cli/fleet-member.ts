import { joinFleet } from '../fleet/join.ts';
import type { Close, Host } from './extension.ts';
import { servedReport } from './fleet-report-thread.ts';

export function startMember(host: Host): Close {
  const member = joinFleet(host.gateway, {
    ...host,
    tools: { report: servedReport(host.dataFolder) },
    signedTools: {},
  });
  return () => member.close();
}

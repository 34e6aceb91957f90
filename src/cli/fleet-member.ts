import { joinFleet } from '../fleet/join.ts';
import type { Close, Host } from './extension.ts';

export function startMember(host: Host): Close {
  const member = joinFleet(host.gateway, {
    ...host,
    tools: {},
    signedTools: {},
  });
  return () => member.close();
}

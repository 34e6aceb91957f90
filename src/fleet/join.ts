import { gatewayName } from '../config/site.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { FleetMember, type MemberParts } from './member.ts';
import { statusTool } from './tools/status.ts';

/** Makes a gateway a member, with `status` and whatever other tools it is given. */
export function joinFleet(
  gateway: Gateway,
  parts: Omit<MemberParts, 'name' | 'keys' | 'rooms'>,
): FleetMember {
  return new FleetMember({
    ...parts,
    name: gatewayName(gateway.site),
    keys: gateway.site.fleet?.keys ?? [],
    rooms: () => gateway.states,
    tools: { status: statusTool, ...parts.tools },
  });
}

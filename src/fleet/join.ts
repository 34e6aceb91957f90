import { gatewayName } from '../config/site.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { FleetMember, type MemberParts } from './member.ts';
import type { Rooms } from './runner.ts';
import { statusTool } from './tools/status.ts';

export function roomsOf(gateway: Gateway): Rooms {
  return Object.fromEntries(
    gateway.roomNames.flatMap((room) => {
      const state = gateway.stateOf(room);
      return state ? [[room, state]] : [];
    }),
  );
}

/** Makes a gateway a member, with `status` and whatever other tools it is given. */
export function joinFleet(
  gateway: Gateway,
  parts: Omit<MemberParts, 'name' | 'keys' | 'rooms'>,
): FleetMember {
  return new FleetMember({
    ...parts,
    name: gatewayName(gateway.site),
    keys: gateway.site.fleet?.keys ?? [],
    rooms: () => roomsOf(gateway),
    tools: { status: statusTool, ...parts.tools },
  });
}

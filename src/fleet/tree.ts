import type { Branch } from './envelope.ts';
import type { Place } from './tool.ts';

/** Shares a node's descendants evenly among its children. Any node can work out any other's children this way. */
export function childrenOf({ members, depth, index }: Branch, fanOut: number): Branch[] {
  const descendants = members.length - 1;
  const count = Math.min(fanOut, descendants);
  const startOf = (child: number): number => 1 + Math.ceil((child * descendants) / count);
  return Array.from({ length: count }, (_, child) => ({
    members: members.slice(startOf(child), startOf(child + 1)) as Branch['members'],
    parent: members[0].name,
    depth: depth + 1,
    index: index + startOf(child),
  }));
}

export function levelsOf(size: number, fanOut: number): number {
  return size === 0 ? 0 : 1 + levelsOf(Math.ceil((size - 1) / fanOut), fanOut);
}

export function placeOf(roundId: string, { members, ...position }: Branch, children: Branch[]): Place {
  const branches = children.map((child) => child.members.map(({ name }) => name));
  return { roundId, name: members[0].name, ...position, branches };
}

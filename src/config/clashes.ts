import type { ResourceClaim } from '../drivers/claims.ts';
import { type KeyPath, keyName, MAX_PROBLEMS, type Problem } from './problem.ts';

/** A Pi's higher lines run its own SD card, radio and power. */
const LAST_HEADER_PIN = 27;

export type ResourceUse = ResourceClaim & { path: KeyPath };

/** Finds two users of one pin, address or port. */
export function clashesAmong(uses: ResourceUse[], isOnPi: boolean): Problem[] {
  const problems: Problem[] = [];
  const firstUses = new Map<string, ResourceUse>();
  for (const use of uses) {
    if (problems.length >= MAX_PROBLEMS) break;
    if ((use.pin ?? 0) > LAST_HEADER_PIN && isOnPi) {
      problems.push({
        path: use.path,
        message: `must be a BCM number, 0 to ${LAST_HEADER_PIN}, and not a position on the header`,
      });
    }
    const first = firstUses.get(use.resource);
    if (!first) firstUses.set(use.resource, use);
    else if (use.sharedAs === undefined || use.sharedAs !== first.sharedAs) {
      const advice = (first.advice && use.advice) ?? 'Give each its own';
      const message = `needs ${use.resource}, which ${keyName(first.path)} uses already. ${advice}`;
      problems.push({ path: use.path, message });
    }
  }
  return problems;
}

export function usesAt(path: KeyPath, claims: ResourceClaim[]): ResourceUse[] {
  return claims.map((claim) => ({ ...claim, path: claim.key === undefined ? path : [...path, claim.key] }));
}

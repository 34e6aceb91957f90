import { createHash } from 'node:crypto';
import type { Point } from './points.ts';

export const NUMBERING_KEY = 'bacnet-numbering';
const SLOTS_PER_OWNER = 100;
/** With its slots, the last still fits the 22 bits of an instance. */
const MAX_OWNER_NUMBER = 41_942;

/** Every number that has been given. A room that has gone keeps its own, so no command for it can reach another. */
export interface Numbering {
  owners: [owner: string, number: number][];
  /** It rises whenever the objects change, which tells a BMS to read their list again. */
  revision: number;
  digest: string;
}

export interface NumberedPoint extends Point {
  instance: number;
}

function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/**
 * A new owner's number comes from its name, and not from its place in the site file. So a gateway that has lost its
 * data gives the same numbers again, unless two names wanted the same one. Once every number is taken, a new
 * owner is left out.
 */
export function numberPoints(
  points: Point[],
  before: Numbering | undefined,
): { points: NumberedPoint[]; numbering: Numbering } {
  const numbers = new Map(before?.owners);
  const taken = new Set(numbers.values());
  for (const owner of [...new Set(points.map((point) => point.owner))].sort()) {
    if (numbers.has(owner) || taken.size >= MAX_OWNER_NUMBER) continue;
    let number = 1 + (digestOf(owner).readUInt32BE() % MAX_OWNER_NUMBER);
    while (taken.has(number)) number = 1 + (number % MAX_OWNER_NUMBER);
    numbers.set(owner, number);
    taken.add(number);
  }
  const numbered = points
    .filter(({ owner }) => numbers.has(owner))
    .map((point) => ({
      instance: (numbers.get(point.owner) as number) * SLOTS_PER_OWNER + point.slot,
      ...point,
    }));
  const digest = digestOf(points.map(({ name }) => name).join('\n')).toString('base64');
  const numbering =
    digest === before?.digest
      ? before
      : { owners: [...numbers], revision: (before?.revision ?? 0) + 1, digest };
  return { points: numbered, numbering };
}

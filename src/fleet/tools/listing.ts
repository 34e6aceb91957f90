import * as v from 'valibot';
import { integerIn } from '../../common/options.ts';

/** Bounds each message, and the work of the node that merges them. */
const MOST_ROOMS_LISTED = 5000;

export const worstOption = v.optional(integerIn(0, MOST_ROOMS_LISTED), MOST_ROOMS_LISTED);

type Named = { gateway: string; room: string };

/** Breaks ties, so that a list is the same whatever the shape of the tree. */
export function byName(a: Named, b: Named): number {
  if (a.gateway !== b.gateway) return a.gateway < b.gateway ? -1 : 1;
  return a.room < b.room ? -1 : 1;
}

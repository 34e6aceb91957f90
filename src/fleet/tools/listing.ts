import * as v from 'valibot';
import { integerIn } from '../../common/options.ts';

/** Bounds each message, and the work of the node that merges them. */
const MOST_ROOMS_LISTED = 5000;

export const worstOption = v.optional(integerIn(0, MOST_ROOMS_LISTED), MOST_ROOMS_LISTED);

type Named = { gateway: string; room: string };

/** Breaks ties, so that a list is the same whatever the shape of the tree. */
export function byName(a: Named, b: Named): number {
  const [first, second] = a.gateway === b.gateway ? [a.room, b.room] : [a.gateway, b.gateway];
  return Number(first > second) - Number(first < second);
}

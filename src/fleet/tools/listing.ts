import * as v from 'valibot';
import { integerIn } from '../../common/options.ts';

/** Bounds each message, and the work of the node that merges them. */
const MAX_ROOMS_LISTED = 5000;
const MAX_WORD_LENGTH = 256;

export const worstOption = v.optional(integerIn(0, MAX_ROOMS_LISTED), MAX_ROOMS_LISTED);

export const amount = v.pipe(v.number(), v.finite());
export const word = v.pipe(v.string(), v.maxLength(MAX_WORD_LENGTH));

/** Makes a `checkCollated` for a result that lists rooms, which must be those of the gateways that it speaks for. */
export function listing<Result extends { rooms: Named[] }>(
  schema: v.GenericSchema<unknown, Result>,
): (given: unknown, gateways: string[]) => Result {
  return (given, gateways) => {
    const result = v.parse(schema, given, { abortEarly: true });
    const known = new Set(gateways);
    if (result.rooms.every(({ gateway }) => known.has(gateway))) return result;
    throw new Error('It lists a room of another gateway.');
  };
}

type Named = { gateway: string; room: string };

/** Breaks ties, so that a list is the same whatever the shape of the tree. */
export function byName(a: Named, b: Named): number {
  if (a.gateway !== b.gateway) return a.gateway < b.gateway ? -1 : 1;
  return a.room < b.room ? -1 : 1;
}

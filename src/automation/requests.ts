import * as v from 'valibot';
import { integerIn, section } from '../common/options.ts';
import { commandId } from '../gateway/command.ts';
import { itemId, nodeName, parseJson } from '../lifecycle/model.ts';
import { checkedTags, type Tags } from '../lifecycle/tags.ts';

const id = v.optional(commandId);
const tags = v.optional(
  v.pipe(
    v.unknown(),
    v.transform((json) => checkedTags(json as Tags)),
  ),
);
const count = v.optional(integerIn(0, Number.MAX_SAFE_INTEGER));
const item = { id, system: nodeName, item: itemId };
const selection = { id, system: v.optional(nodeName), item: v.optional(itemId) };

const schemas = {
  publish: section({ ...item, transition: nodeName, tags, replica: count, newItem: v.optional(itemId) }),
  discard: section(item),
  show: section(selection),
  watch: section({ ...selection, transition: v.optional(nodeName), tags, after: count }),
};

export type Action = keyof typeof schemas;
export type RequestTo<Asked extends Action> = v.InferOutput<(typeof schemas)[Asked]>;

/** Checks parsed JSON from any front end. */
export function parseRequest<Asked extends Action>(action: Asked, json: unknown): RequestTo<Asked> {
  return parseJson(schemas[action] as v.GenericSchema<unknown, RequestTo<Asked>>, json, 'The request');
}

/** Describes who is asking, from outside the service. */
export interface Caller {
  name: string;
  /** This is how long a watch may wait for news. */
  waitMs?: number;
  hungUp?: AbortSignal;
}

export function checkCaller({ name }: Caller): void {
  parseJson(section({ name: nodeName }), { name }, 'The caller');
}

import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import type { QuerySource } from './query-source.ts';
import { type Explanation, explainRoom } from './why.ts';

const name = v.pipe(v.string(), v.maxLength(256));

/** A new query takes an entry here, in `Answers` and in `answer`. */
const querySchema = v.variant('kind', [
  v.strictObject({ kind: v.literal('saved'), key: name }),
  v.strictObject({
    kind: v.literal('why'),
    room: name,
    atWallMs: v.optional(v.pipe(v.number(), v.safeInteger())),
  }),
]);

export type Query = v.InferOutput<typeof querySchema>;

export interface Answers {
  /** The state value under the key, or `null`. */
  saved: unknown;
  why: Explanation;
}

export type Reply = { value: unknown } | { error: string; isInputError: boolean };

export function parseQuery(json: unknown): Query {
  const result = v.safeParse(querySchema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new InputError(`The query's ${v.getDotPath(issue) ?? 'form'} is not understood. ${issue.message}.`);
}

export async function answer(source: QuerySource, query: Query): Promise<Answers[Query['kind']]> {
  switch (query.kind) {
    case 'saved':
      return source.saved(query.key) ?? null;
    case 'why':
      return explainRoom(source, query.room, query.atWallMs);
  }
}

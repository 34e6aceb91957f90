import * as v from 'valibot';
import { InputError } from '../common/errors.ts';

/** `hungUp` fires when the caller leaves, so that work done on its behalf can end. */
type Perform<Request> = (request: Request, hungUp: AbortSignal) => unknown;

/** A name or a key in a request. */
export const shortText = v.pipe(v.string(), v.maxLength(256));

const withKind = v.object({ kind: v.string() });

/** What a local caller can ask. File permissions guard the way here, and MQTT has none. */
export class Requests {
  private readonly kinds = new Map<string, Perform<unknown>>();

  /** Returns a function that withdraws the kind. */
  accept<const Entries extends v.ObjectEntries>(
    kind: string,
    entries: Entries,
    perform: Perform<v.InferOutput<v.StrictObjectSchema<Entries, undefined>>>,
  ): () => void {
    const schema = v.strictObject(entries);
    this.kinds.set(kind, (fields, hungUp) => perform(parse(schema, fields), hungUp));
    return () => this.kinds.delete(kind);
  }

  async answer(json: unknown, hungUp = new AbortController().signal): Promise<unknown> {
    parse(withKind, json);
    const { kind, ...fields } = json as { kind: string };
    const perform = this.kinds.get(kind);
    if (!perform) throw new InputError(`The service takes no request of the kind "${kind.slice(0, 64)}".`);
    return (await perform(fields, hungUp)) ?? null;
  }
}

function parse<Schema extends v.GenericSchema>(schema: Schema, json: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new InputError(`The request's ${v.getDotPath(issue) ?? 'form'} is not understood: ${issue.message}.`);
}

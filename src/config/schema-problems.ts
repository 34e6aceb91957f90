import * as v from 'valibot';
import { isObject } from '../common/is-object.ts';
import { textOf } from '../common/text-of.ts';
import { fieldsOf, type KeyPath, type Problem } from './problem.ts';

/** The parts of a valibot schema that lead to other schemas. */
interface SchemaNode {
  wrapped?: SchemaNode;
  entries?: Record<string, SchemaNode>;
  options?: SchemaNode[];
  value?: SchemaNode;
  item?: SchemaNode;
  literal?: unknown;
  /** The key by which a variant chooses among its options. */
  key?: unknown;
}

/** Stands in where a schema has no message of its own, since the library's would quote the value. */
export function defaultMessageOf({ type, expected }: v.BaseIssue<unknown>): string {
  if (type !== 'picklist' || !expected) return 'has the wrong form';
  return `must be ${expected.replace(/^\(|\)$/g, '').replaceAll(' | ', ' or ')}`;
}

/** Puts a valibot issue in the user's terms. It never quotes a value, which might be a password. */
export function problemFrom(issue: v.BaseIssue<unknown>, schema: v.GenericSchema): Problem {
  const steps = issue.path ?? [];
  const path = steps.map(({ key }) => key) as KeyPath;
  const key = String(path.at(-1));
  const parent = steps
    .slice(0, -1)
    .reduce((node, step) => childOf(node, step.input, String(step.key)), schema as SchemaNode);
  const siblings = entriesFor(parent, steps.at(-1)?.input);

  if (issue.type === 'never') return unknownKey(path, Object.keys(siblings));
  if (issue.type === 'variant' && key === unwrap(parent).key) {
    const known = (unwrap(parent).options ?? []).map((option) => String(option.entries?.[key]?.literal));
    const fault = issue.input === undefined ? 'is missing' : `is not a known ${key}`;
    return { path, message: fault, choice: { typed: textOf(issue.input), known } };
  }
  if (issue.kind === 'schema' && issue.input === undefined) {
    const hint = siblings[key] && v.getDescription(siblings[key] as v.GenericSchema);
    return { path, message: `is missing. ${hint ?? 'Add it'}` };
  }
  if (issue.expected === 'Object') return { path, message: 'must be an object in { }' };
  if (issue.expected === 'Array') return { path, message: 'must be a list in [ ]' };
  return { path, message: issue.message };
}

/** The keys of an object that its schema lacks, found without the cost of running that. */
export function* unknownKeysIn(json: unknown, schema: v.GenericSchema, path: KeyPath): Iterable<Problem> {
  const known = Object.keys(entriesFor(schema as SchemaNode, json));
  if (!isObject(json) || known.length === 0) return;
  for (const key in json) if (!known.includes(key)) yield unknownKey([...path, key], known);
}

function unknownKey(path: KeyPath, known: string[]): Problem {
  return { path, message: 'is not a known key', choice: { typed: String(path.at(-1)), known } };
}

function unwrap(node: SchemaNode): SchemaNode {
  return node.wrapped ? unwrap(node.wrapped) : node;
}

function entriesFor(node: SchemaNode, json: unknown): Record<string, SchemaNode> {
  const { entries, options, key } = unwrap(node);
  const chooser = typeof key === 'string' ? key : 'driver';
  return (
    entries ??
    options?.find((option) => option.entries && option.entries[chooser]?.literal === fieldsOf(json)[chooser])
      ?.entries ??
    {}
  );
}

function childOf(node: SchemaNode, json: unknown, key: string): SchemaNode {
  return unwrap(node).value ?? unwrap(node).item ?? entriesFor(node, json)[key] ?? {};
}

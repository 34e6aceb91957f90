import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { described, integerIn, optional, section, suggest, text } from '../common/options.ts';
import type { NetModel } from './net.ts';

export const MAX_TOKENS = 100;
const MAX_NODES = 200;
const TOO_MANY = `may have ${MAX_NODES} entries at most`;
/** These have no place in XML, in an MQTT topic or on a terminal. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/u;
/** The schema library skips these keys in silence. */
const RESERVED_KEYS = ['__proto__', 'constructor', 'prototype'];

function printable(maxCharacters: number): v.GenericSchema<string> {
  return v.pipe(
    text,
    v.maxLength(maxCharacters, `must be ${maxCharacters} characters or fewer`),
    v.check((value) => !UNPRINTABLE.test(value), 'must not hold control characters'),
  );
}

export const nodeName = printable(64);
export const itemId = printable(256);

/** Describes an object whose keys the user chooses. */
export function byName<Input, Value>(
  value: v.GenericSchema<Input, Value>,
): v.GenericSchema<Record<string, Input>, Record<string, Value>> {
  return v.pipe(v.record(nodeName, value, 'must be an object in { }'), v.maxEntries(MAX_NODES, TOO_MANY));
}

const arcs = v.union(
  [nodeName, byName(integerIn(1, MAX_TOKENS))],
  `must be a place, or places with weights from 1 to ${MAX_TOKENS} as in { "copies": 2 }`,
);

export const modelEntries = {
  places: described(
    'Besides Created and Terminated.',
    v.pipe(v.array(nodeName, 'must be a list in [ ]'), v.maxLength(MAX_NODES, TOO_MANY)),
  ),
  transitions: byName(
    section({
      from: arcs,
      to: arcs,
      starts: optional('Each firing starts an item in this model.', nodeName),
    }),
  ),
};

const modelSchema = section({ name: nodeName, ...modelEntries, places: v.optional(modelEntries.places, []) });

/** Checks the form of parsed JSON. `analyse` judges the net. */
export function parseModel(json: unknown): NetModel {
  const reserved = findReserved(json, 4);
  if (reserved) throw new InputError(`The model uses "${reserved}", a reserved word. Rename it.`);
  return parseJson(modelSchema, json, 'The model');
}

/** Throws the first fault, naming its key. */
export function parseJson<Output>(
  schema: v.GenericSchema<unknown, Output>,
  json: unknown,
  subject: string,
): Output {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = v.getDotPath(issue)?.slice(0, 200);
  if (path === undefined) throw new InputError(`${subject} must be a JSON object.`);
  const known = issue.path?.length === 1 && 'entries' in schema ? Object.keys(schema.entries as object) : [];
  let fault = `${issue.message}.`;
  if (issue.expected === 'Object') fault = 'must be an object in { }.';
  if (issue.input === undefined) fault = 'is missing.';
  if (issue.type === 'never') fault = `is not a known key.${known.length ? ` ${suggest(path, known)}` : ''}`;
  throw new InputError(`${subject}'s ${JSON.stringify(path)} ${fault}`);
}

function findReserved(json: unknown, depth: number): string | undefined {
  if (typeof json !== 'object' || json === null || depth === 0) return undefined;
  for (const [key, value] of Object.entries(json)) {
    const found = RESERVED_KEYS.includes(key) ? key : findReserved(value, depth - 1);
    if (found) return found;
  }
  return undefined;
}

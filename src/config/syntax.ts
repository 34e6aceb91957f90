import { printParseErrorCode, visit } from 'jsonc-parser';
import { type KeyPath, MAX_PROBLEMS, type Problem } from './problem.ts';

const MAX_NESTING = 16;
/** A number, a text, a list and an object each count as one. A room has about fifty. */
export const MAX_VALUES = 300_000;
/** Schema libraries skip these keys in silence, which would drop a room. */
export const RESERVED_KEYS = ['__proto__', 'constructor', 'prototype'];
/** They also take a list for an object, which would name its members 0, 1, 2. */
const LIST_KEYS = [
  'schedule',
  'days',
  'quiet',
  'holidays',
  'exceptions',
  'terms',
  'during',
  'bookings',
  'ignore',
  'kinds',
  'groups',
  'renamedFrom',
  'clients',
  'chain',
  'places',
  'command',
  'keys',
  'to',
  'hours',
];

/** What decoding leaves of an accent saved in another encoding. In a topic, it would never match. */
const UNDECODED = '\uFFFD';

const SYNTAX_MESSAGES: Record<string, string> = {
  InvalidSymbol:
    'This is not JSON. Put keys and text in straight double quotes, and write true and false in lower case',
  CommaExpected: 'A comma is missing before this',
  ColonExpected: 'A colon is missing before this',
  PropertyNameExpected: 'A key in double quotes belongs here',
  ValueExpected: 'A value belongs here',
  CloseBraceExpected: 'A closing } is missing',
  CloseBracketExpected: 'A closing ] is missing',
  EndOfFileExpected: 'The site has ended before this. Look for a } too many',
  UnexpectedEndOfString: 'A closing quote is missing',
  UnexpectedEndOfComment: 'A comment is never closed',
};

interface Parsed {
  /** It is absent when the text is too broken to judge further. */
  json: unknown;
  problems: Problem[];
}

interface Listener {
  /** Hears an object or a list before its members. A member of an object begins at its key. */
  onValue(path: Readonly<KeyPath>, value: unknown, offset: number): void;
  onError?(message: string, offset: number, line: number): void;
}

/** Ends a walk, which the parser has no other way to do. */
class Refusal extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Parses JSON with comments and trailing commas. It builds no syntax tree, which would take ten times the memory. */
export function parseSyntax(source: string): Parsed {
  const broken = (problems: Problem[]): Parsed => ({ json: undefined, problems });
  if (source.includes('\0'))
    return broken([{ path: [], offset: 0, message: 'This is not UTF-8 text. Save it as UTF-8' }]);

  const slips: Problem[] = [];
  const problems: Problem[] = [];
  const top: unknown[] = [];
  const parents: object[] = [top];
  let lastErrorLine = -1;
  try {
    walk(source, {
      onValue(path, value, offset) {
        const parent = parents[path.length] as Record<string | number, unknown>;
        const key = path.at(-1) ?? 0;
        if (typeof key === 'string' && problems.length < MAX_PROBLEMS) {
          for (const message of keyFaults(parent, key, value, path.length))
            problems.push({ path: [...path], offset, message });
        }
        if (!RESERVED_KEYS.includes(key as string)) parent[key] = value;
        if (typeof value === 'object' && value !== null) parents[path.length + 1] = value;
      },
      onError(message, offset, line) {
        // One slip sets off several errors, and the first on its line is the cause.
        if (line !== lastErrorLine && slips.length < MAX_PROBLEMS) slips.push({ path: [], offset, message });
        lastErrorLine = line;
      },
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return broken([{ path: [], offset: error.offset, message: error.message }]);
  }
  return slips.length > 0 ? broken(slips) : { json: top[0], problems };
}

/** Where each path is written in a text that parses. A missing key is placed where its parent begins. */
export function offsetsOf(source: string, paths: KeyPath[]): number[] {
  const offsets = paths.map(() => 0);
  /** For each depth, this says which of `paths` lead through the value that is open there. */
  const leading = [[...paths.keys()]];
  walk(source, {
    onValue(path, _value, offset) {
      const depth = path.length;
      const here = (leading[depth] ?? []).filter((index) => paths[index]?.[depth - 1] === path.at(-1));
      for (const index of here) offsets[index] = offset;
      leading[depth + 1] = here;
    },
  });
  return offsets;
}

function walk(source: string, listener: Listener): void {
  const path: KeyPath = [];
  let keyOffset = 0;
  let values = 0;
  const hear = (value: unknown, offset: number): void => {
    values += 1;
    if (values > MAX_VALUES)
      throw new Refusal(`The file has over ${MAX_VALUES.toLocaleString('en')} values by here`, offset);
    const key = path.at(-1);
    if (typeof key === 'number') path[path.length - 1] = key + 1;
    listener.onValue(path, value, typeof key === 'string' ? keyOffset : offset);
  };
  const enter = (container: object, offset: number): void => {
    // The parser recurses.
    if (path.length === MAX_NESTING) throw new Refusal(`This is nested over ${MAX_NESTING} deep`, offset);
    hear(container, offset);
    path.push(Array.isArray(container) ? -1 : '');
  };
  const leave = (): void => void path.pop();
  visit(
    source,
    {
      onObjectBegin: (offset) => enter({}, offset),
      onArrayBegin: (offset) => enter([], offset),
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty(key, offset) {
        path[path.length - 1] = key;
        keyOffset = offset;
      },
      onLiteralValue: hear,
      onError(error, offset, _length, line) {
        const message = SYNTAX_MESSAGES[printParseErrorCode(error)] ?? 'This is not valid JSON';
        listener.onError?.(message, offset, line);
      },
    },
    { allowTrailingComma: true },
  );
}

function keyFaults(parent: object, key: string, value: unknown, depth: number): string[] {
  const faults: string[] = [];
  if (Object.hasOwn(parent, key)) faults.push('is given twice. Rename or remove one');
  if (RESERVED_KEYS.includes(key)) faults.push('is a reserved word. Rename it');
  // The site defines its rooms by name, and other parts list those names.
  const isRoomList = key === 'rooms' && depth > 1;
  if (Array.isArray(value) && !LIST_KEYS.includes(key) && !isRoomList)
    faults.push('cannot be a list in [ ]. Name things as keys in { }');
  if (key.includes(UNDECODED) || (typeof value === 'string' && value.includes(UNDECODED)))
    faults.push('has a letter that is not UTF-8. Save the file as UTF-8');
  return faults;
}

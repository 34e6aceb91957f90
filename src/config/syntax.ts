import {
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import type { KeyPath, Problem } from './problem.ts';

const DEEPEST_NESTING = 16;
/** Schema libraries skip these keys in silence, which would drop a room. */
const RESERVED_KEYS = ['__proto__', 'constructor', 'prototype'];
/** They also take a list for an object, which would name its members 0, 1, 2. */
const LIST_KEYS = [
  'schedule',
  'days',
  'quiet',
  'holidays',
  'exceptions',
  'ignore',
  'kinds',
  'chain',
  'places',
  'command',
  'keys',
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
  /** Absent when the text is too broken to judge further. */
  tree: Node | undefined;
  json: unknown;
  problems: Problem[];
}

/** Parses JSON with comments and trailing commas. */
export function parseSyntax(source: string): Parsed {
  const broken = (problems: Problem[]): Parsed => ({ tree: undefined, json: undefined, problems });
  if (source.includes('\0'))
    return broken([{ path: [], offset: 0, message: 'This is not UTF-8 text. Save it as UTF-8' }]);
  const tooDeepOffset = findTooDeep(source);
  if (tooDeepOffset !== undefined) {
    return broken([
      { path: [], offset: tooDeepOffset, message: `This is nested over ${DEEPEST_NESTING} deep` },
    ]);
  }

  const errors: ParseError[] = [];
  const tree = parseTree(source, errors, { allowTrailingComma: true });
  if (tree && errors.length === 0) return { tree, json: getNodeValue(tree), problems: keyProblems(tree, []) };

  // One slip sets off several errors, and the first on its line is the cause.
  const firsts = errors.filter(({ offset }, index) => {
    const previous = errors[index - 1];
    return !previous || source.slice(previous.offset, offset).includes('\n');
  });
  return broken(
    firsts.map(({ error, offset }) => {
      return {
        path: [],
        offset,
        message: SYNTAX_MESSAGES[printParseErrorCode(error)] ?? 'This is not valid JSON',
      };
    }),
  );
}

/** The parser recurses, so depth is checked before it builds anything. */
function findTooDeep(source: string): number | undefined {
  let depth = 0;
  let tooDeepOffset: number | undefined;
  const enter = (offset: number): void => {
    depth += 1;
    if (depth <= DEEPEST_NESTING) return;
    tooDeepOffset = offset;
    throw new RangeError('too deep');
  };
  const leave = (): void => {
    depth -= 1;
  };
  try {
    visit(source, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
  } catch {
    return tooDeepOffset;
  }
  return undefined;
}

function keyProblems(node: Node, path: KeyPath): Problem[] {
  const children = node.children ?? [];
  if (node.type === 'array') return children.flatMap((child, index) => keyProblems(child, [...path, index]));
  const seen = new Set<string>();
  return children.flatMap(({ offset, children: [keyNode, valueNode] = [] }) => {
    const key = String(keyNode?.value);
    const here = [...path, key];
    const problems = valueNode ? keyProblems(valueNode, here) : [];
    if (seen.has(key)) problems.push({ path: here, offset, message: 'is given twice. Rename or remove one' });
    if (RESERVED_KEYS.includes(key))
      problems.push({ path: here, offset, message: 'is a reserved word. Rename it' });
    if (valueNode?.type === 'array' && !LIST_KEYS.includes(key)) {
      problems.push({ path: here, offset, message: 'cannot be a list in [ ]. Name things as keys in { }' });
    }
    if (`${key}${valueNode?.value}`.includes(UNDECODED)) {
      problems.push({
        path: here,
        offset,
        message: 'has a letter that is not UTF-8. Save the file as UTF-8',
      });
    }
    seen.add(key);
    return problems;
  });
}

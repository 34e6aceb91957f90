import { findNodeAtLocation, type Node } from 'jsonc-parser';
import { InputError } from '../common/errors.ts';
import type { KeyPath, Problem } from './problem.ts';

export const MOST_PROBLEMS_SHOWN = 100;

/** One error that lists the problems in the order of their lines. `count` includes any left out. */
export function errorListing(
  fileName: string,
  source: string,
  tree: Node | undefined,
  problems: Problem[],
  count: number,
): InputError {
  const lines = problems
    .slice(0, MOST_PROBLEMS_SHOWN)
    .map((problem) => ({ ...problem, offset: problem.offset ?? (tree ? offsetOf(tree, problem.path) : 0) }))
    .sort((a, b) => a.offset - b.offset)
    .map(({ path, offset, message }) => {
      const line = source.slice(0, offset).split(/\r\n|\r|\n/).length;
      const subject = path.length > 0 ? `${keyName(path)} ` : tree ? 'The site ' : '';
      return `  line ${line}: ${subject}${message}${/[.?]$/.test(message) ? '' : '.'}`;
    });
  const distinct = [...new Set(lines)];
  const total = count - (lines.length - distinct.length);
  const rest = count > lines.length ? [`  and ${count - lines.length} more.`] : [];
  return new InputError(
    [`${fileName} has ${total} ${total === 1 ? 'error' : 'errors'}:`, ...distinct, ...rest].join('\n'),
  );
}

/** A missing key is reported where its parent begins. */
export function offsetOf(tree: Node, path: KeyPath): number {
  const node = findNodeAtLocation(tree, [...path]);
  if (!node) return offsetOf(tree, path.slice(0, -1));
  return node.parent?.type === 'property' ? node.parent.offset : node.offset;
}

function keyName(path: KeyPath): string {
  const parts = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[\p{L}\d_$-]{1,64}$/u.test(key) ? `.${key}` : `.${JSON.stringify(key.slice(0, 64))}`;
  });
  return parts.join('').replace(/^\./, '');
}

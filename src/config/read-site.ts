import { dirname } from 'node:path';
import { findNodeAtLocation, type Node } from 'jsonc-parser';
import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { leaveRootFor } from '../common/service-account.ts';
import { LARGEST_SITE_BYTES, readTextFile } from '../common/text-file.ts';
import { budgetProblems } from './budget-options.ts';
import { chainProblems, locateChainFiles } from './chain-options.ts';
import { findConflicts } from './conflicts.ts';
import type { KeyPath, Problem } from './problem.ts';
import { problemFrom } from './schema-problems.ts';
import { type Site, siteOptions } from './site.ts';
import { parseSyntax } from './syntax.ts';
import { applyTemplates, writtenAt } from './templates.ts';

const MOST_PROBLEMS_SHOWN = 100;

export function readSite(path: string): Site {
  leaveRootFor(path);
  return parseSite(readTextFile(path, LARGEST_SITE_BYTES), path);
}

/** Throws one error that lists everything wrong, each with its line. */
export function parseSite(source: string, fileName: string): Site {
  // A rollout's text must be one that can be read again at the next start.
  if (Buffer.byteLength(source) > LARGEST_SITE_BYTES)
    throw new InputError(`${fileName} would be over ${LARGEST_SITE_BYTES / 1024 / 1024} MB.`);
  const { tree, json: written, problems } = parseSyntax(source);
  if (!tree) throw report(fileName, source, undefined, problems, problems.length);

  const { json, problems: templateProblems } = applyTemplates(written);
  const result = v.safeParse(siteOptions, json);
  const issues = result.issues ?? [];
  const overBudget = result.success ? budgetProblems(result.output) : [];
  const others = [
    ...problems,
    ...templateProblems,
    ...[...findConflicts(json), ...chainProblems(json), ...overBudget].map((problem) => ({
      ...problem,
      offset: offsetOf(tree, writtenAt(written, problem.path)),
    })),
  ];
  if (result.success && others.length === 0) {
    locateChainFiles(result.output.rooms, dirname(fileName));
    return result.output;
  }
  const shown = issues.slice(0, MOST_PROBLEMS_SHOWN).map((issue) => {
    const { path, message } = problemFrom(issue, siteOptions);
    return { path: writtenAt(written, path), message };
  });
  throw report(fileName, source, tree, [...others, ...shown], others.length + issues.length);
}

function report(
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
function offsetOf(tree: Node, path: KeyPath): number {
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

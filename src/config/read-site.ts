import { dirname } from 'node:path';
import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { leaveRootFor } from '../common/service-account.ts';
import { LARGEST_SITE_BYTES, readTextFile } from '../common/text-file.ts';
import { budgetProblems } from './budget-options.ts';
import { chainProblems, locateChainFiles } from './chain-options.ts';
import { findConflicts } from './conflicts.ts';
import { errorListing, MOST_PROBLEMS_SHOWN, offsetOf } from './error-listing.ts';
import { problemFrom } from './schema-problems.ts';
import { type Site, siteOptions } from './site.ts';
import { parseSyntax } from './syntax.ts';
import { applyTemplates, writtenAt } from './templates.ts';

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
  if (!tree) throw errorListing(fileName, source, undefined, problems, problems.length);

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
  throw errorListing(fileName, source, tree, [...others, ...shown], others.length + issues.length);
}

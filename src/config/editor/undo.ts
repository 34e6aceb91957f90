import { hash } from 'node:crypto';
import { fieldsOf } from '../problem.ts';
import { type Patch, setAt, textsAt, Verbatim } from './patch.ts';

/**
 * What a change found at one key of the site, a template or a room. A key is undone whole, so that an alert's old
 * address can never meet a newer login. `before` may hold a secret.
 */
export interface UndoStep {
  path: string[];
  before?: string | undefined;
  afterDigest: string;
}

/** An absent key has the digest of no text. */
function digestOf(text = ''): string {
  return hash('sha256', text);
}

export function undoStepsOf(patch: Patch, before: string, after: string): UndoStep[] {
  const paths = Object.entries(patch).flatMap(([section, part]) =>
    ['rooms', 'templates'].includes(section)
      ? Object.entries(fieldsOf(part)).flatMap(([name, keys]) =>
          Object.keys(fieldsOf(keys)).map((key) => [section, name, key]),
        )
      : [[section]],
  );
  const [was, is] = [textsAt(before, paths), textsAt(after, paths)];
  return paths.map((path, index) => ({ path, before: was[index], afterDigest: digestOf(is[index]) }));
}

/** A change can be undone while its keys are as it left them, to the letter, whatever has happened to the rest. */
export function canUndoEach(changes: UndoStep[][], source: string): boolean[] {
  const texts = textsAt(
    source,
    changes.flat().map(({ path }) => path),
  ).values();
  return changes.map(
    (steps) => steps.filter((step) => digestOf(texts.next().value) !== step.afterDigest).length === 0,
  );
}

export function undoPatchOf(steps: UndoStep[]): Patch {
  const patch: Patch = {};
  for (const { path, before } of steps)
    setAt(patch, path, before === undefined ? null : new Verbatim(before));
  return patch;
}

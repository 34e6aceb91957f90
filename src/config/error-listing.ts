import { InputError } from '../common/errors.ts';
import { type KeyPath, keyName, MAX_PROBLEMS, type Problem } from './problem.ts';
import { offsetsOf } from './syntax.ts';

/** A message may quote names from the file, which can be of any length. */
const MAX_MESSAGE_LENGTH = 500;

/** Gathers what is wrong in a site file, up to `MAX_PROBLEMS`. A template's fault counts once for all its rooms. */
export class ErrorListing {
  private readonly problems = new Map<string, Problem>();

  get isEmpty(): boolean {
    return this.problems.size === 0;
  }

  get isFull(): boolean {
    return this.problems.size >= MAX_PROBLEMS;
  }

  add(problems: Iterable<Problem>): void {
    for (const problem of problems) {
      if (this.isFull) return;
      const { path, offset, message } = problem;
      // One with an offset and no path is a slip of syntax, whose message is a whole sentence.
      const subject = path.length > 0 ? `${keyName(path)} ` : offset === undefined ? 'The site ' : '';
      const text = `${subject}${message.slice(0, MAX_MESSAGE_LENGTH)}`.replace(/[^.?]$/, '$&.');
      this.problems.set(`${offset} ${text}`, { ...problem, message: text });
    }
  }

  /** One error that lists the problems in the order of their lines. `placeOf` says where a path was written. */
  toError(fileName: string, source: string, placeOf = (path: KeyPath): KeyPath => path): InputError {
    const problems = [...this.problems.values()];
    const paths = problems.map(({ path }) => placeOf(path));
    const offsets = problems.some(({ offset }) => offset === undefined) ? offsetsOf(source, paths) : [];
    const lineEnds = source.matchAll(/\r\n|\r|\n/g);
    let [line, lineEnd] = [1, lineEnds.next()];
    const listed = new Set<string>();
    const lines = problems
      .map(({ offset, message }, index) => ({ offset: offset ?? offsets[index] ?? 0, message }))
      .sort((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => {
        for (; !lineEnd.done && lineEnd.value.index < offset; lineEnd = lineEnds.next()) line += 1;
        return `  line ${line}: ${withoutRepeatedChoices(message, listed)}`;
      });
    const count = `${this.isFull ? 'at least ' : ''}${lines.length} ${lines.length === 1 ? 'error' : 'errors'}`;
    return new InputError([`${fileName} has ${count}:`, ...lines].join('\n'));
  }
}

/** A long list of the known keys is worth reading once. */
function withoutRepeatedChoices(message: string, listed: Set<string>): string {
  return message.replace(/ Use one of: .{100,}$/, (choices) => {
    const isRepeat = listed.has(choices);
    listed.add(choices);
    return isRepeat ? '' : choices;
  });
}

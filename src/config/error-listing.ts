import { InputError } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import { type KeyPath, keyName, MAX_PROBLEMS, type Problem } from './problem.ts';
import { offsetsOf } from './syntax.ts';

/** A message may quote names from the file, which can be of any length. */
const MAX_MESSAGE_LENGTH = 500;
/** Longer advice, such as the list of a room's keys, is worth reading once. */
const MAX_REPEATED_ADVICE_LENGTH = 110;

/** Lists all that is wrong in a site file. */
export class SiteError extends InputError {
  constructor(
    message: string,
    /** Each is a sentence on one problem, without its line. */
    readonly sentences: string[],
  ) {
    super(message);
  }
}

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
      const text = subject + shortened(message);
      this.problems.set(`${offset} ${text}`, { ...problem, message: text });
    }
  }

  /** Lists the problems in the order of their lines. `placeOf` says where a path was written. */
  toError(fileName: string, source: string, placeOf: (path: KeyPath) => KeyPath): SiteError {
    const found = [...this.problems.values()];
    const paths = found.map(({ path }) => placeOf(path));
    const offsets = found.some(({ offset }) => offset === undefined) ? offsetsOf(source, paths) : [];
    const problems = found
      .map((problem, index) => ({ ...problem, offset: problem.offset ?? offsets[index] ?? 0 }))
      .sort((a, b) => a.offset - b.offset);
    const sentences = withAdvice(problems);

    const lineEnds = source.matchAll(/\r\n|\r|\n/g);
    let [line, lineEnd] = [1, lineEnds.next()];
    const lines = problems.map(({ offset }, index) => {
      for (; !lineEnd.done && lineEnd.value.index < offset; lineEnd = lineEnds.next()) line += 1;
      return `  line ${line}: ${sentences[index]}`;
    });
    const count = `${this.isFull ? 'at least ' : ''}${lines.length} ${lines.length === 1 ? 'error' : 'errors'}`;
    return new SiteError([`${fileName} has ${count}:`, ...lines].join('\n'), sentences);
  }
}

function withAdvice(problems: Problem[]): string[] {
  const given = new Set<string>();
  return problems.map(({ message, choice }) => {
    const advice = choice && shortened(suggest(choice.typed, choice.known));
    if (!advice || given.has(advice)) return message;
    if (advice.length > MAX_REPEATED_ADVICE_LENGTH) given.add(advice);
    return `${message} ${advice}`;
  });
}

function shortened(sentence: string): string {
  return sentence.slice(0, MAX_MESSAGE_LENGTH).replace(/[^.?]$/, '$&.');
}

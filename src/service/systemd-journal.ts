import { fstatSync } from 'node:fs';
import type { LogLevel } from '../common/log.ts';

const JOURNAL_PREFIXES = { error: '<3>', warn: '<4>', info: '<6>' };
const TERMINAL_PREFIXES = { error: '', warn: 'Warning: ', info: '' };

const isJournal = isStandardErrorTheJournal();

/** Writes to standard error. The journal makes an entry of each line, so each gets the priority. */
export function writeLogLine(level: LogLevel | 'error', message: string): void {
  process.stderr.write(
    isJournal
      ? message
          .split(/[\r\n\0]+/)
          .map((line) => `${JOURNAL_PREFIXES[level]}${line}\n`)
          .join('')
      : `${TERMINAL_PREFIXES[level]}${message}\n`,
  );
}

/** The variable is inherited, also by a terminal on a desktop, so it must name this very stream. */
function isStandardErrorTheJournal(): boolean {
  const stream = process.env.JOURNAL_STREAM;
  if (!stream) return false;
  const { dev, ino } = fstatSync(2, { bigint: true });
  return stream === `${dev}:${ino}`;
}

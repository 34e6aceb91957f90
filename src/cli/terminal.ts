import { InputError, messageOf } from '../common/errors.ts';
import { writeLogLine } from '../service/systemd-journal.ts';

/** Progress appears only once a run has proved slow. */
const QUIET_START_MS = 1000;
const REDRAW_MS = 200;
const LOG_LINE_MS = 5000;

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value));
}

/** The first column is aligned left and the others right, but for a last one of prose. */
export function table(rows: string[][], endsInProse = false): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const align = (cell: string, column: number): string => {
    if (endsInProse && column === widths.length - 1) return cell;
    return column === 0 ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  };
  return rows.map((row) => row.map(align).join('  '));
}

/** Breaks prose between words, and keeps a number with its unit. */
export function wrap(prose: string, columns: number): string[] {
  const lines: string[] = [];
  for (const word of prose.split(/ (?!%|°)/)) {
    const last = lines.at(-1);
    if (last === undefined || last.length + 1 + word.length > columns) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
}

/** Shows a share done on standard error, which leaves standard output to the result. */
export class Progress {
  private nextMs = performance.now() + QUIET_START_MS;

  constructor(private readonly label: string) {}

  show(share: number): void {
    if (performance.now() < this.nextMs) return;
    const text = `${this.label}: ${Math.floor(share * 100)} %`;
    this.nextMs = performance.now() + (process.stderr.isTTY ? REDRAW_MS : LOG_LINE_MS);
    process.stderr.write(process.stderr.isTTY ? `\r${text}` : `${text}\n`);
  }

  end(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}

/** The exit is forced once the message is out, as a failed command may have left a socket or a thread open. */
export function exitWithError(error: unknown): void {
  writeLogLine('error', messageOf(error));
  process.stderr.write('', () => process.exit(error instanceof InputError ? 2 : 1));
}

/** Resolves at Ctrl-C or `systemctl stop`. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}

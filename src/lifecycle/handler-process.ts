import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { codeOf, messageOf } from '../common/errors.ts';
import { killGroup } from '../common/kill-group.ts';

/** This limit holds for each question, over standard output and error together. */
const MAX_OUTPUT_BYTES = 32 * 1024;
const LAST_WORDS_KEPT = 300;
const INHERITED_VARIABLES = ['PATH', 'LANG', 'LC_ALL', 'TZ'];

export interface Launch {
  /** Holds the program and its arguments. No shell reads them. */
  command: readonly string[];
  /** The working folder, where a path such as `./notify` is looked for. */
  folder: string;
  env?: Readonly<Record<string, string>> | undefined;
}

/** Runs one run of a program that answers each line with a line. Any fault ends it. */
export class HandlerProcess {
  hasEnded = false;
  private readonly child: ChildProcessWithoutNullStreams;
  private pending: { resolve(line: string): void; reject(error: Error): void } | undefined;
  private output = '';
  private lastWords = '';
  private bytes = 0;

  constructor({ command: [program = '', ...args], folder, env }: Launch) {
    // The service's own environment holds the broker's password.
    const inherited = Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, process.env[name]]));
    // The child leads its own process group, so that ending it also ends what it started.
    this.child = spawn(program, args, { cwd: folder, env: { ...inherited, ...env }, detached: true });
    this.child.on('error', (error) => {
      const isMissing = codeOf(error) === 'ENOENT';
      const hint = program.includes('/') ? `from ${folder}` : `on the PATH (for a file, write ./${program})`;
      this.end(`cannot start: ${isMissing ? `${program} is not found ${hint}` : messageOf(error)}`);
    });
    this.child.on('spawn', () => yieldToControl(this.child.pid));
    this.child.on('close', (code, signal) => this.end(`ended with ${signal ?? `status ${code}`}`));
    this.child.stdin.on('error', () => {});
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => this.receive(text));
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.lastWords = (this.lastWords + text).slice(-LAST_WORDS_KEPT);
      this.count(text);
    });
  }

  ask(line: string): Promise<string> {
    this.bytes = 0;
    this.lastWords = '';
    this.child.stdin.write(`${line}\n`);
    return new Promise((resolve, reject) => {
      this.pending = { resolve, reject };
    });
  }

  /** An open question fails with this reason. */
  end(reason: string): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    // A spawn that ran out of file descriptors has no streams.
    const { pid, stdio = [] } = this.child;
    for (const stream of stdio) stream?.destroy();
    killGroup(pid);
    const words = this.lastWords.replace(/[\s\p{Cc}]+/gu, ' ').trim();
    this.pending?.reject(new Error(words ? `${reason}, after saying: ${words}` : reason));
  }

  private receive(text: string): void {
    this.count(text);
    this.output += text;
    const end = this.output.indexOf('\n');
    if (end < 0 || this.hasEnded) return;
    const { pending, output } = this;
    this.pending = undefined;
    this.output = '';
    pending?.resolve(output.slice(0, end));
    if (!pending || output.length > end + 1) this.end('spoke out of turn');
  }

  private count(text: string): void {
    this.bytes += Buffer.byteLength(text);
    if (this.bytes > MAX_OUTPUT_BYTES) this.end(`wrote over ${MAX_OUTPUT_BYTES} bytes`);
  }
}

function yieldToControl(pid: number | undefined): void {
  try {
    if (pid !== undefined) setPriority(pid, constants.priority.PRIORITY_LOW);
  } catch {
    // It has ended already, which its `close` reports.
  }
}

import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

export const LOOPBACK = '127.0.0.1';
export const PROJECT_FOLDER = join(import.meta.dirname, '../..');

/** Polls until `check` stops throwing. The deadline is long, as it only costs time when a test fails. */
export function eventually<Result>(check: () => Result, timeoutMs = 30_000): Promise<Result> {
  return vi.waitFor(check, { timeout: timeoutMs, interval: 20 });
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'casement-'));
  // A folder may hold a whole node_modules.
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }), 120_000);
  return folder;
}

/** Below the range that the kernel hands out, so that nothing takes it while its server restarts. */
export async function freePort(): Promise<number> {
  const port = randomInt(20_000, 32_000);
  const server = createServer();
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch {
    return freePort();
  }
  await once(server.close(), 'close');
  return port;
}

export interface ProgramOptions {
  cwd?: string;
  /** Added to this process's variables. `undefined` removes one. */
  env?: NodeJS.ProcessEnv;
}

/** A child process that ends with its test at the latest, and whose output is shown if that fails. */
export class Program {
  stdout = '';
  stderr = '';
  /** The exit code, or the signal that ended it. */
  readonly exited: Promise<number | string>;
  readonly child: ChildProcess;

  constructor([file = '', ...args]: string[], { cwd, env }: ProgramOptions = {}) {
    this.child = spawn(file, args, { cwd, env: { ...process.env, ...env } });
    this.child.stdout?.setEncoding('utf8').on('data', (text) => {
      this.stdout += text;
    });
    this.child.stderr?.setEncoding('utf8').on('data', (text) => {
      this.stderr += text;
    });
    this.child.on('error', (error) => {
      this.stderr += error.message;
    });
    this.exited = new Promise((resolve) =>
      this.child.on('close', (code, signal) => resolve(code ?? `${signal}`)),
    );
    onTestFinished(async ({ task }) => {
      await this.end('SIGKILL');
      if (task.result?.state === 'fail' && this.stderr)
        console.error(`${file}:\n${this.stderr.slice(-3000)}`);
    });
  }

  end(signal: NodeJS.Signals): Promise<number | string> {
    this.child.kill(signal);
    return this.exited;
  }

  /** Waits until standard error matches. */
  logged(pattern: RegExp, timeoutMs?: number): Promise<RegExpExecArray> {
    return eventually(() => {
      const match = pattern.exec(this.stderr);
      if (!match) throw new Error(`${pattern} was never logged`);
      return match;
    }, timeoutMs);
  }
}

/** Runs a command that must succeed, and returns its standard output. */
export async function outputOf(command: string[], options?: ProgramOptions): Promise<string> {
  const program = new Program(command, options);
  const status = await program.exited;
  if (status !== 0)
    throw new Error(`${command.join(' ')} ended with ${status}: ${program.stderr.slice(-3000)}`);
  return program.stdout;
}

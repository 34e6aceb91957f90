import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { messageOf } from '../../common/errors.ts';
import { killGroup } from '../../common/kill-group.ts';
import type { OwnOrder, Runner } from '../runner.ts';

const MAX_HEAP_MB = 64;
/** This limit also covers buffers, which are outside the heap, and Node's own needs. */
const MAX_DATA_MB = 256;
/** After Node 22, V8 sets this much aside for machine code as it starts, and the kernel counts it as data. */
const UNUSED_DATA_MB = Number.parseInt(process.versions.node, 10) > 22 ? 256 : 0;
/** Ends a spinning tool whose gateway was killed before it could. */
const MAX_CPU_SECONDS = 600;
const LIMITED = `ulimit -c 0 && ulimit -d ${(MAX_DATA_MB + UNUSED_DATA_MB) * 1024} && ulimit -t ${MAX_CPU_SECONDS} && exec nice -n 10 "$@"`;

type Hook = Exclude<keyof Runner, 'close'>;

export interface HookCall {
  id: number;
  hook: Hook;
  /** These are the hook's arguments, less the signal. */
  inputs: unknown[];
}

export type HookReply = { id: number } & ({ output: unknown } | { error: string });

/** An error outside any hook, which ends the process. */
export type Crash = { crash: string };

/** Runs sent code in a process of its own. A thread would share the gateway's memory, and its crashes. */
export function processRunner(order: OwnOrder): Runner {
  const worker = createRequire(import.meta.url).resolve('#tool-worker');
  const node = [process.execPath, `--max-old-space-size=${MAX_HEAP_MB}`, '--v8-pool-size=1', worker];
  const child = spawn('/bin/sh', ['-c', LIMITED, 'sh', ...node], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    // The service's own environment holds the broker's password.
    env: { PATH: process.env.PATH, TZ: process.env.TZ },
    // The child leads its own process group, so that ending it also ends what it started.
    detached: true,
  });
  const waiting = new Map<number, (reply: HookReply) => void>();
  let calls = 0;
  let ending: string | undefined;

  const end = (reason: string): void => {
    if (ending !== undefined) return;
    ending = reason;
    for (const [id, settle] of waiting) settle({ id, error: reason });
    killGroup(child.pid);
  };
  child.on('error', (error) => end(`The tool's process failed: ${messageOf(error)}.`));
  child.on('exit', (code, signal) =>
    end(`The tool's process ended with ${signal ?? `status ${code}`}. It may have run out of memory.`),
  );
  child.on('message', (reply: (HookReply & Partial<Crash>) | null) => {
    if (reply?.crash !== undefined) end(`The tool failed: ${reply.crash}`);
    else if (reply) waiting.get(reply.id)?.(reply);
  });
  child.send(order);

  const remote = <Output>(hook: Hook, inputs: unknown[], signal: AbortSignal): Promise<Output> =>
    new Promise((resolve, reject) => {
      if (ending !== undefined) throw new Error(ending);
      const id = calls++;
      waiting.set(id, (reply) => {
        waiting.delete(id);
        if ('output' in reply) resolve(reply.output as Output);
        else reject(new Error(reply.error));
      });
      signal.addEventListener('abort', () => end(messageOf(signal.reason)));
      child.send({ id, hook, inputs } satisfies HookCall);
    });
  return {
    distribute: (message, call, signal) => remote('distribute', [message, call], signal),
    act: (part, call, signal) => remote('act', [part, call], signal),
    validate: (answer, signal) => remote('validate', [answer], signal),
    collate: (results, call, signal) => remote('collate', [results, call], signal),
    close: () => end('The run has ended or expired.'),
  };
}

import { once } from 'node:events';
import { createRequire } from 'node:module';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { codeOf, InputError } from './errors.ts';
import { type Reply, replyWhenDone, unwrap } from './reply.ts';

const MAX_HEAP_MB = 256;
const DEFAULT_TIMEOUT_MS = 60_000;

/**
 * Does one job on a thread that ends with it, so that neither its time nor its memory is control's. `entry` is a
 * module that calls `answerWith`, and `job` names the work in errors.
 */
export async function runOnThread<Result>(
  job: string,
  entry: string,
  input: unknown,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<Result> {
  const worker = new Worker(createRequire(import.meta.url).resolve(entry), {
    workerData: input,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB, maxYoungGenerationSizeMb: 8 },
  });
  const signal = Number.isFinite(timeoutMs) ? AbortSignal.timeout(timeoutMs) : undefined;
  const [reply] = (await once(worker, 'message', { signal }).catch((error: unknown) => {
    void worker.on('error', () => {}).terminate();
    if (signal?.aborted) throw new Error(`${job} took over ${timeoutMs / 1000} s.`);
    if (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY') throw new InputError(`${job} needs too much memory.`);
    throw error;
  })) as [Reply];
  return unwrap(reply);
}

/** This is the thread's side of `runOnThread`. */
export function answerWith<Input>(work: (input: Input) => unknown): void {
  void replyWhenDone(() => work(workerData)).then((reply) => parentPort?.postMessage(reply));
}

import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { type Reply, unwrap } from '../common/reply.ts';
import { spoken } from '../language/spoken.ts';
import type { History } from '../store/storage.ts';
import { type Clock, MINUTE_MS, type Timer } from '../time/clock.ts';
import type { Jobs } from './reader-jobs.ts';
import { MAX_CHART_POLL_MS } from './spans.ts';

/** A room view opens on a day's chart and keeps asking, so its year never waits for the thread to start. */
const IDLE_MS = MAX_CHART_POLL_MS + MINUTE_MS;
const MAX_HEAP_MB = 256;

export type FromReaderThread = { method: keyof History; args: unknown[] } | { reply: Reply };

/** Unpacks and sums history on a thread of its own, so that control's thread only passes pages along. */
export class ReaderThread {
  private worker: Worker | undefined;
  private idle: Timer | undefined;
  private readonly closing = new AbortController();

  constructor(
    private readonly history: History,
    private readonly clock: Clock,
  ) {}

  /** Call it for one job at a time. */
  async run<Name extends keyof Jobs>(
    job: Name,
    request: Parameters<Jobs[Name]>[1],
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    return unwrap<never>(await this.exchange({ job, request, language: spoken.language }));
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.end();
  }

  private async exchange(first: unknown): Promise<Reply> {
    const { signal } = this.closing;
    signal.throwIfAborted();
    this.idle?.cancel();
    this.worker ??= new Worker(createRequire(import.meta.url).resolve('#reader-worker'), {
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB, maxYoungGenerationSizeMb: 4 },
    }).on('error', () => void this.end());
    const { worker } = this;
    try {
      for (let message = first; ; ) {
        worker.postMessage(message);
        const [sent] = (await once(worker, 'message', { signal })) as [FromReaderThread];
        if ('reply' in sent) {
          this.idle = this.clock.after(IDLE_MS, () => void this.end());
          return sent.reply;
        }
        message = await Reflect.apply(this.history[sent.method], undefined, sent.args);
      }
    } catch (error) {
      await this.end();
      throw error;
    }
  }

  private async end(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    this.idle?.cancel();
    await worker?.terminate();
  }
}

import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { History } from '../store/storage.ts';
import { type Clock, MINUTE_MS, type Timer } from '../time/clock.ts';
import type { ChartRequest } from './chart.ts';
import { SLOWEST_CHART_POLL_MS } from './spans.ts';

/** A room view opens on a day's chart and keeps asking, so its year never waits for the thread to start. */
const IDLE_MS = SLOWEST_CHART_POLL_MS + MINUTE_MS;
const MAX_HEAP_MB = 256;

export type FromChartThread = { method: keyof History; args: unknown[] } | { json: string };

/** Unpacks and sums history on a thread of its own, so that control's thread only passes text along. */
export class ChartThread {
  private worker: Worker | undefined;
  private idle: Timer | undefined;
  private readonly closing = new AbortController();

  constructor(
    private readonly history: History,
    private readonly clock: Clock,
  ) {}

  /** Resolves to a `ChartAnswer` as JSON. Call it for one chart at a time. */
  async draw(request: ChartRequest): Promise<string> {
    const { signal } = this.closing;
    signal.throwIfAborted();
    this.idle?.cancel();
    this.worker ??= new Worker(createRequire(import.meta.url).resolve('#chart-worker'), {
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB, maxYoungGenerationSizeMb: 4 },
    }).on('error', () => void this.end());
    const { worker } = this;
    try {
      for (let message: unknown = request; ; ) {
        worker.postMessage(message);
        const [reply] = (await once(worker, 'message', { signal })) as [FromChartThread];
        if ('json' in reply) {
          this.idle = this.clock.after(IDLE_MS, () => void this.end());
          return reply.json;
        }
        message = await Reflect.apply(this.history[reply.method], undefined, reply.args);
      }
    } catch (error) {
      await this.end();
      throw error;
    }
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.end();
  }

  private async end(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    this.idle?.cancel();
    await worker?.terminate();
  }
}

import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { capacityOf, type QueueOptions } from './backlog.ts';
import { checkCount } from './checks.ts';
import { mapAsync } from './map-async.ts';
import { type Oplet, unary } from './oplet.ts';

export interface ParallelOptions extends QueueOptions {
  /** Default: one for each core. */
  workers?: number;
}

type Reply = { result: unknown } | { error: unknown };

/** Starts threads as they are needed. Each has one tuple at a time, so its death costs no more. */
class WorkerPool {
  private readonly idle = new Set<Worker>();
  private readonly working = new Map<Worker, (reply: Reply) => void>();

  constructor(private readonly moduleUrl: string) {}

  async convert(tuple: unknown): Promise<unknown> {
    const [worker = this.startWorker()] = this.idle;
    worker.postMessage(tuple);
    this.idle.delete(worker);
    const reply = await new Promise<Reply>((resolve) => this.working.set(worker, resolve));
    if ('error' in reply) throw reply.error;
    return reply.result;
  }

  close(): Promise<unknown> {
    return Promise.all([...this.idle, ...this.working.keys()].map((worker) => worker.terminate()));
  }

  private startWorker(): Worker {
    const url = pathToFileURL(createRequire(import.meta.url).resolve('#map-worker'));
    // A thread inherits --input-type from a program given as text, and would then refuse to start from a file.
    const worker = new Worker(`import(${JSON.stringify(url)})`, { eval: true, workerData: this.moduleUrl });
    const settle = (reply: Reply, isAlive: boolean): void => {
      this.working.get(worker)?.(reply);
      this.working.delete(worker);
      if (isAlive) this.idle.add(worker);
      else this.idle.delete(worker);
    };
    worker.on('message', (reply) => settle(reply, true));
    worker.on('error', (error) => settle({ error }, false));
    worker.on('exit', () => settle({ error: new Error('The worker thread ended') }, false));
    this.idle.add(worker);
    return worker;
  }
}

/** Maps on worker threads with a module's default export. Results keep their tuples' order. */
export function parallelMap<In, Out>(module: URL | string, options: ParallelOptions = {}): Oplet<In, Out> {
  const moduleUrl = String(String(module).startsWith('file:') ? module : pathToFileURL(String(module)));
  const capacity = capacityOf(options);
  const concurrency = checkCount('workers', options.workers ?? availableParallelism());
  return unary((context) => {
    const pool = new WorkerPool(moduleUrl);
    const convert = (tuple: In): Promise<Out> => pool.convert(tuple) as Promise<Out>;
    const running = mapAsync(convert, { capacity, concurrency }).open(context);
    return {
      ...running,
      stop(isFinal) {
        running.stop?.(isFinal);
        return pool.close();
      },
    };
  });
}

import type { Consumer } from './consumer.ts';
import type { Container } from './container.ts';
import type { Pacing } from './pump.ts';

export interface Piece<Task, Result> {
  job: string;
  index: number;
  isDone: boolean;
  task?: Task;
  result?: Result;
  error?: string;
}

interface Running<Result> {
  undone: Set<number>;
  resolve(results: Result[]): void;
  reject(error: Error): void;
}

/** A master writes tasks, polling workers turn each into a result, and the master gathers those. */
export class MasterWorker<Task, Result> {
  private readonly running = new Map<string, Running<Result>>();

  constructor(private readonly container: Container<Piece<Task, Result>>) {
    container.notify({ kinds: ['write'], template: { isDone: true } }, ({ value }) => {
      if (this.running.get(value.job)?.undone.delete(value.index)) this.gatherIfDone(value.job);
    });
  }

  work(worker: (task: Task, signal: AbortSignal) => Result | Promise<Result>, pacing: Pacing = {}): Consumer {
    return this.container.poll(
      {
        ...pacing,
        template: { isDone: false },
        onGiveUp: ({ value: { job, index } }, error) => ({ job, index, isDone: true, error }),
      },
      async ({ value: { job, index, task } }, signal) => {
        return { job, index, isDone: true, result: await worker(task as Task, signal) };
      },
    );
  }

  /** Resolves to the results in the tasks' order. After a restart, the same job name carries on where it was. */
  run(job: string, tasks: readonly Task[]): Promise<Result[]> {
    return new Promise((resolve, reject) => {
      if (this.running.has(job)) throw new Error(`Job ${job} is already running.`);
      let pieces = this.container.read({ template: { job } });
      if (pieces.length > 0 && pieces.length !== tasks.length)
        throw new Error(`Job ${job} was begun with ${pieces.length} tasks, not ${tasks.length}.`);
      try {
        if (pieces.length === 0)
          pieces = tasks.map((task, index) => this.container.write({ job, index, isDone: false, task }));
      } catch (error) {
        this.takePieces(job);
        throw error;
      }
      const undone = new Set(pieces.flatMap(({ value }) => (value.isDone ? [] : [value.index])));
      this.running.set(job, { undone, resolve, reject });
      this.gatherIfDone(job);
    });
  }

  /** Jobs that are running reject, and stay in the store. */
  close(): void {
    this.container.close();
    for (const [job, { reject }] of this.running)
      reject(new Error(`The store was closed during job ${job}.`));
    this.running.clear();
  }

  private gatherIfDone(job: string): void {
    const running = this.running.get(job);
    if (running?.undone.size !== 0) return;
    this.running.delete(job);
    const pieces = this.takePieces(job).sort((a, b) => a.index - b.index);
    const failed = pieces.find(({ error }) => error !== undefined);
    if (failed) running.reject(new Error(`Task ${failed.index} of job ${job} failed: ${failed.error}`));
    else running.resolve(pieces.map(({ result }) => result as Result));
  }

  private takePieces(job: string): Piece<Task, Result>[] {
    return this.container.take({ template: { job } }, Number.POSITIVE_INFINITY).map(({ value }) => value);
  }
}

import type { Consumable } from './consumable.ts';
import type { Consumer } from './consumer.ts';
import type { Entry } from './entries.ts';
import type { Pacing } from './pacing.ts';
import type { Selector } from './selector.ts';

export interface Piece<Task, Result> {
  job: string;
  index: number;
  isDone: boolean;
  task?: Task;
  result?: Result;
  error?: string;
}

type Entries<Value> = Entry<Value>[] | Promise<Entry<Value>[]>;

/** A container, in this process or shared. */
interface Holder<Value extends object, Handle> extends Consumable<Value, Handle> {
  writeAll(values: readonly Value[]): Entries<Value>;
  get(id: string): unknown;
  read(selector: Selector<Value>): Entries<Value>;
  take(selector: Selector<Value>, limit: number): Entries<Value>;
  close(): unknown;
}

interface Running {
  undone: Set<number>;
  wake(): void;
}

/** A master writes tasks, polling workers turn each into a result, and the master gathers those. */
export class MasterWorker<Task, Result, Handle = Consumer> {
  private readonly running = new Map<string, Running>();
  private listening: Handle | undefined;
  private isClosed = false;

  constructor(private readonly container: Holder<Piece<Task, Result>, Handle>) {}

  work(worker: (task: Task, signal: AbortSignal) => Result | Promise<Result>, pacing: Pacing = {}): Handle {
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
  async run(job: string, tasks: readonly Task[]): Promise<Result[]> {
    if (this.running.has(job)) throw new Error(`Job ${job} is already running.`);
    const undone = new Set(tasks.keys());
    const woken = new Promise<void>((wake) => this.running.set(job, { undone, wake }));
    try {
      await this.listen();
      for (const { value } of await this.begin(job, tasks)) if (value.isDone) undone.delete(value.index);
      if (undone.size > 0) await woken;
      if (this.isClosed) throw new Error(`The store was closed during job ${job}.`);
      return await this.gather(job);
    } finally {
      this.running.delete(job);
    }
  }

  /** Jobs that are running reject, and stay in the store. */
  close(): void {
    this.isClosed = true;
    this.container.close();
    for (const { wake } of this.running.values()) wake();
  }

  /** Only a master listens, so that a process of workers alone costs no copy of each result. */
  private async listen(): Promise<void> {
    this.listening ??= this.container.notify(
      { kinds: ['write'], template: { isDone: true }, mostAttempts: Number.POSITIVE_INFINITY },
      async ({ id, value }) => {
        const running = this.running.get(value.job);
        // One that is gone belongs to an earlier job of the same name.
        if (!running || !(await this.container.get(id))) return;
        if (running.undone.delete(value.index) && running.undone.size === 0) running.wake();
      },
    );
    try {
      await this.listening;
    } catch (error) {
      this.listening = undefined;
      throw error;
    }
  }

  private async begin(job: string, tasks: readonly Task[]): Promise<Entry<Piece<Task, Result>>[]> {
    const pieces = await this.container.read({ template: { job } });
    if (pieces.length === 0)
      return this.container.writeAll(tasks.map((task, index) => ({ job, index, isDone: false, task })));
    // A search may meet both a task and the result that has just replaced it.
    const count = new Set(pieces.map(({ value }) => value.index)).size;
    if (count !== tasks.length)
      throw new Error(`Job ${job} was begun with ${count} tasks, not ${tasks.length}.`);
    return pieces;
  }

  private async gather(job: string): Promise<Result[]> {
    const taken = await this.container.take({ template: { job } }, Number.POSITIVE_INFINITY);
    const pieces = taken.map(({ value }) => value).sort((a, b) => a.index - b.index);
    const failed = pieces.find(({ error }) => error !== undefined);
    if (failed) throw new Error(`Task ${failed.index} of job ${job} failed: ${failed.error}`);
    return pieces.map(({ result }) => result as Result);
  }
}

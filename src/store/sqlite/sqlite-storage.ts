import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InputError } from '../../common/errors.ts';
import type { Log } from '../../common/log.ts';
import { failureReply, type Reply, unwrap } from '../../common/reply.ts';
import type { Upkeep } from '../segments/segment.ts';
import { type Batch, historyThrough, type Snapshot, type Storage, type StoredRecord } from '../storage.ts';
import type { DatabaseFile } from './database-file.ts';
import { claimFolder, type FolderClaim } from './folder-claim.ts';
import type { Method, StorageCall } from './serve.ts';

export const DATABASE_NAME = 'casement.db';

/** SQLite on a worker thread, so that a slow card never delays a motor's stop. */
export class SqliteStorage implements Storage {
  readonly history = historyThrough((method, args) => this.call('lookUp', method, args));
  readonly upkeep: Upkeep = {
    seal: (...args) => this.call('seal', ...args),
    digestOlder: (stream) => this.call('digestOlder', stream),
    survey: () => this.call('survey'),
    purge: (segment) => this.call('purge', segment),
    evict: (segment) => this.call('evict', segment),
    hold: (isHeld) => this.call('hold', isHeld),
  };
  /** Takes each connection to the folder's claim. Until it is replaced, callers are turned away. */
  onConnection = (socket: Socket): void => void socket.destroy();
  private claim: FolderClaim | undefined;
  private worker: Worker | undefined;
  private readonly awaitingReply: ((reply: Reply) => void)[] = [];

  constructor(
    private readonly folder: string,
    private readonly log: Log,
    /** The storage thread's module, for a program that has its own way to summarise sealed hours. */
    private readonly workerName = '#sqlite-worker',
  ) {}

  /** Lets the thread load SQLite while the caller does other things. It touches no file. */
  startThread(): void {
    this.worker ??= this.startWorker();
  }

  /** Rejects if the folder is another service's or is no use. A failing disk is left for `open` to report. */
  async prepare(): Promise<void> {
    await this.start().catch((error: unknown) => {
      if (error instanceof InputError) throw new InputError(`${error.message} Or choose another --data.`);
    });
  }

  async open(): Promise<Snapshot> {
    await this.start();
    const { snapshot, setAsidePath } = await this.call('open');
    if (setAsidePath)
      this.log.warn(`The database was damaged. It is kept as ${setAsidePath}; a new one is in use.`);
    return snapshot;
  }

  write(batch: Batch): Promise<void> {
    return this.call('write', batch);
  }

  read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]> {
    return this.call('read', stream, afterSequence, limit);
  }

  async close(): Promise<void> {
    try {
      if (this.worker) await this.call('close');
    } finally {
      await this.worker?.terminate();
      this.claim?.release();
      this.claim = undefined;
    }
  }

  private async start(): Promise<void> {
    this.claim ??= await claimFolder(this.folder, (socket) => this.onConnection(socket));
    this.startThread();
  }

  private startWorker(): Worker {
    const worker = new Worker(createRequire(import.meta.url).resolve(this.workerName), {
      workerData: join(this.folder, DATABASE_NAME),
      resourceLimits: { maxYoungGenerationSizeMb: 1 },
    });
    let cause = 'the storage thread ended';
    worker.on('message', (reply: Reply) => this.awaitingReply.shift()?.(reply));
    worker.on('error', (error) => {
      cause = error.message;
    });
    worker.on('exit', () => {
      this.worker = undefined;
      for (const settle of this.awaitingReply.splice(0)) settle(failureReply(cause));
    });
    return worker;
  }

  private call<Name extends Method>(
    method: Name,
    ...args: Parameters<DatabaseFile[Name]>
  ): Promise<ReturnType<DatabaseFile[Name]>> {
    return new Promise<Reply>((resolve) => {
      if (!this.worker) throw new Error('the storage thread is not running');
      this.worker.postMessage({ method, args } satisfies StorageCall);
      this.awaitingReply.push(resolve);
    }).then(unwrap<ReturnType<DatabaseFile[Name]>>);
  }
}

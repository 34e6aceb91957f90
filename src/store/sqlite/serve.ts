import { parentPort } from 'node:worker_threads';
import { replyOf } from '../../common/reply.ts';
import type { DatabaseFile } from './database-file.ts';

export type Method = keyof DatabaseFile;

export interface StorageCall {
  method: Method;
  args: unknown[];
}

/** Makes this thread the storage thread. Replies come in the order of their calls. */
export function serve(file: DatabaseFile): void {
  parentPort?.on('message', ({ method, args }: StorageCall) =>
    parentPort?.postMessage(replyOf(() => Reflect.apply(file[method], file, args))),
  );
}

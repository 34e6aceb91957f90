import { parentPort } from 'node:worker_threads';
import { InputError, messageOf } from '../../common/errors.ts';
import type { DatabaseFile } from './database-file.ts';

export type Method = keyof DatabaseFile;

export interface StorageCall {
  method: Method;
  args: unknown[];
}

/** Replies come in the order of their calls. */
export type StorageReply = { value: unknown } | { error: string; isInputError: boolean };

/** Makes this thread the storage thread. */
export function serve(file: DatabaseFile): void {
  parentPort?.on('message', (call: StorageCall) => parentPort?.postMessage(answer(file, call)));
}

function answer(file: DatabaseFile, { method, args }: StorageCall): StorageReply {
  try {
    return { value: Reflect.apply(file[method], file, args) };
  } catch (error) {
    return { error: messageOf(error), isInputError: error instanceof InputError };
  }
}

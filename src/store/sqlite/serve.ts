import { parentPort } from 'node:worker_threads';
import { InputError, messageOf } from '../../common/errors.ts';
import type { DatabaseFile } from './database-file.ts';

export type Method = keyof DatabaseFile;

export interface Call {
  method: Method;
  args: unknown[];
}

/** Replies come in the order of their calls. */
export type Reply = { value: unknown } | { error: string; isInputError: boolean };

/** Makes this thread the storage thread. */
export function serve(file: DatabaseFile): void {
  parentPort?.on('message', (call: Call) => parentPort?.postMessage(answer(file, call)));
}

function answer(file: DatabaseFile, { method, args }: Call): Reply {
  try {
    return { value: Reflect.apply(file[method], file, args) };
  } catch (error) {
    return { error: messageOf(error), isInputError: error instanceof InputError };
  }
}

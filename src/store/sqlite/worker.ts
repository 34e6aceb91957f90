import { parentPort, workerData } from 'node:worker_threads';
import { InputError, messageOf } from '../../common/errors.ts';
import { DatabaseFile } from './database-file.ts';

export type Method = keyof DatabaseFile;

export interface Call {
  method: Method;
  args: unknown[];
}

/** Replies come in the order of their calls. */
export type Reply = { value: unknown } | { error: string; isInputError: boolean };

const file = new DatabaseFile(workerData as string);

function answer({ method, args }: Call): Reply {
  try {
    return { value: Reflect.apply(file[method], file, args) };
  } catch (error) {
    return { error: messageOf(error), isInputError: error instanceof InputError };
  }
}

parentPort?.on('message', (call: Call) => parentPort?.postMessage(answer(call)));

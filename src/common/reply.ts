import { InputError, messageOf } from './errors.ts';

/** The outcome of a call to another thread or process. It keeps whether a failure was the user's fault. */
export type Reply = { value: unknown } | { error: string; isInputError: boolean };

export function failureReply(error: unknown): Reply {
  return { error: messageOf(error), isInputError: error instanceof InputError };
}

export function replyOf(work: () => unknown): Reply {
  try {
    return { value: work() };
  } catch (error) {
    return failureReply(error);
  }
}

export function replyWhenDone(work: () => unknown): Promise<Reply> {
  return Promise.resolve()
    .then(work)
    .then((value) => ({ value }), failureReply);
}

/** Returns the reply's value, or throws its error on this side. */
export function unwrap<Value>(reply: Reply): Value {
  if ('value' in reply) return reply.value as Value;
  throw reply.isInputError ? new InputError(reply.error) : new Error(reply.error);
}

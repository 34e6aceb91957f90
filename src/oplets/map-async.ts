import { Backlog, capacityOf, type QueueOptions, stoppedMidway } from './backlog.ts';
import { checkCount } from './checks.ts';
import { type Oplet, unary } from './oplet.ts';
import { Permits } from './permits.ts';

export interface AsyncOptions extends QueueOptions {
  /** This is how many tuples may be under way at once. */
  concurrency?: number;
}

/** Makes a map whose function returns a promise. Results keep their tuples' order, and a rejection costs one. */
export function mapAsync<In, Out>(
  convert: (tuple: In) => Promise<Out | undefined>,
  options: AsyncOptions = {},
): Oplet<In, Out> {
  const capacity = capacityOf(options);
  const concurrency = checkCount('concurrency', options.concurrency ?? 1);
  return unary((context) => {
    const emit = context.output(0);
    const permits = new Permits(concurrency);
    let isStopped = false;
    let lastEmitted = Promise.resolve();
    const begin = (tuple: In): void => {
      const converting = (async () => convert(tuple))().catch((error) => void context.fail(error));
      lastEmitted = lastEmitted.then(async () => {
        const converted = await converting;
        if (converted !== undefined && isStopped) context.fail(stoppedMidway());
        else if (converted !== undefined) emit(converted);
        permits.release();
      });
    };
    const backlog = new Backlog(context, begin, (retry) => permits.take(retry));
    return {
      accept: (tuple) => backlog.offer(tuple, capacity),
      busy: backlog.untilEmpty,
      async pending() {
        await backlog.untilEmpty();
        await lastEmitted;
      },
      stop() {
        isStopped = true;
        backlog.abandon();
      },
    };
  });
}

import { once } from 'node:events';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { replyWhenDone } from '../common/reply.ts';
import { historyThrough } from '../store/storage.ts';
import { JOBS, type Jobs } from './reader-jobs.ts';
import type { FromReaderThread } from './reader-thread.ts';

const port = parentPort as MessagePort;

/** The two threads take turns, so the next message is always the answer. */
async function exchange(message?: FromReaderThread): Promise<never> {
  if (message) port.postMessage(message);
  const [answer] = await once(port, 'message');
  return answer as never;
}

const history = historyThrough((method, args) => exchange({ method, args }));
for (let next: { job: keyof Jobs; request: never } = await exchange(); ; ) {
  const { job, request } = next;
  next = await exchange({ reply: await replyWhenDone(() => JOBS[job](history, request)) });
}

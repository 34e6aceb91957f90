import { once } from 'node:events';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { replyWhenDone } from '../common/reply.ts';
import type { Language } from '../language/locales.ts';
import { speak } from '../language/spoken.ts';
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
for (let next: { job: keyof Jobs; request: never; language: Language } = await exchange(); ; ) {
  const { job, request, language } = next;
  await speak(language);
  next = await exchange({ reply: await replyWhenDone(() => JOBS[job](history, request)) });
}

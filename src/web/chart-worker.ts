import { once } from 'node:events';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { historyThrough } from '../store/storage.ts';
import { drawChart } from './chart.ts';
import type { FromChartThread } from './chart-thread.ts';

const port = parentPort as MessagePort;

/** The two threads take turns, so the next message is always the answer. */
async function exchange(message?: FromChartThread): Promise<never> {
  if (message) port.postMessage(message);
  const [answer] = await once(port, 'message');
  return answer as never;
}

const history = historyThrough((method, args) => exchange({ method, args }));
for (let request = await exchange(); ; ) {
  request = await exchange({ json: JSON.stringify(await drawChart(history, request)) });
}

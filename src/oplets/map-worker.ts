import { parentPort, workerData } from 'node:worker_threads';

const { default: convert } = await import(workerData);
if (typeof convert !== 'function') throw new TypeError(`${workerData} must export a function as its default`);

parentPort?.on('message', async (tuple) => {
  try {
    parentPort?.postMessage({ result: await convert(tuple) });
  } catch (error) {
    // What cannot be copied between threads is reported by a DOMException, which cannot be either.
    parentPort?.postMessage({ error: error instanceof DOMException ? new Error(error.message) : error });
  }
});

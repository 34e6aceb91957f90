import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../common/errors.ts';
import { leaveRootFor } from '../../common/service-account.ts';
import type { Ports } from '../ports.ts';

const MAX_HEAP_MB = 64;

/** Runs in the thread. It is text so that it needs no file of its own beside the bundle. */
const HOST_SOURCE = `
const { parentPort, workerData: { url, options } } = require('node:worker_threads');
let transfers = Promise.resolve();
let transfer;
const onBus = (request) => {
  const result = transfers.then(() => new Promise((resolve, reject) => {
    transfer = { resolve, reject };
    parentPort.postMessage({ request });
  }));
  transfers = result.catch(() => {});
  return result;
};
const context = {
  options,
  i2c: (bus) => ({
    write: (address, bytes) => onBus({ bus, address, bytes: Uint8Array.from(bytes) }),
    read: (address, length) => onBus({ bus, address, length }),
  }),
};
const started = import(url).then(async (loaded) => {
  const driver = loaded.read ? loaded : loaded.default;
  if (typeof driver?.read !== 'function') throw new Error('It exports no "read" function.');
  await driver.start?.(context);
  return driver;
});
parentPort.on('message', async ({ isRead, bytes, failure }) => {
  if (isRead) parentPort.postMessage({ value: await (await started).read(context) });
  else if (failure) transfer.reject(new Error(failure));
  else transfer.resolve(bytes);
});
`;

type I2cRequest = { bus: number; address: number } & ({ bytes: Uint8Array } | { length: number });

/** A user's module on a thread of its own, where no throw, endless loop or exit of its can reach the service. */
export class ModuleThread {
  private readonly worker: Worker;
  private failure: Error | undefined;
  private call: { resolve(value: unknown): void; reject(error: Error): void } | undefined;

  constructor(
    file: string,
    options: object,
    private readonly ports: Ports,
  ) {
    leaveRootFor(file);
    this.worker = new Worker(HOST_SOURCE, {
      eval: true,
      execArgv: [],
      workerData: { url: pathToFileURL(file).href, options },
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    });
    this.worker.on('error', (error) => this.fail(messageOf(error)));
    this.worker.on('exit', () => this.fail('It exited.'));
    this.worker.on('message', (message: { request?: I2cRequest; value?: unknown } | null) => {
      if (message?.request) void this.transfer(message.request);
      else this.call?.resolve(message?.value);
    });
  }

  /** Resolves with what the module's `read` returns. The thread ends at the first thing that the module throws. */
  read(): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      this.call = { resolve, reject };
      this.worker.postMessage({ isRead: true });
    });
  }

  /** Resolves once the thread has gone, which one that is stuck in a system call does not. */
  end(): Promise<unknown> {
    return this.worker.terminate();
  }

  private fail(message: string): void {
    this.failure ??= new Error(message);
    this.call?.reject(this.failure);
  }

  private async transfer(request: I2cRequest): Promise<void> {
    try {
      const bus = this.ports.i2c(request.bus);
      const bytes = await ('bytes' in request
        ? bus.write(request.address, request.bytes)
        : bus.read(request.address, request.length));
      this.worker.postMessage({ bytes });
    } catch (error) {
      this.worker.postMessage({ failure: messageOf(error) });
    }
  }
}

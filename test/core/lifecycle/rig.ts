import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { planLifeCycles } from '../../../src/automation/plan.ts';
import { LifeCycleService } from '../../../src/automation/service.ts';
import { Store } from '../../../src/store/store.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { eventually } from '../../support/processes.ts';
import { Disk, tempFolder } from '../disk.ts';
import { file, transfer } from './models.ts';

export const HANDLER = [process.execPath, join(import.meta.dirname, 'handler.cjs')];

let runs = 0;

/** The service on real SQLite and real handler programs, in virtual time. Its one handler is named `counter`. */
export async function startService({
  disk = new Disk(),
  on = {},
  handler = {},
  rooms = {},
  builtIn = [],
} = {}) {
  const [clock, folder, warnings, listeners] = [new VirtualClock(), tempFolder(), [], new Map()];
  const log = { info() {}, warn: (message) => warnings.push(message) };
  const store = await Store.open({ storage: disk.mount(), clock, log, maxWaitingRecords: 5000 });
  const site = {
    lifecycles: { File: file, Transfer: { ...transfer, on } },
    handlers: { counter: { command: HANDLER, timeoutSeconds: 5, ...handler } },
    rooms,
  };
  const onDecision = (room, listener) => {
    listeners.set(room, listener);
    return () => listeners.delete(room);
  };
  const service = new LifeCycleService(planLifeCycles(site, folder), {
    store,
    clock,
    log,
    dataFolder: folder,
    run: `run${++runs}`,
    builtIn: () => builtIn,
    onDecision,
  });
  onTestFinished(() => service.close());

  const ask = (action, request, caller = {}) => service.answer(action, request, { name: 'test', ...caller });
  const events = async (watch = {}) => (await ask('watch', { after: 0, ...watch })).events;
  return {
    ...{ service, store, disk, clock, folder, warnings, listeners, ask, events },
    publish: (item, transition = 'begin', more = {}, caller = {}) =>
      ask('publish', { system: 'Transfer', item, transition, ...more }, caller),
    /** Waits until there are this many. */
    results: (count) =>
      eventually(async () => {
        await store.commit();
        const results = (await events()).filter(({ kind }) => kind === 'result');
        expect(results).toHaveLength(count);
        return results;
      }),
  };
}

import { StateObjects } from '../../../src/store/state-objects.ts';
import { Store } from '../../../src/store/store.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

export const lamp = {
  name: 'lamp',
  initial: { on: false },
  step: (_, event) =>
    event === 'press'
      ? { state: { on: true }, timers: { off: { afterMs: 20 * MINUTE_MS, event: 'off' } } }
      : { state: { on: false }, timers: { off: null } },
};

/** Notes each event's name, and does whatever else the event spells out. */
export const puppet = {
  name: 'puppet',
  initial: [],
  step(state, { name, fails, ...step }) {
    if (fails) throw new Error(fails);
    return { state: [...state, name], ...step };
  },
};

export const never = () => new Promise(() => {});
export const fail = () => Promise.reject(new Error('broken'));

/** One run of a program, with a clock of its own. To crash it, start another. */
export async function start(storage, { wallMs = 0, isEager = false } = {}) {
  const clock = new VirtualClock(wallMs);
  const warnings = [];
  const undelivered = [];
  const log = { info() {}, warn: (message) => warnings.push(message) };
  const store = await Store.open({ storage, clock, log, maxWaitingRecords: 100, isEager });
  const onUndelivered = (each) => undelivered.push(each);
  const objects = new StateObjects(store, clock, onUndelivered);
  const close = () => {
    objects.close();
    return store.close();
  };
  return { clock, store, objects, warnings, undelivered, close };
}

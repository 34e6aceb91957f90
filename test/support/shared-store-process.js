/** A service on a shared store, for tests that kill or freeze it. Its arguments are a URL, a role and its name. */
import { setTimeout as sleep } from 'node:timers/promises';
import { openStore } from 'casement/store';

const [url, role, name] = process.argv.slice(2);
const store = await openStore({ mode: 'postgres', url, username: 'admin' });

/** Notes what it hears from each sender. A `wind` sets a timer, whose ring is noted like any other event. */
const tally = {
  name: 'tally',
  initial: {},
  step(heard, { from, n, passTo, windMs }) {
    return {
      state: { ...heard, [from]: [...(heard[from] ?? []), n] },
      signals: passTo ? [{ to: `tally/${passTo}`, event: { from: `${from} passed on`, n } }] : [],
      timers: windMs ? { [`${from} ${n}`]: { afterMs: windMs, event: { from: `${from} rang`, n } } } : {},
    };
  },
};

if (role === 'tally') store.define(tally, () => console.log('step'));
if (role === 'worker') {
  const options = { template: { isTask: true }, fifo: { key: 'lane' }, workers: 2, leaseMs: 2000 };
  await store.container('jobs').poll(options, async ({ value: { lane, n } }) => {
    console.log(n);
    await sleep(20);
    return { lane, n, by: name };
  });
}
console.error('ready');

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { start } from './rig.ts';

const IDS = ['a', 'b', 'c'];
const id = fc.constantFrom(...IDS);
const action = fc.oneof(
  { weight: 6, arbitrary: fc.record({ from: id, route: fc.array(id, { minLength: 1, maxLength: 4 }) }) },
  { weight: 2, arbitrary: fc.record({ waitMs: fc.constantFrom(0, 1000) }) },
  { weight: 3, arbitrary: fc.constantFrom('commit', 'failed commit', 'crash', 'stumble') },
);

/** Passes each message along its route, numbering what it sends to each receiver. */
function relay(stumbles) {
  return {
    name: 'relay',
    initial: { sent: {}, heard: {} },
    mostAttempts: Number.POSITIVE_INFINITY,
    step({ sent, heard }, { from, number, route: [to, ...route] }, self) {
      if (from && stumbles.pop()) throw new Error('stumbled');
      const noted = from ? { ...heard, [from]: [...(heard[from] ?? []), number] } : heard;
      if (!to) return { state: { sent, heard: noted } };
      const count = sent[to] ?? 0;
      return {
        state: { sent: { ...sent, [to]: count + 1 }, heard: noted },
        signals: [{ to: `relay/${to}`, event: { from: self, number: count, route } }],
      };
    },
  };
}

test('across crashes, no committed signal is lost, used twice or taken out of order', async () => {
  const property = fc.asyncProperty(fc.array(action, { minLength: 15, maxLength: 60 }), async (actions) => {
    const disk = new Disk();
    const stumbles = [];
    const boot = async () => {
      const run = await start(disk.mount());
      const relays = run.objects.define(relay(stumbles));
      for (const each of IDS) if (!relays.get(each)) relays.create(each);
      return { ...run, relays };
    };
    let run = await boot();
    const hops = { asked: 0, committed: 0 };
    for (const next of actions) {
      disk.fault = next === 'failed commit' ? 'failing' : undefined;
      if (next === 'stumble') stumbles.push(true);
      else if (next === 'failed commit') await expect(run.store.commit()).rejects.toThrow();
      else if (next === 'commit') {
        await run.store.commit();
        hops.committed = hops.asked;
      } else if (next === 'crash') {
        run = await boot();
        hops.asked = hops.committed;
      } else if (next.route) {
        run.relays.get(next.from).send({ route: next.route });
        hops.asked += next.route.length;
      } else await run.clock.advance(next.waitMs);
    }
    await run.clock.advance(60 * MINUTE_MS);

    let heardInAll = 0;
    for (const [from, to] of IDS.flatMap((sender) => IDS.map((receiver) => [sender, receiver]))) {
      const heard = run.relays.get(to).state.heard[from] ?? [];
      expect(heard).toEqual([...Array(run.relays.get(from).state.sent[to] ?? 0).keys()]);
      heardInAll += heard.length;
    }
    expect([heardInAll, run.undelivered, run.store.deliveries.isEmpty]).toEqual([hops.asked, [], true]);
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
});

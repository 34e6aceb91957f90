import fc from 'fast-check';
import { expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { type Firing, Net, Registry } from '../../../src/lifecycle/index.ts';
import { Store } from '../../../src/store/store.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { Disk } from '../disk.ts';
import { file, transfer } from './models.ts';

/** Any chain of forks and joins that ends: each step moves tokens in equal lots, and may change their number. */
const chains = fc
  .array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 2 })), { minLength: 1, maxLength: 3 })
  .map((steps) => {
    const transitions = { t0: { from: 'Created', to: { p0: 2 } } };
    let tokens = 2;
    for (const [index, [choice, made]] of steps.entries()) {
      const taken = tokens % 2 === 0 && choice % 2 === 0 ? 2 : 1;
      transitions[`t${index + 1}`] = { from: { [`p${index}`]: taken }, to: { [`p${index + 1}`]: made } };
      tokens = (tokens / taken) * made;
    }
    transitions.end = { from: `p${steps.length}`, to: 'Terminated' };
    return { name: 'Chain', places: ['p0', ...steps.map((_, index) => `p${index + 1}`)], transitions };
  });

const dealers = fc.constantFrom(
  ({ tokens, count }) => tokens.slice(0, count),
  ({ tokens, count }) => tokens.reverse().splice(0, count),
  ({ tokens, count }) => tokens.slice(1, count + 1),
  ({ tokens, count }) => Array(count).fill(tokens[0]),
  ({ tokens, count }) => tokens.slice(0, count).map((token) => ({ ...token, replica: 99 })),
  ({ tokens, count }) => tokens.slice(0, count).map((token) => Object.assign(token, { place: 'Terminated' })),
  ({ tokens }) => tokens,
  () => [],
);

const openStore = (disk) =>
  Store.open({ storage: disk.mount(), clock: new VirtualClock(), log: silentLog, maxWaitingRecords: 9 });

const countsIn = (net, tokens) =>
  net.places.map((name) => tokens.filter(({ place }) => place === name).length);

test('under any dealer, tokens follow the arc weights and no replica id comes twice', () => {
  const outcomes = { fired: 0, refused: 0 };
  const check = (model, moves) => {
    const [net, name] = [new Net(model), { system: 'Chain', item: 'x' }];
    const registry = new Registry().define(model);
    const expected = net.initialMarking();
    const seen = new Set([1]);
    registry.create(name);
    for (const [choice, dealer] of moves) {
      const enabled = net.transitions.filter((each) => each.isEnabled(expected));
      const transition = enabled[choice % enabled.length];
      const before = structuredClone(registry.query(name));
      let firing: Firing;
      try {
        firing = registry.publish({ ...name, transition: transition.name, dealer });
      } catch {
        outcomes.refused += 1;
        expect(registry.query(name)).toEqual(before);
        continue;
      }
      outcomes.fired += 1;
      transition.fire(expected);
      expect(firing.hasEnded).toBe(net.isFinal(expected));
      if (firing.hasEnded) return;
      const { tokens } = registry.query(name);
      expect(countsIn(net, tokens)).toEqual(expected);
      expect(new Set(tokens.map(({ replica }) => replica)).size).toBe(tokens.length);
      for (const { replica } of firing.outputs) {
        expect(seen.has(replica)).toBe(firing.inputs.some((token) => token.replica === replica));
        seen.add(replica);
      }
    }
  };
  fc.assert(fc.property(chains, fc.array(fc.tuple(fc.nat(), dealers), { size: 'medium' }), check), {
    seed: 11,
  });
  expect(Math.min(outcomes.fired, outcomes.refused)).toBeGreaterThan(500);
});

test("after any crash, items are as at the last commit, with the caller's own changes, and the ended leave no cell", async () => {
  const disk = new Disk();
  const boot = async () => {
    const store = await openStore(disk);
    return { store, registry: new Registry({ store }).define(file).define(transfer) };
  };
  const everything = ({ store, registry }) => ({
    items: new Set([...registry.items('File'), ...registry.items('Transfer')]),
    fired: store.cell('fired').get(),
  });
  let running = await boot();
  let committed = everything(running);
  let ended = 0;
  const step = fc.constantFrom('fire', 'fire', 'fire', 'fire', 'commit', 'failed commit', 'crash');
  const nets = [new Net(file), new Net(transfer)];

  for (const [action, item, choice] of fc.sample(fc.tuple(step, fc.constantFrom('a', 'b/c'), fc.nat()), {
    seed: 3,
    numRuns: 1000,
  })) {
    const { store, registry } = running;
    if (action === 'crash') {
      running = await boot();
      expect(everything(running)).toEqual(committed);
      expect(running.store.keys('item/')).toHaveLength(committed.items.size);
    } else if (action === 'fire') {
      const net = registry.query({ system: 'Transfer', item }) ? nets[1] : nets[0];
      const { tokens = [{ place: 'Created' }] } = registry.query({ system: net.name, item }) ?? {};
      const enabled = net.transitions.filter((each) => each.isEnabled(countsIn(net, tokens)));
      const { hasEnded } = registry.publish({
        system: net.name,
        item,
        transition: enabled[choice % enabled.length].name,
      });
      ended += Number(hasEnded);
      store.cell('fired').set((store.cell('fired').get() ?? 0) + 1);
    } else {
      disk.fault = action === 'commit' ? undefined : 'failing';
      await store.commit().catch(() => {});
      if (!disk.fault) committed = everything(running);
      disk.fault = undefined;
    }
  }
  expect(ended).toBeGreaterThan(50);
});

test('until the disk has been read, nothing is published over what it may hold', async () => {
  const disk = new Disk();
  disk.fault = 'failing';
  const store = await openStore(disk);
  const registry = new Registry({ store }).define(file);
  expect(() => registry.publish({ system: 'File', item: 'a', transition: 'replicate' })).toThrow(
    'until the disk',
  );
});

test('a dealer cannot move a token that was read back from disk', async () => {
  const [disk, name] = [new Disk(), { system: 'File', item: 'a' }];
  const store = await openStore(disk);
  new Registry({ store }).define(file).publish({ ...name, transition: 'replicate' });
  await store.commit();
  const registry = new Registry({ store: await openStore(disk) }).define(file);
  const dealer = ({ tokens: [first, second] }) => {
    Reflect.set(second, 'place', 'checked');
    return [first];
  };
  expect(registry.publish({ ...name, transition: 'check', dealer }).marking).toEqual({
    copies: 2,
    checked: 1,
  });
});

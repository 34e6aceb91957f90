import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse, Net } from '../../../src/lifecycle/index.ts';
import { file } from './models.ts';

const netOf = (transitions, places = ['a', 'b', 'c']) => new Net({ name: 'Test', places, transitions });
const begin = { from: 'Created', to: 'a' };
const end = { from: 'a', to: 'Terminated' };

test('a sound net has a bound, with the way to reach it', () => {
  expect(analyse(new Net(file))).toEqual({
    markings: 6,
    bound: { tokens: 3, witness: ['replicate'] },
    flaws: [],
  });
});

test.each([
  [
    'tokens grow without bound in b: after begin, repeat mint',
    { begin, end, mint: { from: 'a', to: { a: 1, b: 1 } } },
  ],
  [
    '"pair" can never fire: at best, after begin, it lacks 1 in a',
    { begin, end, pair: { from: { a: 2 }, to: 'b' } },
  ],
  ['it deadlocks after begin, trap, with 1 in b', { begin, end, trap: { from: 'a', to: 'b' } }],
  [
    'it deadlocks after begin, end, with 1 in Terminated, 1 in b',
    { begin: { ...begin, to: { a: 1, b: 1 } }, end },
  ],
  [
    'it can fire but never end after begin, trap, with 1 in b',
    { begin, end, trap: { from: 'a', to: 'b' }, spin: { from: 'b', to: 'b' } },
  ],
])('analysis finds that %s', (message, transitions) => {
  expect(analyse(netOf(transitions)).flaws.map((flaw) => flaw.message)).toEqual([message]);
});

test('in an unbounded net, a transition that needs many tokens is not called dead', () => {
  const mint = { from: 'a', to: { a: 1, b: 1 } };
  const { flaws } = analyse(
    netOf({ begin, end, mint, many: { from: { b: 50 }, to: {} }, never: { from: 'c', to: 'a' } }),
  );
  expect(flaws).toMatchObject([{ kind: 'unbounded' }, { kind: 'dead', transition: 'never' }]);
});

test('past the limit of markings, it says so and calls nothing dead', () => {
  const transitions = {
    begin: { ...begin, to: { a: 100, b: 100 } },
    left: { from: 'a', to: 'c' },
    right: { from: 'b', to: 'c' },
    end: { from: { c: 200 }, to: 'Terminated' },
  };
  expect(analyse(netOf(transitions))).toMatchObject({
    markings: 10_000,
    bound: undefined,
    flaws: [{ kind: 'too-large' }],
  });
});

test('in any net, firing a witness shows its flaw', () => {
  const arcs = (...places) =>
    fc.dictionary(fc.constantFrom(...places), fc.integer({ min: 1, max: 2 }), { minKeys: 1, maxKeys: 2 });
  const transition = fc.record({ from: arcs('a', 'b', 'c'), to: arcs('a', 'b', 'c', 'Terminated') });
  const kinds = new Set();
  const check = (first, others) => {
    const net = netOf({ begin: { from: 'Created', to: first }, ...others });
    const play = (names, marking = net.initialMarking()) => {
      for (const name of names) net.transitions.find((each) => each.name === name).fire(marking);
      return marking;
    };
    for (const { kind, witness, repeat, transition } of analyse(net).flaws) {
      kinds.add(kind);
      const marking = play(witness);
      const enabled = net.transitions.filter((each) => each.isEnabled(marking)).map(({ name }) => name);
      if (kind === 'deadlock') expect([enabled, net.isFinal(marking)]).toEqual([[], false]);
      if (kind === 'dead') expect(enabled).not.toContain(transition);
      if (kind !== 'unbounded') continue;
      const gains = play(repeat, [...marking]).map((tokens, place) => tokens - marking[place]);
      expect([Math.min(...gains) >= 0, Math.max(...gains) > 0]).toEqual([true, true]);
    }
  };
  fc.assert(fc.property(arcs('a', 'b'), fc.array(transition, { maxLength: 4 }), check), {
    seed: 5,
    numRuns: 500,
  });
  expect([...kinds].sort()).toEqual(['dead', 'deadlock', 'livelock', 'unbounded']);
});

import { expect, test } from 'vitest';
import { LifeCycle } from '../../../src/lifecycle/life-cycle.ts';
import { Net } from '../../../src/lifecycle/net.ts';

const model = (transitions, places = ['a', 'b']) => ({ name: 'Test', places, transitions });

const replicated = model({
  split: { from: 'Created', to: { a: 3 } },
  copy: { from: 'a', to: 'b' },
  join: { from: { b: 3 }, to: 'Terminated' },
});

test('weighted arcs fork and join, and each firing acts on the item', () => {
  const item = { copies: 0 };
  const path = new LifeCycle(replicated, { copy: { act: (each) => each.copies++ } }).run(item);
  expect(path).toEqual(['split', 'copy', 'copy', 'copy', 'join']);
  expect(item.copies).toBe(3);
});

test('a transition without its tokens refuses to fire, and moves none', () => {
  const net = new Net(replicated);
  const marking = [0, 0, 1, 2];
  expect(() => net.transitions[2].fire(marking)).toThrow('"join" lacks the tokens');
  expect(marking).toEqual([0, 0, 1, 2]);
});

test('guards choose, and an item that none will take is reported', () => {
  const lifeCycle = new LifeCycle(
    model({ up: { from: 'Created', to: 'Terminated' }, down: { from: 'Created', to: 'Terminated' } }),
    { up: { when: (n) => n > 0 }, down: { when: (n) => n < 0 } },
  );
  expect([lifeCycle.run(1), lifeCycle.run(-1)]).toEqual([['up'], ['down']]);
  expect(() => lifeCycle.run(0)).toThrow('stuck after its start');
});

test('an unsound net is refused as it loads', () => {
  const trapped = model({ begin: { from: 'Created', to: 'a' } });
  expect(() => new LifeCycle(trapped, {})).toThrow('Net Test is unsound: it deadlocks after begin');
});

test('an unknown place or a bad weight is named', () => {
  expect(() => new Net(model({ go: { from: 'Created', to: 'c' } }))).toThrow('unknown place, "c"');
  expect(() => new Net(model({ go: { from: 'Created', to: { a: 0 } } }))).toThrow('weight 0');
  expect(() => new Net(model({ go: { from: {}, to: 'a' } }))).toThrow('takes from no place');
  expect(() => new Net(model({ go: { from: 'Terminated', to: 'a' } }))).toThrow('takes from Terminated');
});

test('a net near the limit of markings can be run', () => {
  const lamps = Array.from({ length: 13 }, (_, n) => n);
  const allOff = Object.fromEntries(lamps.map((n) => [`off${n}`, 1]));
  const switches = lamps.flatMap((n) => [
    [`light${n}`, { from: `off${n}`, to: `on${n}` }],
    [`darken${n}`, { from: `on${n}`, to: `off${n}` }],
  ]);
  const model = {
    name: 'Lamps',
    places: lamps.flatMap((n) => [`off${n}`, `on${n}`]),
    transitions: {
      begin: { from: 'Created', to: allOff },
      end: { from: allOff, to: 'Terminated' },
      ...Object.fromEntries(switches),
    },
  };
  expect(new LifeCycle(model, {}).run({})).toEqual(['begin', 'end']);
});

import { expect, test } from 'vitest';
import { newestFirst, parseModel, preferring, Registry } from '../../../src/lifecycle/index.ts';
import { file, transfer } from './models.ts';

function rig(options = {}, registryOptions = {}) {
  const registry = new Registry(registryOptions).define(file, options).define(transfer);
  const publish = (transition, more = {}) =>
    registry.publish({ system: 'File', item: 'a', transition, ...more });
  const tokens = (item = 'a') =>
    registry.query({ system: 'File', item })?.tokens.map(({ place, replica }) => `${place}#${replica}`);
  return { registry, publish, tokens };
}

test('a model in JSON is the same as one in code', () => {
  expect(parseModel(JSON.parse(JSON.stringify(file)))).toEqual(file);
});

test.each([
  ['must be a JSON object', '7'],
  ['"name" is missing', '{"transitions":{}}'],
  ['Did you mean "places"?', '{"name":"A","transitions":{},"plces":[]}'],
  ['"transitions.go.to" is missing', '{"name":"A","transitions":{"go":{"from":"Created"}}}'],
  ['from 1 to 100', '{"name":"A","transitions":{"go":{"from":"Created","to":{"a":0}}}}'],
  ['control characters', '{"name":"A\\u001b","transitions":{}}'],
  ['"constructor", a reserved word', '{"name":"A","transitions":{"constructor":{}}}'],
])('a bad model is told: %s', (message, json) => {
  expect(() => parseModel(JSON.parse(json))).toThrow(message);
});

test('each item has its own marking, and its tokens say whose they are', () => {
  const { registry, publish, tokens } = rig();
  publish('replicate');
  registry.create({ system: 'File', item: 'b' }, { tags: { owner: 'Ada' } });
  expect(tokens()).toEqual(['copies#1', 'copies#2', 'copies#3']);
  expect(registry.query({ system: 'File', item: 'b' }).tokens).toEqual([
    { system: 'File', item: 'b', replica: 1, place: 'Created', tags: { owner: 'Ada' } },
  ]);
});

test('replicas copy tags, a join gathers them, and an item that ends is gone', () => {
  const { registry, publish } = rig();
  publish('replicate', { tags: { size: 5, draft: true } });
  for (const replica of [3, 1, 2]) publish('check', { replica, tags: { [`disk${replica}`]: 'ok' } });
  const { outputs, marking, hasEnded } = publish('join', { tags: { draft: null } });
  expect(outputs.map(({ tags }) => tags)).toEqual([{ size: 5, disk1: 'ok', disk2: 'ok', disk3: 'ok' }]);
  expect([marking, hasEnded, registry.items('File')]).toEqual([{ Terminated: 1 }, true, []]);
});

test('replicas may end one by one', () => {
  const registry = new Registry().define({
    name: 'Pair',
    places: ['a'],
    transitions: { fork: { from: 'Created', to: { a: 2 } }, end: { from: 'a', to: 'Terminated' } },
  });
  const fired = ['fork', 'end', 'end'].map((transition) =>
    registry.publish({ system: 'Pair', item: 'x', transition }),
  );
  expect(fired.map(({ hasEnded }) => hasEnded)).toEqual([false, false, true]);
});

test('a token stays in a place that its transition takes from and gives to', () => {
  const registry = new Registry().define({
    name: 'Gate',
    places: ['key', 'outside', 'inside'],
    transitions: {
      fork: { from: 'Created', to: { key: 1, outside: 1 } },
      enter: { from: { key: 1, outside: 1 }, to: { inside: 1, key: 1 } },
      end: { from: { key: 1, inside: 1 }, to: 'Terminated' },
    },
  });
  registry.publish({ system: 'Gate', item: 'x', transition: 'fork' });
  const { outputs } = registry.publish({ system: 'Gate', item: 'x', transition: 'enter' });
  expect(outputs).toMatchObject([
    { place: 'inside', replica: 2 },
    { place: 'key', replica: 1 },
  ]);
});

test('composition starts an item in another model, which knows its origin', () => {
  const { registry, publish, tokens } = rig();
  publish('replicate', { tags: { size: 5 } });
  publish('check');
  const { started } = publish('send', { newItem: 'job-7' });
  expect(started).toEqual({
    system: 'Transfer',
    item: 'job-7',
    replica: 1,
    place: 'Created',
    tags: { size: 5 },
  });
  const origin = { system: 'File', item: 'a' };
  expect(registry.derivedFrom(origin)).toMatchObject([{ item: 'job-7', origin }]);

  const before = tokens();
  expect(() => publish('send', { newItem: 'job-7', tags: { size: 6 } })).toThrow(
    'already has an item "job-7"',
  );
  expect(tokens()).toEqual(before);
  expect(publish('send').started).toMatchObject({ item: 'a', tags: { size: 5 } });
});

test("the dealer is the publication's, or else the transition's", () => {
  const { publish } = rig({ dealers: { check: newestFirst } });
  publish('replicate');
  expect(publish('check').inputs[0].replica).toBe(3);
  expect(publish('check', { dealer: preferring(({ replica }) => replica === 1) }).inputs[0].replica).toBe(1);
  expect(() => rig({ dealers: { chek: newestFirst } })).toThrow('Did you mean "check"?');
});

test.each([
  ['leaves its token behind', () => []],
  ['takes too many', ({ tokens }) => tokens],
  ['forges one', ({ tokens }) => [{ ...tokens[0] }]],
])('a dealer that %s is refused', (_, dealer) => {
  const { publish, tokens } = rig();
  publish('replicate');
  expect(() => publish('check', { dealer })).toThrow('must choose 1 of the tokens in copies');
  expect(tokens()).toEqual(['copies#1', 'copies#2', 'copies#3']);
});

test('a trace has a line for each firing', () => {
  const { registry, publish } = rig();
  const lines = [];
  const stop = registry.trace((line) => lines.push(line));
  publish('replicate');
  publish('check');
  stop();
  publish('check');
  expect(lines).toEqual([
    'File a replicate: Created#1 -> copies#1 copies#2 copies#3; leaves 3 in copies',
    'File a check: copies#1 -> checked#1; leaves 2 in copies, 1 in checked',
  ]);
});

test('subscribers choose by transition, item and guard, and hear what was local', () => {
  const { registry, publish } = rig();
  const hear = (subscription) => {
    const heard = [];
    registry.subscribe(subscription, ({ item, transition }, isLocal) =>
      heard.push(`${item} ${transition} ${isLocal}`),
    );
    return heard;
  };
  const byTransition = hear({ system: 'File', transition: 'replicate' });
  const byItem = hear({ system: 'File', item: 'a' });
  const guarded = hear({ guard: ({ outputs }) => outputs[0].tags.urgent === true });
  publish('replicate');
  publish('replicate', { item: 'b', tags: { urgent: true }, publisher: 'camera' });
  publish('check');
  expect(byTransition).toEqual(['a replicate true', 'b replicate false']);
  expect(byItem).toEqual(['a replicate true', 'a check true']);
  expect(guarded).toEqual(['b replicate false']);
  expect(() => hear({ system: 'File', transition: 'chek' })).toThrow('Did you mean "check"?');
});

test('all hear firings in order, though one handler publishes and another throws', () => {
  const [errors, heard] = [[], []];
  const { registry, publish } = rig({}, { onError: (error) => errors.push(error.message) });
  registry.subscribe({ transition: 'replicate' }, () => publish('check'));
  registry.subscribe({ transition: 'check' }, () => {
    throw new Error('oops');
  });
  registry.subscribe({}, ({ transition }) => heard.push(transition));
  publish('replicate');
  expect([heard, errors]).toEqual([['replicate', 'check'], ['oops']]);
});

const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);

test.each([
  ['There is no model "Fil". Did you mean "File"?', { system: 'Fil' }],
  ['File has no transition "toString"', { transition: 'toString' }],
  ['it needs 1 in copies, which holds 0', { transition: 'check' }],
  ['Replica 2 is in no place', { replica: 2 }],
  ['starts no new item', { newItem: 'b' }],
  ["An item's id must not be empty", { item: '' }],
  ['256 characters or fewer', { item: 'x'.repeat(257) }],
  ['32 tags at most', { tags: Object.fromEntries(Array.from({ length: 33 }, (_, n) => [n, n])) }],
  ['16384 bytes at most', { tags: { copiedThrice: 'x'.repeat(6000) } }],
  ['16 deep at most', { tags: { deep: nested(20) } }],
  ['plain JSON data', { tags: { when: new Date(0) } }],
  ['plain JSON data', { tags: { level: Number.NaN } }],
])('a refused publication changes nothing: %s', (message, change) => {
  const { registry, publish } = rig();
  expect(() => publish('replicate', change)).toThrow(message);
  expect(registry.items('File')).toEqual([]);
});

test('past the limit of items, one must go before another comes', () => {
  const { registry, publish, tokens } = rig({ mostItems: 1 });
  publish('replicate');
  expect(() => publish('replicate', { item: 'b' })).toThrow('File has 1 items, its limit');
  registry.discard({ system: 'File', item: 'a' });
  publish('replicate', { item: 'b' });
  expect([tokens('a'), tokens('b').length]).toEqual([undefined, 3]);
});

test("tags are copied in, so a caller's later change does not reach the token", () => {
  const { publish } = rig();
  const tags = { list: [1] };
  publish('replicate', { tags });
  tags.list.push(2);
  expect(publish('check').outputs[0].tags).toEqual({ list: [1] });
});

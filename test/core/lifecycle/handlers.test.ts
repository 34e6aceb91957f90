import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually } from '../../support/processes.ts';
import { HANDLER, startService } from './rig.ts';

const on = { begin: 'counter', arrive: 'counter' };

test("a handler's tags reach the next, however soon that is published", async () => {
  const { publish, results, events } = await startService({ on });
  await Promise.all([publish('a'), publish('a', 'arrive')]);
  await results(2);
  const heard = await events();
  expect(heard).toMatchObject([
    { kind: 'firing', transition: 'begin' },
    { kind: 'result', handler: 'counter', result: 1, firingId: heard[0].id },
    { kind: 'firing', transition: 'arrive', inputs: [{ tags: { count: 1 } }] },
    { kind: 'result', result: 2 },
  ]);
});

test('a handler gets the transition, the tokens in and out, and whether it published it', async () => {
  const { publish, results } = await startService({ on });
  await publish('echo');
  await publish('echo', 'arrive', {}, { name: 'counter' });
  expect((await results(2)).map(({ result }) => result)).toMatchObject([
    { transition: 'begin', isLocal: false, inputs: [{ place: 'Created' }], outputs: [{ place: 'moving' }] },
    { transition: 'arrive', isLocal: true },
  ]);
});

test("a handler runs in the site's folder at low priority, with no shell and none of the service's secrets", async () => {
  vi.stubEnv('CASEMENT_MQTT_PASSWORD', 'secret');
  onTestFinished(() => vi.unstubAllEnvs());
  const handler = { command: [...HANDLER, '$HOME; *'], env: { ROOM: 'b12' } };
  const { publish, results, folder } = await startService({ on, handler });
  await publish('look');
  const [{ result }] = await results(1);
  expect(result).toMatchObject({
    args: ['$HOME; *'],
    folder: realpathSync(folder),
    env: { ROOM: 'b12' },
    nice: 19,
  });
  expect(JSON.stringify(result.env)).not.toContain('secret');
});

test('a shell script beside the site file is a handler', async () => {
  const { publish, results, folder } = await startService({ on, handler: { command: ['./ok.sh'] } });
  const script = '#!/bin/sh\nwhile IFS=, read -r id rest; do echo "$id,\\"result\\":\\"ok\\"}"; done\n';
  writeFileSync(join(folder, 'ok.sh'), script, { mode: 0o755 });
  await publish('a');
  expect(await results(1)).toMatchObject([{ result: 'ok' }]);
});

test.each([
  ['crash', 'ended with status 3, after saying: no such sensor'],
  ['chat', 'not JSON: "hello"'],
  ['flood', 'wrote over 32768 bytes'],
  ['moan', 'wrote over 32768 bytes'],
  ['stray', 'the id of another question'],
  ['typo', 'Did you mean "tags"?'],
  ['bloat', '16384 bytes at most'],
])('a handler that fails (%s) costs one result, and works again', async (item, error) => {
  const { publish, results, clock } = await startService({ on });
  await publish(item);
  expect((await results(1))[0].error).toContain(error);
  await clock.advance(1000);
  await publish('a');
  expect((await results(2))[1].result).toBe(1);
});

test('a handler that hangs is ended, with all that it started', async () => {
  const { publish, results, clock, folder } = await startService({ on });
  await publish('hang');
  const pid = await eventually(() => /\d+/.exec(readFileSync(join(folder, 'child'), 'utf8'))[0]);
  await clock.advance(5000);
  expect((await results(1))[0].error).toBe('gave no answer in 5 s');
  // It stays a zombie where nothing reaps orphans.
  await eventually(() => expect(() => readFileSync(`/proc/${pid}/maps`, 'utf8')[0].length).toThrow());
});

test('the pause before each restart doubles', async () => {
  const { publish, results, clock } = await startService({ on, handler: { command: ['no-such-handler'] } });
  await Promise.all(['a', 'b', 'c', 'd'].map((item) => publish(item)));
  for (const [index, pauseMs] of [1000, 2000, 4000].entries()) {
    await results(index + 1);
    await clock.advance(pauseMs - 1);
    await results(index + 1);
    await clock.advance(1);
  }
  const failures = await results(4);
  expect(failures.map(({ time }) => Date.parse(time))).toEqual([0, 1000, 3000, 7000]);
  expect(failures[0].error).toContain('no-such-handler is not found on the PATH');
});

test('a full queue refuses more, and what it owed is handled once after a crash', async () => {
  const first = await startService({ on, handler: { env: { STALL: '1' } } });
  await Promise.all(Array.from({ length: 100 }, (_, index) => first.publish(`${index}`)));
  await expect(first.publish('one more')).rejects.toThrow('counter is too far behind');
  const waiting = first.publish('0', 'arrive');
  first.service.close();
  await expect(waiting).rejects.toThrow('have stopped');

  const { store, events } = await startService({ on, disk: first.disk });
  await eventually(() => expect(store.keys('lifecycle-owed/')).toEqual([]));
  await store.commit();
  const results = await events({ after: 100 });
  expect([store.lastSequence, new Set(results.map(({ firingId }) => firingId)).size]).toEqual([200, 100]);
});

const PATH = ['location', 'reject', 'compute', 'window_open', 'heat_hold', 'store'];
const state = {
  wallMs: 0,
  co2: 1400,
  temperature: null,
  humidity: null,
  window: 0.5,
  heating: null,
  fan: null,
  mode: 'auto',
  reason: { text: 'Airing' },
  alarms: [],
};

test("a room's handlers hear its decisions in order, and pass tags along each", async () => {
  const rooms = { b12: { on: { window_open: 'counter', store: 'counter' } }, plain: {} };
  const { listeners, clock, results } = await startService({ rooms });
  expect([...listeners.keys()]).toEqual(['b12']);
  listeners.get('b12')(PATH, state);
  listeners.get('b12')(PATH.with(3, 'window_hold'), state);
  await clock.advance(0);
  expect(await results(3)).toMatchObject([
    { system: 'Reading', item: 'b12', transition: 'window_open', result: 1 },
    { transition: 'store', result: 2 },
    { transition: 'store', result: 1 },
  ]);
});

test('handlers that cannot keep up with a room miss its oldest decisions', async () => {
  const { listeners, clock, results, warnings } = await startService({
    rooms: { echo: { on: { store: 'counter' } } },
  });
  for (let co2 = 1; co2 <= 25; co2++) listeners.get('echo')(PATH, { ...state, co2 });
  await clock.advance(0);
  const [{ result }] = await results(20);
  expect(result).toMatchObject({
    isLocal: true,
    inputs: [{ tags: { co2: 6, window: 0.5, reason: 'Airing' } }],
  });
  expect(warnings[0]).toContain('cannot keep up');
});

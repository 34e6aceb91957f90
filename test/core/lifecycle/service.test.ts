import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planLifeCycles } from '../../../src/automation/plan.ts';
import { Registry } from '../../../src/lifecycle/index.ts';
import { tempFolder } from '../disk.ts';
import { file, transfer } from './models.ts';
import { startService } from './rig.ts';

test('what was answered survives a crash, and its id is not run again', async () => {
  const first = await startService();
  await first.publish('a', 'begin', { id: 1, tags: { size: 5 } });
  const { publish, ask, events } = await startService({ disk: first.disk });
  expect(await publish('a', 'begin', { id: 1 })).toEqual({ firing: null });
  expect((await ask('show', { system: 'Transfer', item: 'a' })).tokens).toMatchObject([
    { place: 'moving', tags: { size: 5 } },
  ]);
  await publish('a', 'arrive', { id: 1 }, { name: 'another' });
  expect(await events()).toMatchObject([
    { transition: 'begin', publisher: 'test' },
    { transition: 'arrive', publisher: 'another' },
  ]);
});

test('a subscriber that was away catches up in order, page by page, over a restart', async () => {
  const first = await startService();
  let { next } = await first.ask('watch', {});
  const items = Array.from({ length: 250 }, (_, index) => `item ${index}`);
  await Promise.all(items.slice(0, 150).map((item) => first.publish(item)));
  const { publish, ask } = await startService({ disk: first.disk });
  await Promise.all(
    items.slice(150).map((item) => publish(item, 'begin', { tags: { pad: 'x'.repeat(2000) } })),
  );

  const heard = [];
  for (let hasMore = true; hasMore; ) {
    const page = await ask('watch', { after: next });
    expect(JSON.stringify(page).length).toBeLessThan(50_000);
    heard.push(...page.events);
    ({ next, hasMore } = page);
  }
  expect(heard.map(({ item }) => item)).toEqual(items);
  expect(new Set(heard.map(({ id }) => id)).size).toBe(items.length);
  await expect(ask('watch', { after: 9999 })).rejects.toThrow('from another database');
});

test('a watch selects by transition, item and tags, and waits for news', async () => {
  const { publish, ask, events, clock } = await startService();
  const waiting = ask('watch', { after: 0 }, { waitMs: 1000 });
  await publish('a', 'begin', { tags: { to: ['Lyon'] } });
  expect((await waiting).events).toMatchObject([{ item: 'a' }]);
  await publish('b');
  await publish('b', 'arrive');
  const names = async (watch) =>
    (await events({ system: 'Transfer', ...watch })).map((each) => `${each.item} ${each.transition}`);
  expect(await names({ transition: 'begin' })).toEqual(['a begin', 'b begin']);
  expect(await names({ item: 'b' })).toEqual(['b begin', 'b arrive']);
  expect(await names({ tags: { to: ['Lyon'] } })).toEqual(['a begin']);
  await expect(names({ transition: 'arive' })).rejects.toThrow('Did you mean "arrive"?');

  const idle = ask('watch', { after: 3 }, { waitMs: 1000 });
  await clock.advance(1000);
  expect(await idle).toEqual({ events: [], next: 3, hasMore: false });
});

test('built-in nets can be shown, but not fired, begun or discarded', async () => {
  const segments = new Registry().define({ ...transfer, name: 'Segment' });
  segments.create({ system: 'Segment', item: 'noon' });
  const { ask } = await startService({ builtIn: [segments] });
  for (const [action, request] of [
    ['publish', { system: 'Reading', item: 'b12', transition: 'location' }],
    ['publish', { system: 'Segment', item: 'noon', transition: 'begin' }],
    ['discard', { system: 'Segment', item: 'noon' }],
  ])
    await expect(ask(action, request)).rejects.toThrow('Only the service changes items');
  expect((await ask('show', { system: 'Segment' })).items).toEqual([
    { item: 'noon', marking: { Created: 1 } },
  ]);
  expect((await ask('show', { system: 'Reading' })).model.transitions).toHaveProperty('window_open');
});

test('while the disk fails, nothing is published or told', async () => {
  const { publish, ask, disk, store, events } = await startService();
  disk.fault = 'failing';
  await expect(publish('a')).rejects.toThrow('a restart would lose it');
  await expect(publish('b')).rejects.toThrow('Nothing is published while the disk fails');
  await expect(ask('watch', { after: 0 })).rejects.toThrow('Events cannot be read');
  disk.fault = undefined;
  await store.commit();
  expect(await events()).toMatchObject([{ item: 'a' }]);
});

test('a watch that a stop overtakes keeps its place', async () => {
  const { publish, ask, service, store } = await startService();
  await publish('a');
  const pages = Array.from({ length: 20 }, () => ask('watch', { after: 0 }));
  service.close();
  await store.close();
  for (const { events, next } of await Promise.all(pages)) expect(next).toBe(events.length);
});

test('items and the rate of publishing are limited', async () => {
  const { publish, clock } = await startService();
  const many = (count, transition) =>
    Promise.all(Array.from({ length: count }, (_, index) => publish(`${index}`, transition)));
  await many(1000, 'begin');
  await expect(publish('one more')).rejects.toThrow('1000 items, its limit');
  await many(199, 'arrive');
  await expect(publish('one more')).rejects.toThrow('1200 publications in 60 s');
  await clock.advance(60_000);
  expect((await publish('one more')).firing.marking).toEqual({ moving: 1 });
});

test('the bytes published are limited too', async () => {
  const { publish, clock } = await startService();
  const big = (_, n) => publish(`${n}`, 'begin', { tags: { text: 'x'.repeat(16_000) } });
  await Promise.all(Array.from({ length: 123 }, big));
  await expect(big(0, 123)).rejects.toThrow('2000 kB of firings in 60 s');
  await clock.advance(60_000);
  expect((await big(0, 123)).firing.marking).toEqual({ moving: 1 });
});

test.each([
  ['"transition" is missing', { transition: undefined }],
  ['Did you mean "replica"?', { replika: 1 }],
  ['Tags must be an object', { tags: ['a'] }],
  ['"publisher" is not a known key', { publisher: 'someone else' }],
])('a bad request is told: %s', async (message, change) => {
  const { publish } = await startService();
  await expect(publish('a', 'begin', change)).rejects.toThrow(message);
});

test('a model may be in a file beside the site, with comments', () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'net.json'), `// Uploads\n${JSON.stringify(transfer)}`);
  const site = { lifecycles: { Upload: { file: 'net.json' } }, rooms: {} };
  expect(planLifeCycles(site, folder).models).toEqual([{ ...transfer, name: 'Upload' }]);
  writeFileSync(join(folder, 'net.json'), '{"name":"A","transitions":{\n"go":{},\n"go":{}}}');
  expect(() => planLifeCycles(site, folder)).toThrow('net.json, line 3: go is given twice');
});

const startsSegment = { transitions: { go: { from: 'Created', to: 'Terminated', starts: 'Segment' } } };

test.each([
  ['lifecycles.Reading: That is the name of a built-in net', { lifecycles: { Reading: transfer } }],
  ['It can only start your own models', { lifecycles: { Sly: startsSegment } }],
  ['lifecycles.File: Net File is unsound', { lifecycles: { File: { ...file, transitions: {} } } }],
  ['there is no such file', { lifecycles: { File: { file: 'gone.json' } } }],
  ['"handlers" has no entry "log"', { lifecycles: { Transfer: { ...transfer, on: { begin: 'log' } } } }],
  [
    'rooms.b12.on: Reading has no transition "heat_plis". Did you mean "heat_plus"?',
    { rooms: { b12: { on: { heat_plis: 'log' } } } },
  ],
])('a bad site is told: %s', (message, site) => {
  expect(() => planLifeCycles({ rooms: {}, ...site }, tempFolder())).toThrow(message);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { CASEMENT, Installation, mqttRoom } from '../../support/installation.ts';
import { ROOT } from '../../support/observer.ts';
import { eventually, outputOf, Program, temporaryFolder } from '../../support/processes.ts';
import { file, transfer } from './models.ts';
import { HANDLER } from './rig.ts';

const inline = ({ name: _, ...model }) => model;
const lifecycles = { File: inline(file), Transfer: inline(transfer) };
const command = ({ data }, ...args) => [...CASEMENT, 'lifecycle', ...args, '--data', data];

test.each(['SIGKILL', 'SIGTERM'])(
  'commands publish and show, and a watch misses nothing over %s',
  async (signal) => {
    const installation = new Installation({ lifecycles });
    const lifecycle = (...args) => outputOf(command(installation, ...args));
    const { service } = await installation.startObserved();
    expect(
      await lifecycle('publish', 'File', 'a', 'replicate', '--tags', '{"size":5}', '--as', 'me'),
    ).toContain('leaves 3 in copies');
    const watch = new Program(
      command(installation, 'watch', 'File', '--after', '0', '--count', '3', '--json-lines', '--as', 'me'),
    );
    await eventually(() => expect(watch.stdout).toContain('replicate'));

    await service.end(signal);
    await installation.startObserved();
    await lifecycle('publish', 'File', 'a', 'check', '--replica', '2');
    await lifecycle('publish', 'File', 'a', 'send', '--new-item', 'job');
    expect(await watch.exited).toBe(0);
    expect(
      watch.stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { transition: 'replicate', isLocal: true },
      { transition: 'check', isLocal: false },
      { transition: 'send' },
    ]);
    expect(await lifecycle('show', 'File', 'a')).toContain('checked#2 {"size":5}\nHas started Transfer job');
    await lifecycle('discard', 'Transfer', 'job');
    expect(await lifecycle('show')).toContain('File: 1 item(s)\nTransfer: 0 item(s)');
  },
);

test('MQTT clients publish, query, subscribe and catch up', async () => {
  const { observer } = await new Installation({ lifecycles }).startObserved();
  const ask = async (action, payload) => {
    const results = () => observer.at('lifecycle/clients/camera/result');
    const answered = results().length;
    await observer.publish(`${ROOT}/lifecycle/clients/camera/${action}`, payload);
    await eventually(() => expect(results().length).toBeGreaterThan(answered));
    return results()[answered];
  };
  const item = { system: 'Transfer', item: 'logs/#1+' };
  const arrive = { ...item, transition: 'arrive', id: 2 };
  await observer.publish(`${ROOT}/lifecycle/clients/camera/publish`, { ...item, transition: 'begin' }, true);
  // That was retained, so it is ignored. And a refusal does not use up its id.
  expect(await ask('publish', arrive)).toMatchObject({ id: 2, ok: false });
  expect(await ask('publish', { ...item, transition: 'begin', id: 1 })).toMatchObject({ id: 1, ok: true });
  expect(await ask('show', item)).toMatchObject({ tokens: [{ place: 'moving' }] });
  const { firing } = await ask('publish', arrive);
  expect(await ask('publish', arrive)).toEqual({ id: 2, ok: true, firing: null });
  expect(await ask('publish', '{')).toMatchObject({ ok: false });
  expect((await ask('publish', { system: 'Reading', item: 'lab', transition: 'location' })).error).toContain(
    'Only the service',
  );

  const { events } = await ask('watch', { after: 0 });
  expect(events).toMatchObject([{ transition: 'begin', publisher: 'camera' }, firing]);
  await eventually(() =>
    expect(observer.at('lifecycle/events/Transfer/arrive/logs%2F%231%2B')).toEqual([events[1]]),
  );
});

test("a room's handler hears its window open, and one that hangs holds nothing up", async () => {
  const { observer } = await new Installation({
    handlers: {
      listens: { command: HANDLER },
      hangs: { command: HANDLER, env: { STALL: '1' }, timeoutSeconds: 300 },
    },
    rooms: {
      echo: { ...mqttRoom('air'), on: { window_open: 'listens' } },
      lab: { ...mqttRoom('air'), on: { location: 'hangs' } },
    },
  }).startObserved();
  await observer.publish('sensors/air', { co2: 1800, temperature: 22 });
  await eventually(() => expect(observer.states().at(-1).window).toBeGreaterThan(0));
  const { result } = await eventually(() =>
    observer.at('lifecycle/events/Reading/window_open/echo').reduce((first) => first),
  );
  expect(result.inputs[0].tags.window).toBeGreaterThan(0);
});

test('a plain site shows its built-in nets, and a reload gives it life cycles and keeps their items', async () => {
  const installation = new Installation();
  await installation.startObserved();
  expect(await outputOf(command(installation, 'show', 'Reading'))).toContain('window_open: decided -> aired');
  installation.configure({ lifecycles });
  const reload = () => outputOf([...CASEMENT, 'reload', '--data', installation.data]);
  await reload();
  await outputOf(command(installation, 'publish', 'Transfer', 'a', 'begin'));
  await reload();
  installation.configure({ lifecycles: { Bad: { file: 'gone.json' } } });
  await expect(reload()).rejects.toThrow('no such file');
  expect(await outputOf(command(installation, 'show', 'Transfer'))).toContain('a: 1 in moving');
});

test('on a site of many rooms, a burst of publications pushes no record out', async () => {
  const rooms = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`r${n}`, mqttRoom('air')]));
  const installation = new Installation({ lifecycles, rooms, cycleSeconds: 3600 });
  const { observer } = await installation.startObserved();
  const begin = (_, n) =>
    observer.publish(`${ROOT}/lifecycle/clients/camera/publish`, {
      system: 'Transfer',
      item: `${n}`,
      transition: 'begin',
    });
  await Promise.all(Array.from({ length: 400 }, begin));
  const watched = await outputOf(command(installation, 'watch', '--after', '0', '--count', '400'));
  expect(watched.trimEnd().split('\n')).toHaveLength(400);
});

test('the service loads handlers and the journal only on demand', async () => {
  const { metafile } = await build({
    entryPoints: ['src/service/service.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
  });
  const loaded = new Set(['src/service/service.ts']);
  for (const file of loaded) {
    for (const { path, kind, external } of metafile.inputs[file].imports)
      if (kind === 'import-statement' && !external) loaded.add(path);
  }
  expect(loaded).toContain('src/service/extensions/lifecycles.ts');
  expect(
    [...loaded].filter((file) => /lifecycle[/-](handler|journal|service|plan|topics)/.test(file)),
  ).toEqual([]);
});

test('check judges a model file, a built-in net, or the models of a site', async () => {
  const path = join(temporaryFolder(), 'net.json');
  writeFileSync(path, JSON.stringify({ ...transfer, transitions: { begin: transfer.transitions.begin } }));
  const flawed = new Program([...CASEMENT, 'lifecycle', 'check', path, '--json']);
  expect(await flawed.exited).toBe(2);
  expect(JSON.parse(flawed.stdout)).toMatchObject({
    isSound: false,
    flaws: [{ kind: 'deadlock', witness: ['begin'] }],
  });
  expect(await outputOf([...CASEMENT, 'lifecycle', 'check', 'Reading'])).toContain('Reading is sound');
  expect(await outputOf([...CASEMENT, 'lifecycle', 'export', path, '--format', 'pnml'])).toContain('<pnml');

  expect(await outputOf([...CASEMENT, 'lifecycle', 'check', 'Segment'])).toContain('Segment is sound');
  const site = new Program([
    ...CASEMENT,
    'check',
    new Installation({ lifecycles: { Bad: { file: path } } }).config,
  ]);
  expect([await site.exited, site.stderr]).toEqual([2, expect.stringContaining('it deadlocks after begin')]);
});

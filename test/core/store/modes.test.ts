import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Registry } from '../../../src/lifecycle/index.ts';
import { Container } from '../../../src/store/containers/container.ts';
import { MasterWorker } from '../../../src/store/containers/master-worker.ts';
import { openStore } from '../../../src/store/index.ts';
import { MemoryStorage } from '../../../src/store/memory-storage.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { Disk, tempFolder } from '../disk.ts';
import { transfer } from '../lifecycle/models.ts';
import { conformsAsStorageMode } from './conformance.ts';
import { lamp, start } from './rig.ts';

const onDisk = (wrap) => () => {
  const disk = new Disk();
  return () => wrap(disk.mount());
};

async function runOn(storage, wallMs) {
  const run = await start(storage, { wallMs, isEager: true });
  const onUndelivered = (each) => run.undelivered.push(each);
  const container = (name, limits) => new Container(name, { ...run, onUndelivered }, limits);
  const store = {
    container,
    masterWorker: (name) => new MasterWorker(container(name)),
    define: (stateClass) => run.objects.define(stateClass),
    commit: () => run.store.commit(),
    close: run.close,
  };
  return { ...run, store, pass: (ms) => run.clock.advance(ms) };
}

describe.each([
  ['volatile', 'never', () => () => new VolatileStorage(100)],
  ['memory', 'shutdown', onDisk((disk) => new MemoryStorage(disk))],
  ['file', 'commit', onDisk((disk) => disk)],
])('%s', (_, keepsAt, makePlace) => {
  conformsAsStorageMode({
    keepsAt,
    async provision() {
      const mount = makePlace();
      return (wallMs) => runOn(mount(), wallMs);
    },
  });

  test('records are read by stream, in order, from a sequence, and only once committed', async () => {
    const { store } = await start(makePlace()());
    for (const body of [1, 2, 3, 4, 5]) store.append({ stream: body === 2 ? 'b' : 'a', wallMs: 7, body });
    expect(await store.read('a', 0, 9)).toEqual([]);
    await store.commit();
    expect(await store.read('a', 1, 2)).toEqual(
      [3, 4].map((n) => ({ sequence: n, stream: 'a', wallMs: 7, body: n })),
    );
  });

  test.each(['shutdown', 'crash'])('records outlast a %s if the mode promises it', async (end) => {
    const mount = makePlace();
    const before = await start(mount());
    const body = { text: "'; --\0\ud800 é" };
    before.store.append({ stream: 'a', wallMs: 0, body });
    await (end === 'crash' ? before.store.commit() : before.close());
    const [record] = await (await start(mount())).store.read('a', 0, 9);
    expect(record?.body).toEqual(keepsAt === 'commit' || keepsAt === end ? body : undefined);
  });
});

test('a folder goes from file to memory and back', async () => {
  const folder = tempFolder();
  const dueTimes = new Set();
  for (const [index, mode] of [undefined, 'memory', 'file'].entries()) {
    const store = await openStore({ folder, mode });
    const lamps = store.define(lamp);
    expect(lamps.ids()).toHaveLength(index);
    lamps.create(`lamp ${index}`).send('press');
    dueTimes.add(lamps.get('lamp 0').dueWallMs('off'));
    await store.close();
  }
  expect([...dueTimes]).toEqual([expect.any(Number)]);
});

test('a store that cannot keep its promise says so', async () => {
  const folder = tempFolder();
  await expect(openStore({})).rejects.toThrow('needs a folder');
  await expect(openStore({ folder, mode: 'disk' })).rejects.toThrow('one of file, memory, volatile');
  writeFileSync(join(folder, 'file'), '');
  await expect(openStore({ folder: join(folder, 'file') })).rejects.toThrow('Cannot use');
  const store = await openStore({ folder });
  await expect(openStore({ folder })).rejects.toThrow('already running');
  const [hall, box] = [store.define(lamp).create('hall'), store.container('box')];
  expect(() => store.container('box')).toThrow('already open');
  await store.close();
  expect(() => hall.send('press')).toThrow('closed');
  expect(() => box.write({})).toThrow('closed');
});

test.each([
  ['state-objects', 'b12: open\nb12: shut\ncaretaker: ["b12 was aired"]\nAirings left: 0\n'],
  ['containers', 'Stuffy: b13 at 1450 ppm\nArchived: b12, b13\nMeans: 600, 1200, 450\n'],
])('the example %s runs on the built library', (name, output) => {
  expect(String(execFileSync(process.execPath, [`examples/store/${name}.js`]))).toBe(output);
});

test("a registry's items outlast a restart in the library's store", async () => {
  const folder = tempFolder();
  for (const transition of ['begin', 'arrive']) {
    const store = await openStore({ folder });
    const registry = new Registry({ store: store.items }).define(transfer);
    expect(registry.items('Transfer')).toHaveLength(transition === 'begin' ? 0 : 1);
    registry.publish({ system: 'Transfer', item: 'a', transition });
    await store.close();
  }
});

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openStore } from '../../../src/store/index.ts';
import { MemoryStorage } from '../../../src/store/memory-storage.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { Disk, tempFolder } from '../disk.ts';
import { conformsAsStorageMode } from './conformance.ts';
import { lamp } from './rig.ts';

const onDisk = (wrap) => () => {
  const disk = new Disk();
  return () => wrap(disk.mount());
};

describe.each([
  ['volatile', 'never', () => () => new VolatileStorage(100)],
  ['memory', 'shutdown', onDisk((disk) => new MemoryStorage(disk))],
  ['file', 'commit', onDisk((disk) => disk)],
])('%s', (_, keepsAt, provision) => conformsAsStorageMode({ keepsAt, provision }));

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

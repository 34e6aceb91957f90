import { chownSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { backup } from '../../../src/cli/operate/backup.ts';
import { restore } from '../../../src/cli/operate/restore.ts';
import { InputError } from '../../../src/common/errors.ts';
import { readCycles } from '../../../src/history/read-history.ts';
import { withHistory } from '../../../src/rpc/history-client.ts';
import { Container } from '../../../src/store/containers/container.ts';
import { claimFolder } from '../../../src/store/sqlite/folder-claim.ts';
import { Disk, tempFolder } from '../disk.ts';
import { ALL_TIME, at, collect, startHistory } from './rig.ts';

const SITE = '{ "rooms": {} } // as it was';
const cyclesIn = (data: string) => withHistory(data, (history) => collect(readCycles(history, ALL_TIME)));

/** The service never closed its database, so all that it holds is still in the log. */
async function backUpAfterCrash() {
  vi.spyOn(console, 'log').mockImplementation(() => {});
  const rig = await startHistory();
  rig.store.cell('window/17-27').set(0.5);
  rig.store.cell('knowledge/b12').set('learned');
  new Container('meters', rig).write({ kWh: 1 });
  await rig.run(3);
  const folder = tempFolder();
  const options = { config: join(folder, 'site.json'), data: dirname(rig.disk.path) };
  writeFileSync(options.config, SITE);
  const file = join(folder, "caretaker's backup.db.gz");
  await backup(file, options);
  return { rig, folder, options, file, records: await rig.all() };
}

test('a new card gets history, state and the site file, but no window position and no used sequence', async () => {
  const { file, folder, records } = await backUpAfterCrash();
  expect(readdirSync(folder)).toHaveLength(2);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const options = { config: join(tempFolder(), 'etc/site.json'), data: join(tempFolder(), 'data') };
  await restore(file, options);
  expect(readFileSync(options.config, 'utf8')).toBe(SITE);
  expect(readdirSync(options.data)).toEqual(['casement.db']);
  expect(await cyclesIn(options.data)).toEqual(records);

  const rig = await startHistory({ disk: new Disk(options.data), wallMs: 0 });
  expect([rig.store.keys('window/'), rig.store.keys('backup'), rig.store.keys('knowledge/')]).toEqual([
    [],
    [],
    ['knowledge/b12'],
  ]);
  expect(new Container('meters', rig).write({ kWh: 2 }).sequence).toBeGreaterThan(1e12);
  await rig.run(2);
  const sequences = (await rig.all()).map(({ sequence }) => sequence);
  expect(sequences).toHaveLength(10);
  expect(sequences[6]).toBeGreaterThan(1e12);
  expect(await rig.history.findTime(at(1), 1)).toEqual([3]);
  expect((await rig.cycles()).map(({ sequence }) => sequence)).toEqual(sequences);
  expect(await rig.rollUps()).toHaveLength(5);
});

test('the present data is set aside whole, a changed site file stays, and the owner is kept', async () => {
  const { rig, file, options, records } = await backUpAfterCrash();
  await rig.run(2);
  await rig.store.close();
  const present = readFileSync(rig.disk.path);
  writeFileSync(options.config, 'rewired');
  if (process.getuid() === 0) chownSync(options.data, 1234, 1234);
  await restore(file, options);
  await restore(file, options);
  expect(await cyclesIn(options.data)).toEqual(records);
  expect(readFileSync(`${rig.disk.path}.before-restore-1`).equals(present)).toBe(true);
  expect(existsSync(`${rig.disk.path}.before-restore-2`)).toBe(true);
  expect(statSync(rig.disk.path).uid).toBe(statSync(options.data).uid);
  expect(readFileSync(options.config, 'utf8')).toBe('rewired');
  expect(readFileSync(`${options.config}.from-backup-1`, 'utf8')).toBe(SITE);
});

test('a backup overwrites nothing, and a failed one leaves nothing', async () => {
  const { file, folder, options } = await backUpAfterCrash();
  await expect(backup(file, options)).rejects.toThrow('already exists');
  await expect(backup(join(folder, 'b'), { ...options, data: tempFolder() })).rejects.toThrow(
    'no Casement data',
  );
  await expect(backup(join(folder, 'absent/b'), options)).rejects.toThrow('Cannot write');
  expect(readdirSync(folder)).toHaveLength(2);
});

test('a bad backup, or a running service, is refused with nothing changed', async () => {
  const { rig, file, options } = await backUpAfterCrash();
  await rig.store.close();
  const [good, present, names] = [readFileSync(file), readFileSync(rig.disk.path), readdirSync(options.data)];
  const flipped = Buffer.from(good);
  flipped[good.length >> 1] ^= 1;
  for (const bytes of [
    flipped,
    good.subarray(0, -9),
    'text',
    '',
    gzipSync('text'.repeat(999)),
    gzipSync(present),
  ]) {
    writeFileSync(file, bytes);
    const refusal = await restore(file, options).catch((error) => error);
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toContain('no Casement backup');
  }
  expect(readdirSync(options.data)).toEqual(names);

  writeFileSync(file, good);
  const claim = await claimFolder(options.data, (socket) => socket.destroy());
  onTestFinished(() => claim.release());
  await expect(restore(file, options)).rejects.toThrow('already running');
  expect(readFileSync(rig.disk.path).equals(present)).toBe(true);
});

test('a held database takes commits while its file stays still', async () => {
  const rig = await startHistory();
  await rig.upkeep.hold(true);
  const held = readFileSync(rig.disk.path);
  for (let hour = 0; hour < 150; hour += 1) await rig.run(1);
  expect(readFileSync(rig.disk.path).equals(held)).toBe(true);
  await rig.upkeep.hold(false);
  await rig.run(1);
  expect(readFileSync(rig.disk.path).equals(held)).toBe(false);
});

import { mkdirSync, readFileSync, rmdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { LockFile } from '../../../src/safe-state/lock-file.ts';
import { Disk, tempFolder } from '../disk.ts';
import { startGateway } from '../room/rig.ts';

const HOLDERS = { 'room salle é': 'salle é' };
const FILES = ['locks.json', 'locks.copy.json'];
const read = (folder) => new LockFile(folder, silentLog).read();

test('a file without padding keeps its locks, and then takes changes in place', async () => {
  const folder = tempFolder();
  const path = join(folder, 'locks.json');
  writeFileSync(path, JSON.stringify(HOLDERS));
  const { ino } = statSync(path);
  const file = new LockFile(folder, silentLog);
  await file.saved();
  expect(read(folder)).toEqual(HOLDERS);
  file.write({});
  await file.saved();
  expect([JSON.parse(readFileSync(path, 'utf8')), read(folder), statSync(path).ino]).toEqual([{}, {}, ino]);
});

test.each(FILES)('a torn write of %s loses no lock', async (name) => {
  const folder = tempFolder();
  const file = new LockFile(folder, silentLog);
  file.write(HOLDERS);
  await file.saved();
  // The first tear leaves valid JSON, and the second does not.
  for (const start of ['{"room other":"oth', '{"room other":"other",']) {
    writeFileSync(join(folder, name), start, { flag: 'r+' });
    expect(read(folder)).toMatchObject(HOLDERS);
  }
});

test('with the database failing, a lock is acknowledged and an unlock is not', async () => {
  const [folder, disk] = [tempFolder(), new Disk()];
  const { gateway } = await startGateway({ disk, lockNotes: new LockFile(folder, silentLog) });
  disk.fault = 'failing';
  await gateway.lock('b12', true);
  expect(read(folder)).toMatchObject({ 'room b12': 'b12' });
  await expect(gateway.lock('b12', false)).rejects.toThrow('a restart would lose it');
});

test('a lock that can be saved nowhere says so, and is saved when asked again', async () => {
  const [folder, disk] = [tempFolder(), new Disk()];
  for (const name of FILES) mkdirSync(join(folder, name));
  const { gateway, state } = await startGateway({ disk, lockNotes: new LockFile(folder, silentLog) });
  disk.fault = 'failing';
  await expect(gateway.lock('b12', true)).rejects.toThrow('a restart would lose it');
  expect(state().locked).toBe(true);
  for (const name of FILES) rmdirSync(join(folder, name));
  await gateway.lock('b12', true);
  expect(read(folder)).toMatchObject({ 'room b12': 'b12' });
});

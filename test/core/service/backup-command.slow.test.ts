import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keepUpload, MAX_UPLOAD_BYTES } from '../../../src/config/editor/uploads.ts';
import { readCycles } from '../../../src/history/read-history.ts';
import { readRollUps } from '../../../src/history/read-roll-ups.ts';
import { withHistory } from '../../../src/rpc/history-client.ts';
import { CASEMENT, Installation } from '../../support/installation.ts';
import { Program } from '../../support/processes.ts';
import { ics } from '../calendars/support.ts';
import { ALL_TIME, collect } from '../history/rig.ts';

test('a running service is read and backed up, and the restored one goes on with new ids', async () => {
  const installation = new Installation();
  const { config, data, folder } = installation;
  const command = (name: string) =>
    new Program([...CASEMENT, name, join(folder, 'backup.db.gz'), '--config', config, '--data', data]).exited;
  const cycles = () => withHistory(data, (history) => collect(readCycles(history, ALL_TIME)));
  const first = await installation.startObserved();
  await first.observer.command({ id: 'a1', window: 0.4 });
  await first.observer.nextRecord();
  const saved = await cycles();
  const hours = await withHistory(data, (history) => readRollUps(history, 'lab', ALL_TIME));
  expect(hours.at(-1).window.max).toBe(0.4);

  expect(await command('backup')).toBe(0);
  expect(await command('restore')).toBe(2);
  await first.observer.command({ id: 'a2', window: 0.9 });
  const last = await first.observer.nextRecord();
  await first.service.end('SIGKILL');
  expect(await command('restore')).toBe(0);
  expect((await cycles()).slice(0, saved.length)).toEqual(saved);

  const { observer } = await installation.startObserved();
  await observer.stateBecomes({ mode: 'override', window: 0.4 });
  let next = await observer.nextRecord();
  while (next.sequence <= last.sequence) next = await observer.nextRecord();
  expect(next.sequence).toBeGreaterThan(last.sequence + 1000);
  expect(first.observer.history().map(({ id }) => id)).not.toContain(next.id);
});

test('an uploaded calendar outlives its card, also in another data folder', async () => {
  const [old, fresh] = [new Installation(), new Installation()];
  await (await old.startObserved()).service.end('SIGTERM');
  const calendar = ics([
    'DTSTART;VALUE=DATE:20270111',
    `DESCRIPTION:${'é'.repeat(MAX_UPLOAD_BYTES / 2 - 500)}`,
  ]);
  const name = `${await keepUpload(join(old.data, 'uploads'), Buffer.from(calendar), '')}.ics`;
  old.configure({ calendars: { terms: { file: join(old.data, 'uploads', name), means: 'closed' } } });
  const [file, config] = [join(fresh.folder, 'old.backup'), join(fresh.folder, 'restored.json')];
  expect(await old.ask('backup', file, '--config', old.config).exited).toBe(0);
  rmSync(join(old.data, 'uploads'), { recursive: true });

  expect(await fresh.ask('restore', file, '--config', config).exited).toBe(0);
  expect(readFileSync(join(fresh.data, 'uploads', name), 'utf8') === calendar).toBe(true);
  expect(await new Program([...CASEMENT, 'check', config]).exited).toBe(0);
  expect(await old.ask('backup', `${file}-2`, '--config', old.config).exited).toBe(0);
  expect(existsSync(`${file}-2`)).toBe(true);
});

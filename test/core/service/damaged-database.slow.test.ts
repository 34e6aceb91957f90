import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { query } from '../../support/database.ts';
import { Installation } from '../../support/installation.ts';

const PAGE_BYTES = 4096;
const RUBBISH = 'This is no database. '.repeat(500);

const DAMAGES: Record<string, (path: string) => unknown> = {
  'a ruined header': (path) => writeFileSync(path, RUBBISH),
  'ruined pages': (path) => writeFileSync(path, readFileSync(path).fill(0xa5, PAGE_BYTES)),
  'state that is not JSON': (path) => query(path, `UPDATE state SET json = '{"mo'`),
  'a missing table': (path) => query(path, 'DROP TABLE deliveries'),
  // Opening the file does not come across this one.
  'an unsent record that cannot be read': (path) =>
    query(path, `INSERT INTO records VALUES (1000, 'cycle', 0, x'ffffff')`),
};

test.each(Object.entries(DAMAGES))(
  'a database with %s is set aside, and recording goes on',
  async (_, damage) => {
    const installation = new Installation();
    const first = await installation.startObserved();
    await first.observer.command({ id: 'a1', window: 0.5 });
    await first.service.end('SIGTERM');
    damage(installation.database);

    const { service, observer } = await installation.startObserved();
    await service.logged(/damaged.*casement\.db\.damaged-1/);
    expect(existsSync(`${installation.database}.damaged-1`)).toBe(true);
    expect(await observer.command({ id: 'a2', window: 0.3 })).toEqual({ id: 'a2', ok: true });
    await observer.stateBecomes({ window: 0.3, alarms: [] });
    expect(await observer.nextRecord()).toMatchObject({ window: 0.3 });
  },
);

test('a failing card does not fill up with damaged copies, and the earliest are kept', async () => {
  const installation = new Installation();
  mkdirSync(installation.data);
  for (let copy = 1; copy <= 5; copy += 1)
    writeFileSync(`${installation.database}.damaged-${copy}`, 'earlier');
  writeFileSync(installation.database, RUBBISH);

  await installation.start().logged(/damaged/);
  expect(readdirSync(installation.data).filter((name) => name.includes('damaged'))).toHaveLength(5);
  expect(readFileSync(`${installation.database}.damaged-1`, 'utf8')).toBe('earlier');
  expect(readFileSync(`${installation.database}.damaged-5`, 'utf8')).toBe(RUBBISH);
});

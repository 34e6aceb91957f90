import { expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { expectNoGap } from '../support/observer.ts';
import { outputOf, Program } from '../support/processes.ts';

test('sqlite3 on the live file loses nothing at the next crash', async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const installation = new Installation({ mqtt: { url: broker.url } });
  const sqlite3 = (sql: string): string[] => ['sqlite3', installation.database, sql];
  const first = installation.start();
  await observer.nextRecord();

  expect(Number(await outputOf(sqlite3('SELECT count(*) FROM records')))).toBeGreaterThan(0);
  for (const sql of [
    'DELETE FROM records',
    'VACUUM',
    'PRAGMA journal_mode = DELETE',
    'PRAGMA wal_checkpoint(TRUNCATE)',
  ]) {
    await new Program(sqlite3(sql)).exited;
  }
  expect(await observer.command({ id: 'a1', window: 0.6 })).toEqual({ id: 'a1', ok: true });
  await first.end('SIGKILL');

  const second = installation.start();
  await second.logged(/Connected to the broker/);
  expect(await observer.nextRecord()).toMatchObject({ mode: 'override', window: 0.6, alarms: [] });
  expectNoGap(observer.history());
  await second.end('SIGTERM');
  const check = await outputOf(
    sqlite3('PRAGMA integrity_check; SELECT count(*) = max(sequence) FROM records'),
  );
  expect(check).toBe('ok\n1\n');
});

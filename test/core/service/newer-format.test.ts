import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { query } from '../../support/database.ts';
import { Installation } from '../../support/installation.ts';

test('a new database has format 3', async () => {
  const installation = new Installation();
  const { service } = await installation.startObserved();
  await service.end('SIGTERM');
  expect(query(installation.database, 'PRAGMA user_version')).toEqual([{ user_version: 3 }]);
});

test('a database from a newer release is refused, and left as it was', async () => {
  const installation = new Installation();
  mkdirSync(installation.data);
  query(installation.database, 'PRAGMA user_version = 4');
  const before = readFileSync(installation.database);

  const service = installation.start();
  expect(await service.exited).toBe(2);
  expect(service.stderr).toMatch(/has format 4.*Upgrade Casement/);
  expect(readFileSync(installation.database).equals(before)).toBe(true);
});

import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { askGateway } from '../../../src/rpc/client.ts';
import { readInPlace } from '../../../src/store/sqlite/read-in-place.ts';
import { query } from '../../support/database.ts';
import { CASEMENT, Installation } from '../../support/installation.ts';
import { Program } from '../../support/processes.ts';

async function why({ data }: Installation, ...args: string[]) {
  const program = new Program([...CASEMENT, 'why', ...args, '--data', data]);
  return { status: await program.exited, stdout: program.stdout, stderr: program.stderr };
}

async function startWithOverride(installation = new Installation({ timezone: 'Asia/Tokyo' })) {
  const { service, observer } = await installation.startObserved();
  await observer.nextRecord();
  await observer.command({ id: 'a1', window: 0.4 });
  const record = await observer.nextRecord();
  return { installation, service, observer, record };
}

function listing(folder: string) {
  return ['.', ...readdirSync(folder)].map((name) => {
    const { size, mtimeMs } = statSync(join(folder, name));
    return { name, size, mtimeMs };
  });
}

test('the service and, after a crash, its untouched folder give the same answer', async () => {
  const installation = new Installation({ timezone: 'Asia/Tokyo' });
  installation.data = join(installation.folder, 'a'.repeat(200));
  const { service, observer, record } = await startWithOverride(installation);
  const socket = readdirSync(installation.data).find((name) => name.endsWith('.sock'));
  expect(statSync(join(installation.data, socket)).mode & 0o777).toBe(0o600);
  expect((await why(installation, 'lab')).stdout).toMatch(
    /^lab now \(Asia\/Tokyo\).*Override +until.*from 0 % to 40 %/s,
  );
  await observer.nextRecord();

  const inTokyo = new Date(Date.parse(record.time) + 9 * 3_600_000).toISOString().slice(0, -1).split('T');
  const live = JSON.parse((await why(installation, 'lab', ...inTokyo, '--json')).stdout);
  expect(live).toMatchObject({ at: record.time, running: true, lastMove: { from: 0, to: 0.4 } });
  expect(live.decision).toMatchObject({
    time: record.time,
    mode: 'override',
    overrideUntil: record.overrideUntil,
  });
  expect(await askGateway(installation.data, { kind: 'saved', key: 'commands/lab' })).toEqual(['a1']);
  expect(await askGateway(installation.data, { kind: 'saved', key: 'absent' })).toBeNull();
  expect(await why(installation, 'lob')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"lab"?'),
  });

  await service.end('SIGKILL');
  const before = listing(installation.data);
  expect(JSON.parse((await why(installation, 'lab', ...inTokyo, '--json')).stdout)).toEqual({
    ...live,
    running: false,
  });
  expect((await why(installation, 'lab')).stdout).toMatch(/^The service is not running.*Window +40 %/s);
  expect(await askGateway(installation.data, { kind: 'saved', key: 'commands/lab' })).toEqual(['a1']);
  const early = await why(installation, 'lab', 'yesterday', '9am', '--json');
  expect(early).toMatchObject({ status: 1, stderr: expect.stringContaining('history begins at') });
  expect(JSON.parse(early.stdout)).toMatchObject({ decision: null, missing: 'before-history' });
  expect(listing(installation.data)).toEqual(before);
});

test('a database with no time index and no saved zone is read as it is, and indexed at the next start', async () => {
  const { installation, service, record } = await startWithOverride();
  await service.end('SIGTERM');
  for (const sql of [
    'DROP TRIGGER note_clock_jump',
    'DROP TABLE clock_jumps',
    "DELETE FROM state WHERE key = 'site'",
  ])
    query(installation.database, sql);
  const before = listing(installation.data);
  expect(await why(installation, 'lab', '9am')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--timezone'),
  });
  expect((await why(installation, 'lab', record.time.slice(0, -1), '--timezone', 'UTC')).stdout).toMatch(
    /Window +40 %/,
  );
  expect(listing(installation.data)).toEqual(before);

  await installation.startObserved();
  expect((await why(installation, 'lab', record.time)).stdout).toMatch(/Window +40 %/);
});

test('a service starts during a direct read, which is then discarded', async () => {
  const { installation, service } = await startWithOverride();
  await service.end('SIGKILL');
  let status: number | string | undefined;
  const result = await readInPlace(installation.database, async (database) => {
    database.snapshot();
    const next = await installation.startObserved();
    await next.observer.nextRecord();
    status = await next.service.end('SIGTERM');
  });
  expect({ status, result }).toEqual({ status: 0, result: undefined });
});

test('asking about a damaged old record does not have the database set aside', async () => {
  const { installation, service, observer, record } = await startWithOverride();
  await observer.nextRecord();
  await service.end('SIGTERM');
  query(
    installation.database,
    `UPDATE records SET deflated_json = x'ffffff' WHERE sequence = ${record.sequence - 1}`,
  );
  const next = await installation.startObserved();
  expect(await why(installation, 'lab', record.time)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('malformed'),
  });
  await next.observer.nextRecord();
  expect(existsSync(`${installation.database}.damaged-1`)).toBe(false);
});

test('a missing data folder is refused, and not created', async () => {
  const installation = new Installation();
  expect(await why(installation, 'lab')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--data'),
  });
  expect(existsSync(installation.data)).toBe(false);
});

import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withHistory } from '../../src/rpc/history-client.ts';
import { CASEMENT, Installation } from '../support/installation.ts';
import { Postgres } from '../support/postgres.ts';
import { alarmsCommand } from '../support/postgres-gateway.ts';
import { eventually, LOOPBACK, outputOf, Program } from '../support/processes.ts';

const password = 'marzipan p@ss:/#é';

async function startServer() {
  const server = await Postgres.started();
  onTestFinished(() => server.remove());
  const { url } = await server.createDatabase();
  await server.sql(
    url,
    `CREATE ROLE gateway LOGIN PASSWORD '${password}'; ALTER DATABASE test_1 OWNER TO gateway`,
  );
  const ids = async () => (await server.sql(url, 'SELECT id FROM casement.history')).map(({ id }) => id);
  const reaches = ({ id }) => eventually(async () => expect(await ids()).toContain(id));
  return { server, url, ids, reaches, login: { url, username: 'gateway', password } };
}

test('the archive has each record once, after a restart of the server, a kill and a restored backup', async () => {
  const { server, url, ids, reaches } = await startServer();
  const installation = new Installation({ postgres: { url, username: 'gateway', passwordFile: 'secret' } });
  const { config, data, folder } = installation;
  writeFileSync(join(folder, 'secret'), `${password}\n`);
  const command = (name) =>
    outputOf([...CASEMENT, name, join(folder, 'backup'), '--config', config, '--data', data]);
  const journal = () =>
    withHistory(data, async (history) =>
      (await history.readAround('cycle', 0, 0, 1000)).map(({ body }) => `${body.run}-${body.number}-lab`),
    );

  const first = await installation.startObserved();
  await reaches(await first.observer.nextRecord());
  await server.crash();
  await first.service.logged(/Archiving history is held up/);
  await first.observer.nextRecord();
  await command('backup');
  await server.start();
  await first.service.logged(/Archiving history works again/);
  const lost = await first.observer.nextRecord();
  await reaches(lost);
  await first.service.end('SIGKILL');
  const archived = await ids();
  expect(archived.toSorted()).toEqual((await journal()).slice(0, archived.length).toSorted());

  await command('restore');
  const second = await installation.startObserved();
  let record = await second.observer.nextRecord();
  while (record.sequence <= lost.sequence) record = await second.observer.nextRecord();
  await reaches(record);
  await second.service.end('SIGTERM');
  const restored = await journal();
  const all = await ids();
  expect(restored).not.toContain(lost.id);
  expect(all).toEqual(
    expect.arrayContaining([...archived, ...restored.slice(0, restored.indexOf(record.id))]),
  );
  expect(new Set(all).size).toBe(all.length);
});

test('a frozen database delays neither a command, nor a stop, nor a start', async () => {
  const { server, login, reaches } = await startServer();
  const installation = new Installation({
    postgres: login,
    rooms: { lab: { sensors: { desk: { driver: 'simulated' } }, fan: { driver: 'simulated' } } },
  });
  for (const isFrozenFirst of [false, true]) {
    const { service, observer } = await installation.startObserved();
    if (!isFrozenFirst) {
      await reaches(await observer.nextRecord());
      server.freeze();
    }
    await observer.nextRecord();
    await observer.command({ id: `${isFrozenFirst}`, mode: 'auto' });
    await observer.nextRecord();
    const startMs = performance.now();
    expect(await service.end('SIGTERM')).toBe(0);
    // Any wait for the database would last 10 s or more.
    expect(performance.now() - startMs).toBeLessThan(5000);
  }
});

test('a refused login is logged once and without its password, and a reload puts it right', async () => {
  const { url, login, reaches } = await startServer();
  const installation = new Installation({ postgres: { url: url.replace('//', '//gateway:marzipan@') } });
  installation.env.DEBUG = '*';
  const { service, observer } = await installation.startObserved();
  const early = await observer.nextRecord();
  for (let count = 0; count < 3; count += 1) await observer.nextRecord();
  expect(service.stderr.match(/Archiving history is held up.*password authentication failed/g)).toHaveLength(
    1,
  );
  installation.configure({ postgres: login });
  service.child.kill('SIGHUP');
  await reaches(early);
  expect(service.stderr + service.stdout).not.toContain('marzipan');
});

test('TLS is verified, and never falls back to plain text', async () => {
  const { server, url, login } = await startServer();
  const caFile = join(server.folder, 'server.crt');
  const keyFile = join(server.folder, 'server.key');
  const errorOf = async (options) => (await alarmsCommand({ ...login, ...options })).stderr;
  expect(await errorOf({ url: `${url}?sslmode=require` })).toContain('does not support SSL');

  const request =
    'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=server';
  await outputOf([
    ...request.split(' '),
    '-addext',
    `subjectAltName=IP:${LOOPBACK}`,
    '-keyout',
    keyFile,
    '-out',
    caFile,
  ]);
  chmodSync(keyFile, 0o600);
  server.own(keyFile);
  await server.crash();
  await server.start(['ssl = on', `ssl_cert_file = '${caFile}'`, `ssl_key_file = '${keyFile}'`]);
  expect(await errorOf({ caFile })).toBe('');
  expect(await errorOf({ url: `${url}?sslmode=require` })).toMatch(/self.signed certificate/);
  expect(await errorOf({ caFile, url: url.replace(LOOPBACK, 'localhost') })).toContain('does not match');
  expect(await errorOf({ caFile: keyFile })).toContain('must be PEM');
  expect(await errorOf({ password: undefined })).toContain('asks for a password');
});

test.each([
  [{ url: 'mysql://gateway:marzipan@127.0.0.1/casement' }, 'must look like postgres://'],
  [{ url: 'postgres://gateway:12/marzipan@127.0.0.1' }, 'must look like postgres://'],
  [{ url: 'postgres://gateway:marzipan@127.0.0.1/casement?sslmode=prefer' }, 'sslmode=verify-full'],
  [{ url: 'postgres://127.0.0.1/casement', password }, 'needs a "username"'],
  [{ url: 'postgres://gateway@127.0.0.1/casement', passwordFile: 'absent' }, 'there is no such file'],
])('check refuses %j, and shows no password', async (postgres, message) => {
  const check = new Program([...CASEMENT, 'check', new Installation({ postgres }).config]);
  expect(await check.exited).toBe(2);
  expect(check.stderr).toContain(message);
  expect(check.stderr).not.toContain('marzipan');
});

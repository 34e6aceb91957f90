import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { freePort, Program, temporaryFolder } from '../support/processes.ts';
import { EDIT_PASSWORD, schoolText, setPassword, startEditableSchool } from '../support/school.ts';

const OWLS = { kind: 'label', labels: { c1: 'Owls' } };

async function send(url, path, token, body) {
  const response = await fetch(`${url}api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  });
  return { status: response.status, ...(await response.json()) };
}

async function signIn(url, pagePassword) {
  const { token } = await send(url, 'editing/session', pagePassword, { by: 'Sam', password: EDIT_PASSWORD });
  const ask = (path, body) => send(url, `editing/${path}`, token, body);
  const save = async (edit) => ask('save', { version: (await ask('settings')).version, edit });
  return { ask, save };
}

test('only the editing password edits, and a token ends with it', async () => {
  const files = { 'control.txt': 'for commands' };
  const { url, site, text } = await startEditableSchool({
    web: { controlPasswordFile: 'control.txt' },
    files,
  });
  expect(readFileSync(join(site.data, 'edit-password'), 'utf8')).not.toContain(EDIT_PASSWORD);
  const before = text();
  for (const [path, body] of [['settings'], ['preview', {}], ['upload', {}], ['save', { edit: OWLS }]])
    expect((await send(url, `editing/${path}`, 'for commands', body)).status).toBe(401);
  const guess = (password) => send(url, 'editing/session', 'for commands', { by: 'Sam', password });
  expect(await guess('for commands')).toMatchObject({ status: 401, error: 'That password is wrong.' });
  expect(text()).toBe(before);

  const [first, second] = [await signIn(url, 'for commands'), await signIn(url, 'for commands')];
  await first.ask('sign-out', {});
  expect([(await first.ask('settings')).status, (await second.ask('settings')).status]).toEqual([401, 200]);
  await setPassword(site, 'for commands');
  expect((await second.ask('settings')).status).toBe(401);
  expect((await guess('for commands')).error).toMatch(/a password of its own/);

  const statuses = await Promise.all(
    Array.from({ length: 12 }, async () => (await guess('a wrong one')).status),
  );
  expect(statuses.filter((status) => status === 401)).toHaveLength(9);
  expect(await site.ask('edit-password', '--off').exited).toBe(0);
});

test('an edit by hand is neither overwritten nor put in force', async () => {
  const { url, site, text } = await startEditableSchool();
  const { ask, save } = await signIn(url);
  const { version } = await ask('settings');
  const noted = text().replace('// Mornings', '// Mornings, until June');
  writeFileSync(site.config, noted);
  expect((await ask('save', { version, edit: OWLS })).status).toBe(409);

  for (const byHand of [noted.slice(0, -9), noted.replace('"Science"', '"Physics"')]) {
    writeFileSync(site.config, byHand);
    expect(await ask('settings')).toMatchObject({
      status: 423,
      error: expect.stringContaining('casement reload'),
    });
    expect((await ask('save', { version, edit: OWLS })).status).toBe(409);
    expect(text()).toBe(byHand);
  }
  expect(await site.ask('reload').exited).toBe(0);
  expect((await save(OWLS)).status).toBe(200);
  expect(text()).toMatch(/until June.*"Owls".*"Physics"/s);
});

test('a wrong edit is refused as "check" would, and a right one outlives a kill with its record and its undo', async () => {
  const { url, site, service, text } = await startEditableSchool();
  const before = text();
  const { save } = await signIn(url);
  expect(
    await save({ kind: 'bookings', add: { date: '2027-02-30', from: '18:00', to: '20:00' } }),
  ).toMatchObject({
    status: 400,
    error: 'bookings[0].date is not a day of the calendar.',
  });
  const pinned = await save({ kind: 'comfort', rooms: ['c1'], value: { pin: 4 } });
  expect(pinned.error).toBe('edit.value.pin cannot be changed from the page.');
  expect(text()).toBe(before);

  const { id } = await save(OWLS);
  await service.logged(/Command for the site file from Sam on the web page at 127.0.0.1/);
  await service.end('SIGKILL');
  await site.start().logged(/The web page is at/);
  expect((await send(url, 'rooms?room=c1')).rooms[0].label).toBe('Owls');
  const again = await signIn(url);
  const differences = [{ kind: 'label', rooms: ['c1'], before: 'c1', after: 'Owls' }];
  expect((await again.ask('settings')).changes).toMatchObject([
    { id, by: 'Sam', differences, canUndo: true },
  ]);
  await again.save({ kind: 'undo', id });
  expect(text()).toBe(before);
});

test.runIf(process.getuid() === 0)(
  'the command opens editing to a service that can write only in its data folder',
  async () => {
    const [folder, port] = [temporaryFolder(), await freePort()];
    chmodSync(folder, 0o755);
    cpSync('dist', join(folder, 'dist'), { recursive: true });
    cpSync('package.json', join(folder, 'package.json'));
    symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
    for (const part of ['etc', 'lib/casement']) mkdirSync(join(folder, part), { recursive: true });
    writeFileSync(join(folder, 'etc/site.json'), schoolText(`"web": { "port": ${port} },`));
    // As under the unit, the service is another user, and the site file's folder is mounted read-only.
    const script = `cd "$0" && mount --bind lib /var/lib && chown 65534:65534 lib/casement &&
    echo "$2" | "$1" dist/casement.js edit-password --config etc/site.json &&
    mount --bind -o ro etc etc && exec setpriv --reuid 65534 --regid 65534 --clear-groups \
    "$1" dist/casement.js run --config "$0/etc/site.json"`;
    const service = new Program([
      'unshare',
      '--mount',
      'sh',
      '-c',
      script,
      folder,
      process.execPath,
      EDIT_PASSWORD,
    ]);
    await service.logged(/The web page is at/);
    expect(service.stdout).toContain('sudoedit -u casement /var/lib/casement/site.json');
    expect((await (await signIn(`http://127.0.0.1:${port}/`)).save(OWLS)).status).toBe(200);
    expect(readFileSync(join(folder, 'lib/casement/site.json'), 'utf8')).toMatch(
      /^\/\/ Hill School.*"Owls"/s,
    );
  },
);

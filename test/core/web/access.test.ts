import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { PASSWORDS, startWeb } from './rig.ts';

const SET = 'api/command?room=b12';
const OPEN = { window: 1 };
/** As curl sends it, in UTF-8. */
const bearer = (secret) => ({ authorization: `Bearer ${Buffer.from(secret).toString('latin1')}` });
const [VIEW, CONTROL] = PASSWORDS.map(([, password]) => bearer(password));
const tokenFor = async (web, password) => bearer((await web.post('api/session', { password })).body.token);

describe.each([
  ['no password', [], {}],
  ['a password', PASSWORDS, CONTROL],
])('with %s', (_, passwords, login) => {
  test.each([
    [{ origin: 'http://other.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'empty' }, 403],
    [{ host: 'rebound.example:8080', origin: 'http://rebound.example:8080' }, 403],
    [{ host: '127.0.0.1.rebound.example' }, 403],
    [{ 'content-type': 'text/plain' }, 415],
  ])('another site cannot command: %j', async (headers, status) => {
    const web = await startWeb({ settings: { passwords } });
    expect((await web.post(SET, OPEN, { ...login, ...headers })).status).toBe(status);
    expect(web.state().mode).not.toBe('override');
  });

  test.each(['localhost:9000', '127.0.0.1:9000', '[::1]:9000'])('its own page at %s can', async (host) => {
    const web = await startWeb({ settings: { passwords } });
    await web.post(SET, OPEN, { ...login, host, origin: `http://${host}`, 'sec-fetch-site': 'same-origin' });
    expect(web.state().mode).toBe('override');
  });
});

test('with no password, whatever shows a proxy is refused', async () => {
  const web = await startWeb();
  for (const headers of [
    { 'x-forwarded-for': '192.0.2.1' },
    { forwarded: 'for=192.0.2.1' },
    { via: '1.1 p' },
    { host: '192.0.2.7' },
  ])
    expect((await web.get('api/rooms', headers)).status).toBe(403);
  const { port, host } = new URL(web.url);
  const socket = connect(port, '127.0.0.1');
  socket.write(`GET /api/rooms HTTP/1.0\r\nHost: ${host}\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 403.*Add a password/s);
});

test('with a password, a proxy serves the public name', async () => {
  const web = await startWeb({ settings: { passwords: PASSWORDS, publicName: 'Air.example' } });
  const headers = { host: 'air.example', origin: 'https://air.example', 'x-forwarded-for': '192.0.2.1' };
  expect((await web.post(SET, OPEN, headers)).status).toBe(401);
  expect((await web.post(SET, OPEN, { ...headers, ...CONTROL })).status).toBe(200);
});

test('with a password, even this machine gets only the empty page and the health check without it', async () => {
  const web = await startWeb({ settings: { passwords: PASSWORDS } });
  for (const path of [
    'metrics',
    ...['rooms', 'details', 'chart', 'why', 'engines'].map((name) => `api/${name}`),
  ]) {
    expect((await web.get(`${path}?room=b12`)).status, path).toBe(401);
    expect((await web.get(`${path}?room=b12`, VIEW)).status, path).toBe(200);
  }
  for (const path of ['', 'healthz']) expect((await web.get(path)).status).toBe(200);
});

test('viewing and control are separate rights', async () => {
  const web = await startWeb({ settings: { passwords: PASSWORDS } });
  for (const viewer of [VIEW, await tokenFor(web, PASSWORDS[0][1])]) {
    expect((await web.get('api/rooms', viewer)).body.right).toBe('view');
    expect((await web.post(SET, OPEN, viewer)).status).toBe(403);
  }
  expect(web.state().mode).not.toBe('override');
  await web.post(SET, OPEN, await tokenFor(web, PASSWORDS[1][1]));
  expect(web.state().mode).toBe('override');
});

test('guessing is stopped for a while, right or wrong, but not for those signed in', async () => {
  const web = await startWeb({ settings: { passwords: PASSWORDS } });
  const tablet = await tokenFor(web, PASSWORDS[0][1]);
  for (let guess = 0; guess < 5; guess += 1) {
    expect((await web.get('api/rooms', bearer(`wrong ${guess}`))).status).toBe(401);
    expect((await web.post('api/session', { password: `wrong ${guess}` })).status).toBe(401);
  }
  expect((await web.get('api/rooms', CONTROL)).status).toBe(429);
  expect((await web.post('api/session', { password: PASSWORDS[1][1] })).status).toBe(429);
  expect((await web.get('api/rooms', tablet)).status).toBe(200);
  await web.clock.advance(10 * MINUTE_MS);
  expect((await web.get('api/rooms', CONTROL)).status).toBe(200);
});

test('a token outlives a restart, and ends with its password', async () => {
  const first = await startWeb({ settings: { passwords: PASSWORDS } });
  const [viewer, controller] = [
    await tokenFor(first, PASSWORDS[0][1]),
    await tokenFor(first, PASSWORDS[1][1]),
  ];
  await first.run(2);
  const passwords = [PASSWORDS[0], ['control', 'another password']];
  const second = await startWeb({ disk: first.disk, settings: { passwords } });
  expect((await second.get('api/rooms', viewer)).status).toBe(200);
  expect((await second.get('api/rooms', controller)).status).toBe(401);
});

test('signing out ends that token, through a restart, and no other', async () => {
  const first = await startWeb({ settings: { passwords: PASSWORDS } });
  const [phone, tablet] = [await tokenFor(first, PASSWORDS[1][1]), await tokenFor(first, PASSWORDS[1][1])];
  expect((await first.post('api/sign-out', {}, phone)).status).toBe(200);
  const second = await startWeb({ disk: first.disk, settings: { passwords: PASSWORDS } });
  for (const web of [first, second]) {
    expect((await web.get('api/rooms', phone)).status).toBe(401);
    expect((await web.get('api/rooms', tablet)).status).toBe(200);
  }
});

import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadAlerts } from '../../../src/alerts/alerts.ts';
import { Composer, pageUrlOf, textOf } from '../../../src/alerts/message.ts';
import { checkAlerts } from '../../../src/commissioning/check-alerts.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { alarm } from '../../../src/language/codes.ts';
import { ALARMS } from '../../../src/language/english-alarms.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { makeCertificate } from '../../support/certificates.ts';
import { tempFolder } from '../disk.ts';
import { ROOM } from '../room/rig.ts';
import { startAlerts, startHttp, startSmtp } from './rig.ts';

const siteWith = (parts) =>
  parseSite(JSON.stringify({ timezone: 'UTC', rooms: { b12: ROOM }, ...parts }), 'site');
const sendTest = (rig, channel?) => rig.requests.answer({ kind: 'test-alerts', channel });
const doctor = (alerts, folder = '.', parts = { web: { publicName: 'air.example.org' } }) =>
  checkAlerts({
    site: siteWith({ alerts, ...parts }),
    service: { is: 'stopped' },
    machine: { pathOf: () => folder },
    configPath: 'site.json',
    clock: new VirtualClock(),
  });

test('mail outlasts an outage, and a label stays text in it', async () => {
  const smtp = await startSmtp({ password: 'hush' });
  const folder = tempFolder();
  writeFileSync(join(folder, 'mail'), 'hush\n');
  const labels = { b12: 'Hiboux <b>é</b>\r\nBcc: other@example.org' };
  const rig = await startAlerts({ mail: { ...smtp.channel, passwordFile: 'mail' } }, { labels, folder });
  smtp.isDown = true;
  rig.setFire(true);
  await rig.pass(5);
  expect(rig.lines.join()).toContain('status 451');
  smtp.isDown = false;
  await rig.pass(15);
  expect(smtp.mails).toMatchObject([
    {
      subject: 'FIRE ALARM: Hiboux <b>é</b> Bcc: other@example.org (east)',
      recipients: ['caretaker@example.org'],
    },
  ]);
  const [{ html, text, bcc }] = smtp.mails;
  expect([html, bcc]).toEqual([undefined, undefined]);
  expect(text).toMatch(
    /^Hiboux <b>é<\/b> Bcc: .*Follow the fire plan.*\n\nhttps:\/\/air.example.org\/#room\?room=b12/,
  );
});

test('a refused recipient raises an alarm, and the others get each message once', async () => {
  const smtp = await startSmtp();
  const rig = await startAlerts({ mail: { ...smtp.channel, to: ['gone@example.org', 'head@example.org'] } });
  rig.setFire(true);
  await rig.minutes(10);
  expect(smtp.mails.map(({ text }) => text)).toEqual([
    expect.stringContaining('The fire input is on'),
    expect.stringContaining('refuses a recipient'),
  ]);
});

test('a test reaches every channel, and says which failed without quoting a secret', async () => {
  const [http, moved, smtp] = [await startHttp(), await startHttp(), await startSmtp({ password: 'right' })];
  moved.status = 302;
  const rig = await startAlerts({
    phone: {
      driver: 'ntfy',
      url: `${http.url}ntfy/school`,
      token: 'tk_1',
      pageUrl: 'https://example.org/air/',
    },
    office: { driver: 'webhook', url: `${moved.url.replace('//', '//me:hush@')}hush` },
    mail: { ...smtp.channel, password: 'hush' },
  });
  const results = await sendTest(rig);
  expect(results).toEqual([
    { name: 'phone', error: null },
    { name: 'office', error: expect.stringContaining('refuses (status 302)') },
    { name: 'mail', error: expect.stringContaining('refuses (status 535)') },
  ]);
  expect(JSON.stringify([results, rig.lines])).not.toContain('hush');
  expect(http.requests).toMatchObject([
    {
      path: '/ntfy/',
      headers: { authorization: 'Bearer tk_1' },
      body: { topic: 'school', title: 'Test (east)', click: 'https://example.org/air/#alarms' },
    },
  ]);
  expect(moved.requests).toMatchObject([{ headers: { authorization: `Basic ${btoa('me:hush')}` } }]);
  await expect(sendTest(rig)).rejects.toThrow('Wait 10 seconds');
  await expect(sendTest(rig, 'phnoe')).rejects.toThrow('phone');
  rig.stop();
  await expect(sendTest(rig)).rejects.toThrow('has no "alerts"');
});

test('a server that never answers is given up after 15 seconds', async () => {
  const [http, smtp] = [await startHttp(), await startSmtp({ onConnect() {} })];
  http.status = 'hung';
  const rig = await startAlerts({ office: { driver: 'webhook', url: http.url }, mail: smtp.channel });
  const results = sendTest(rig);
  await new Promise((resolve) => {
    http.onHang = resolve;
  });
  await rig.pass(15, { waits: false });
  expect(await results).toMatchObject(Array(2).fill({ error: expect.stringContaining('no answer') }));
});

test('over TLS, a server is believed only if its authority is trusted', async () => {
  const folder = tempFolder();
  await makeCertificate(folder, 'ca');
  await makeCertificate(folder, 'server', 'ca');
  const [key, cert] = ['key', 'crt'].map((kind) => readFileSync(join(folder, `server.${kind}`)));
  const https = await startHttp((serve) => createServer({ key, cert }, serve));
  const servers = [await startSmtp({ key, cert }), await startSmtp({ key, cert, secure: true })];
  const channels = [
    { driver: 'webhook', url: https.url.replace('http', 'https') },
    ...servers.map(({ channel }) => channel),
  ];
  const alertsWith = (options) =>
    Object.fromEntries(channels.map((channel, index) => [`c${index}`, { ...channel, ...options }]));

  expect(await sendTest(await startAlerts(alertsWith({})))).toMatchObject(
    Array(3).fill({ error: expect.stringContaining('No secure link') }),
  );
  const trusting = alertsWith({ caFile: 'ca.crt' });
  expect(await doctor(trusting, folder)).toMatchObject(Array(3).fill({ level: 'ok' }));
  expect(await sendTest(await startAlerts(trusting, { folder }))).toMatchObject(
    Array(3).fill({ error: null }),
  );
  expect(servers.flatMap(({ mails }) => mails)).toMatchObject([{ secure: true }, { secure: true }]);
  expect(https.taken).toMatchObject([{ kind: 'test', alarms: [] }]);
});

test('doctor checks each channel, and sends nothing', async () => {
  const [http, gone, smtp] = [await startHttp(), await startHttp(), await startSmtp({ password: 'right' })];
  gone.close();
  const alerts = {
    pulse: { driver: 'heartbeat', url: http.url },
    mail: { ...smtp.channel, password: 'right' },
    wrong: { ...smtp.channel, password: 'hush' },
    gone: { driver: 'ntfy', url: `${gone.url}hush` },
    lost: { driver: 'webhook', url: http.url, tokenFile: 'absent' },
  };
  const findings = await doctor(alerts, tempFolder(), {});
  expect(findings.map(({ level, message }) => `${level}: ${message}`)).toEqual(
    [
      /^ok/,
      /^ok/,
      /^failure.*535/,
      /^failure.*ECONNREFUSED/,
      /^failure: alerts.lost.*absent/,
      /^warning.*links/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(JSON.stringify(findings)).not.toContain('hush');
  expect([http.requests, smtp.mails]).toEqual([[], []]);
});

test.each([
  [{ driver: 'ntfy', url: 'http://127.0.0.1/?hush' }, 'must end in the topic'],
  [{ driver: 'webhook', url: 'hush' }, 'must look like https://'],
  [
    { driver: 'email', url: 'http://me:hush@127.0.0.1', from: 'a@example.org', to: ['b@example.org'] },
    'smtp://',
  ],
  [
    { driver: 'email', url: 'smtp://127.0.0.1', from: 'a@example.org', to: ['b@example.org\nhush'] },
    'plain address',
  ],
  [
    { driver: 'webhook', url: 'http://127.0.0.1/', token: 'hush\nhush' },
    'alerts.one: The token must be one word',
  ],
])('the channel %j is refused', async (one, message) => {
  const error = await (async () => loadAlerts(siteWith({ alerts: { one } }).alerts, '.'))().catch(String);
  expect(error).toContain(message);
  expect(error).not.toContain('hush');
});

test.each([
  [false, undefined],
  [{ host: '192.0.2.7', port: 81 }, 'http://192.0.2.7:81/'],
  [{ host: '0.0.0.0', publicName: 'air.example.org' }, 'http://air.example.org:8080/'],
  [{ host: '::1' }, 'http://[::1]:8080/'],
])('with "web": %j, links lead to %s', (web, url) => expect(pageUrlOf(siteWith({ web }))).toBe(url));

test('a message of many causes fits its limit, with the urgent ones first', () => {
  const noticeOf = (room, each) => ({
    room,
    code: each.code,
    alarms: [each],
    raisedMs: 0,
    clearedMs: null,
    toldCount: 0,
  });
  const faults = Array.from({ length: 200 }, (_, index) =>
    noticeOf(`r${index}`, alarm('fan-fault', `${index}${'é'.repeat(4000)}`)),
  );
  const text = textOf(
    new Composer(siteWith({}), undefined, 0).alarms([...faults, noticeOf('b12', alarm('frost', 5))]),
    3800,
  );
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(3800);
  expect(text.startsWith(`b12: ${ALARMS.frost(5)}`)).toBe(true);
  expect(text).toMatch(/The web page has 19\d more\.\n\nhttp/);
});

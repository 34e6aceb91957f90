import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { DATA, PiRig, running, SITE } from './pi-rig.ts';

const WINDOW = { driver: 'gpio', open: 17, close: 27, travelSeconds: 30, activeLow: false };
const at = (time) => ({ clock: new VirtualClock(Date.parse(time)) });
const unsynchronised = { isClockSynchronised: async () => false };

function configured(room = {}, site = {}) {
  const pi = new PiRig();
  pi.configure(room, site);
  return pi;
}

test('a healthy gateway passes, and a warning does not fail it', async () => {
  const { ok, findings } = await configured({ window: { ...WINDOW, kind: 'top-hung' } }).examine({
    ...running(),
    ...at('2027-01-11'),
  });
  expect(findings.filter(({ level, subject }) => level !== 'ok' && subject !== 'disk')).toMatchObject([
    { subject: 'sensor b12/wall', level: 'warning', message: expect.stringContaining('simulated') },
    { subject: 'weather', level: 'warning', message: expect.stringContaining('wind') },
    { subject: 'weather', level: 'warning', message: expect.stringContaining('rain') },
  ]);
  expect(ok).toBe(true);
});

test('with a broken or missing site file, the machine is still checked', async () => {
  const pi = configured({ sensor: {} });
  const { ok, findings } = await pi.examine();
  expect(ok).toBe(false);
  expect(findings[0].message).toContain('Did you mean "sensors"?');
  expect(findings.map(({ subject }) => subject)).toEqual(expect.arrayContaining(['clock', 'disk', 'unit']));
  pi.remove(SITE);
  expect(await pi.on('site file')).toMatch(/^failure: .*no such file.*casement init/);
});

test('the service must be able to read its files, and others must not read secrets', async () => {
  const mqtt = { url: 'mqtt://127.0.0.1:1', passwordFile: 'password' };
  // With no username, the broker's check ends before it connects.
  const pi = configured({}, { mqtt });
  expect(await pi.on('files')).toMatch(/^failure: There is no \/etc\/casement\/password/);
  pi.write('/etc/casement/password', 'hunter2', 0o600);
  expect(await pi.on('files')).toMatch(/^failure: The user casement may not read .*chgrp casement/);
  pi.chmod('/etc/casement/password', 0o644);
  expect(await pi.on('files')).toMatch(/^warning: Every user can read .*password/);
  pi.chmod('/etc/casement', 0o750);
  expect(await pi.on('files')).toMatch(/^ok/);
  pi.chmod('/etc/casement', 0o700);
  expect(await pi.on('files')).toContain('"sudo chmod g+rX /etc/casement"');
  expect(JSON.stringify(await pi.examine())).not.toContain('hunter2');
});

test.each([
  ['the web page', { web: { controlPasswordFile: 'password' } }],
  ['PostgreSQL', { postgres: { url: 'postgres://127.0.0.1:1/air', passwordFile: 'password' } }],
])('the password of %s is a secret too', async (_, site) => {
  const pi = configured({}, site);
  expect(await pi.on('files')).toMatch(/^failure: There is no \/etc\/casement\/password/);
  pi.write('/etc/casement/password', 'hunter2', 0o644);
  expect(await pi.on('files')).toMatch(/^warning: Every user can read .*password/);
});

test("an oplet's module and a life cycle's model must be in the service's sight", async () => {
  const chain = [{ oplet: 'module', quantity: 'co2', file: '/home/pi/own.js' }];
  const pi = configured({ chain }, { lifecycles: { File: { file: 'file.json' } } });
  pi.write('/home/pi/own.js');
  expect(await pi.on('files')).toMatch(
    /^failure: The unit hides .*own\.js.*\nfailure: There is no .*file\.json/,
  );
});

test('a password in the site file makes it a secret, and the unit hides home folders', async () => {
  const sensors = { own: { driver: 'module', file: '/home/pi/chip.js' } };
  const pi = configured({ sensors }, { mqtt: { url: 'mqtt://:hunter2@127.0.0.1:1' } });
  pi.write('/home/pi/chip.js');
  pi.chmod(SITE, 0o644);
  expect(await pi.on('files', running())).toMatch(/^failure: The unit hides .*\nwarning: .*site\.json/);
});

test('the clock must be plausible, and should be synchronised and in a chosen zone', async () => {
  const pi = configured();
  utimesSync(pi.machine.pathOf(DATA), new Date('2027-01-11'), new Date('2027-01-11'));
  expect(await pi.on('clock', at('1970-01-02'))).toMatch(/^failure: .*long past/);
  expect(await pi.on('clock', { ...at('2026-06-01'), ...unsynchronised })).toMatch(
    /^failure: .*data was written/,
  );
  expect(await pi.on('clock', { ...at('2027-01-12'), ...unsynchronised })).toMatch(/^warning: .*set-ntp/);
  expect(await pi.on('time zone', { systemZone: 'Etc/UTC' })).toMatch(/^warning/);
  pi.configure({}, { timezone: 'UTC' });
  expect(await pi.on('time zone', { systemZone: 'Etc/UTC' })).toMatch(/^ok/);
});

test('a check that hangs or throws costs only its own finding', async () => {
  const pi = configured();
  const hung = await pi.on('', { isClockSynchronised: () => new Promise(() => {}) });
  expect(hung).toContain('failure: The check did not finish: it took over 20 s.');
  expect(hung).toContain('ok: It is installed');
  expect(await pi.on('clock', { isClockSynchronised: () => Promise.reject(new Error('odd')) })).toContain(
    'odd',
  );
});

test("the data folder must be the service's to write", async () => {
  const pi = configured();
  expect(await pi.on('disk', running({ storageFault: 'disk I/O error' }))).toMatch(/^failure: .*I\/O error/);
  pi.chmod(DATA, 0o750);
  expect(await pi.on('disk')).toMatch(/^failure: The user casement may not write/);
});

test('the unit must be installed, enabled and running, unless the service is run by hand', async () => {
  const pi = configured();
  expect(await pi.on('service')).toMatch(/^failure: .*systemctl start/);
  expect(await pi.on('service', { isForUnit: false })).toMatch(/^warning/);
  pi.remove('/etc/systemd/system/multi-user.target.wants');
  expect(await pi.on('unit')).toMatch(/^failure: .*systemctl enable/);
  pi.remove('/etc/systemd/system');
  expect(await pi.on('unit')).toMatch(/^failure: .*casement install/);
  expect(await pi.on('unit', { isForUnit: false })).toBe('');
});

test("the running service's locks, alarms and lost broker are passed on", async () => {
  const rooms = { b12: { locked: true, alarms: [{ code: 'actuator-fault', message: 'A relay is lost.' }] } };
  const service = running({ rooms, isBrokerConnected: false });
  expect(await configured().on('room b12', service)).toMatch(
    /^warning: .*locked.*\nwarning: A relay is lost/,
  );
  expect(await configured().on('broker', service)).toMatch(/^failure: .*has no link/);
});

test.each([
  [{}, ['smoke control']],
  [{ window: { driver: 'manual' }, heating: { driver: 'simulated' } }, ['smoke control']],
  [{ window: WINDOW }, ['Interlock', 'limit switches', 'trap', 'restrictor', 'Isolate', 'smoke control']],
  [
    { window: { driver: 'gpio-single', pin: 17, activeLow: false } },
    ['limit switches', 'trap', 'restrictor', 'single-relay', 'Isolate', 'smoke control'],
  ],
  [
    { heating: { driver: 'gpio', pin: 22, activeLow: false, normallyOpen: true } },
    ['normally open', 'Isolate', 'smoke control'],
  ],
])('the safety points for %j are %j', async (room, expected) => {
  const { safety } = await configured(room).examine();
  const topics = /Interlock|limit switches|trap|restrictor|single-relay|normally open|Isolate|smoke control/g;
  expect(safety.join().match(topics)).toEqual(expected);
});

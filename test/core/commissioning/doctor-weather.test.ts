import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { starterSite } from '../../../src/commissioning/starter-site.ts';
import { PiRig, running, SITE } from './pi-rig.ts';

const MOTOR = { driver: 'gpio', open: 17, close: 27, travelSeconds: 30, activeLow: false };
const RAIN = { driver: 'gpio', pin: 5, input: 'rain', activeLow: false };
const STATION = { driver: 'mqtt', topic: 'weather' };

function findingsOn(subject: string, room: object, site = {}) {
  const pi = new PiRig();
  pi.configure(room, site);
  return pi.on(subject, running());
}

function windowFindingsIn(siteText: string) {
  const pi = new PiRig();
  // With no broker named, none is tried.
  pi.write(SITE, siteText.replace(/^ *"mqtt": .*/m, ''));
  return pi.on('window', running());
}

test.each([
  [MOTOR, /^warning: It has no "kind".*opens a little.*top-hung.*roof/],
  [{ driver: 'gpio-single', pin: 17, activeLow: false }, /^warning: .*opens fully/],
  [{ driver: 'manual' }, /^warning: .*the advice/],
  [{ ...MOTOR, kind: 'roof', rainGap: 0.1 }, /^warning: .*through the roof/],
  [{ ...MOTOR, kind: 'roof' }, /^$/],
  [{ ...MOTOR, kind: 'sliding', rainGap: 0.1 }, /^$/],
  [{ ...MOTOR, rainGap: 0 }, /^$/],
])('the window %j gives %s', async (window, finding) => {
  expect(await findingsOn('window b12/window', { window })).toMatch(finding);
});

test('each of several windows is asked for its kind', async () => {
  const windows = { north: { driver: 'simulated' }, sky: { driver: 'simulated', kind: 'roof' } };
  expect(await findingsOn('window b12/north', { windows })).toContain('no "kind"');
  expect(await findingsOn('window b12/sky', { windows })).toBe('');
});

test("the starter file's window is asked for its kind, and no example's is", async () => {
  expect(starterSite([])).toMatch(/"kind".*"roof"/);
  expect(await windowFindingsIn(starterSite([]).replace(/\/\/ (?="window")/, ''))).toContain('no "kind"');
  for (const name of readdirSync('config').filter((file) => !file.includes('schema')))
    expect(await windowFindingsIn(readFileSync(`config/${name}`, 'utf8'))).toBe('');
});

test.each([
  ['no sensor', {}, undefined, ['wind', 'rain']],
  ["a room's own MQTT sensor", { sensors: { STATION } }, undefined, ['wind', 'rain']],
  ['an outdoor thermometer', {}, { probe: { driver: 'sht4x' } }, ['wind', 'rain']],
  ['a rain contact', {}, { RAIN }, ['wind']],
  ["a room's own rain contact", { sensors: { RAIN } }, undefined, ['wind']],
  ['a station less its rain', {}, { roof: { ...STATION, ignore: ['rain'] } }, ['rain']],
  ['a station', {}, { STATION }, []],
  ['no motor', { window: { driver: 'manual' } }, undefined, []],
])('with %s, doctor says which weather goes unheard', async (_, room, sensors, unheard) => {
  const findings = await findingsOn(
    'weather',
    { window: MOTOR, ...room },
    { outdoor: sensors && { sensors } },
  );
  expect(findings.match(/(?<=warning: No sensor gives )\w+/g) ?? []).toEqual(unheard);
});

test('doctor misses a wind sensor for a shade, and a wind speed for a window’s own limit', async () => {
  const shade = { driver: 'simulated' };
  expect(await findingsOn('weather', { shade })).toContain('cannot raise the shades of b12');
  const sensors = { RAIN, gale: { ...RAIN, pin: 6, input: 'windAlarm' } };
  const window = { ...MOTOR, windMetresPerSecond: 6 };
  expect(await findingsOn('weather', { window, shade }, { outdoor: { sensors } })).toMatch(
    /^warning: No sensor gives wind speed[^\n]*$/,
  );
});

test('an adaptive limit is told that it needs an outdoor thermometer', async () => {
  const room = { comfort: { coolAboveC: 'adaptive' } };
  expect(await findingsOn('limits', room, { outdoor: { sensors: { RAIN } } })).toContain('stays at 26 °C');
  expect(await findingsOn('limits', room, { outdoor: { sensors: { STATION } } })).toBe('');
});

import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { followCalendars } from '../../../src/calendars/follower.ts';
import { occurrencesAsHeld } from '../../../src/calendars/saved.ts';
import { checkCalendars } from '../../../src/commissioning/check-calendars.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { LOOPBACK } from '../../support/processes.ts';
import { Disk, tempFolder } from '../disk.ts';
import { lively, MONDAY_NOON_MS, startGateway } from '../room/rig.ts';
import { ics } from './support.ts';

const SECRET = 'sesame-0123456789';
const CHILLY = { wall: lively({ co2: 450, temperature: 17 }) };
const letting = (day, from, to) => [`DTSTART:202701${day}T${from}00Z`, `DTEND:202701${day}T${to}00Z`];
const NOON_LETTINGS = ics(letting(11, 1100, 1400), letting(12, 1100, 1400));

async function startServer() {
  const host = { requests: [], answer: (response) => response.end(NOON_LETTINGS) };
  const server = createServer((request, response) => {
    host.requests.push(request.headers);
    host.answer(response);
  });
  await new Promise((resolve) => server.listen(0, LOOPBACK, resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(host, { url: `http://${LOOPBACK}:${server.address().port}/${SECRET}/hall.ics` });
}

/** The hall has no hours of its own. The follower's timer runs only when a test has it `look`. */
async function start(source, { room = {}, ...options } = {}) {
  const lines = [];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line) };
  const site = { calendars: { lettings: { means: 'use', ...source } } };
  const rig = await startGateway({ site, room: { schedule: [], ...room }, log, ...options });
  const timers = { onNext: () => {} };
  const clock = {
    wallMs: () => rig.clock.wallMs(),
    after(delayMs, action) {
      if (delayMs === 15_000) timers.timeOut = action;
      else Object.assign(timers, { next: action, delayMs }).onNext();
      return { cancel() {} };
    },
  };
  const { gateway } = rig;
  onTestFinished(followCalendars(gateway.site, { gateway, clock, log }));
  return {
    ...rig,
    lines,
    timers,
    look: () => new Promise((onNext) => Object.assign(timers, { onNext }).next()),
    heats: async () => (await rig.run(2, CHILLY)).heating > 0,
    warning: () => rig.state().alarms.find(({ code }) => code === 'calendar-stale')?.message,
  };
}

test('a letting from an address warms the room, and its copy serves through an outage and a restart', async () => {
  const [server, disk] = [await startServer(), new Disk()];
  const first = await start({ url: server.url }, { disk });
  expect(await first.heats()).toBe(false);
  await first.look();
  expect(await first.heats()).toBe(true);
  await first.gateway.close();

  server.answer = (response) => response.writeHead(503).end();
  const rig = await start({ url: server.url }, { disk, wallMs: MONDAY_NOON_MS + 23.5 * HOUR_MS });
  expect(await rig.heats()).toBe(true);
  await rig.look();
  expect([await rig.heats(), rig.warning(), rig.timers.delayMs]).toEqual([true, undefined, MINUTE_MS]);

  await rig.run(40, CHILLY);
  await rig.look();
  expect(await rig.heats()).toBe(true);
  expect(rig.warning()).toMatch(/lettings is out of date, and its last good copy is in use/);

  server.answer = (response) => response.end(NOON_LETTINGS);
  await rig.look();
  await rig.run(1, CHILLY);
  expect(rig.warning()).toBeUndefined();
});

test.each([
  ['a refusal', (response) => response.writeHead(404, SECRET).end(SECRET), /status 404/],
  ['a sign-in page', (response) => response.end(`<html>${SECRET}</html>`), /not iCalendar/],
  ['half a calendar', (response) => response.end(NOON_LETTINGS.slice(0, 120)), /cut short/],
  ['a dropped link', (response) => response.destroy(), /cannot be reached/],
  ['too much', (response) => response.end(Buffer.alloc(21 * 1024 * 1024)), /over 20 MB/],
])('%s leaves the copy standing, and the address is never told', async (_, answer, cause) => {
  const server = await startServer();
  const rig = await start({ url: server.url });
  await rig.look();
  server.answer = answer;
  await rig.look();
  expect(await rig.heats()).toBe(true);
  expect(rig.lines).toContainEqual(expect.stringMatching(cause));

  const { site, store } = rig.gateway;
  const findings = await checkCalendars({ site, clock: rig.clock, service: { is: 'stopped' } });
  expect(findings).toMatchObject([{ level: 'failure', message: expect.stringMatching(cause) }]);
  const saved = store.keys('').map((key) => store.cell(key).get());
  expect(JSON.stringify([rig.lines, findings, saved, rig.state()])).not.toMatch(/sesame|127\.0/);
});

test('a login in the address is sent as one', async () => {
  const server = await startServer();
  await (await start({ url: server.url.replace('//', '//hall:p%40ss@') })).look();
  expect(server.requests[0].authorization).toBe(`Basic ${btoa('hall:p@ss')}`);
});

test('with a server that never answers, control goes on, and people who come are aired and warmed', async () => {
  const server = await startServer();
  const rig = await start({ url: server.url }, { room: { airsAfterHours: false } });
  const asked = new Promise((answer) => Object.assign(server, { answer }));
  const looked = rig.look();
  await asked;
  expect(await rig.heats()).toBe(false);
  rig.timers.timeOut();
  await looked;
  for (let co2 = 500; co2 < 1500; co2 += 40)
    await rig.run(1, { wall: { co2, temperature: 18.5 + co2 / 5000 } });
  expect(rig.warning()).toMatch(/cannot be read, so its events are not followed/);
  expect(rig.state().window).toBeGreaterThan(0);
  expect(rig.state().heating).toBeGreaterThan(0);
});

test('a file is read again when it changes, and one that goes or has a bad event raises the alarm at once', async () => {
  const file = join(tempFolder(), 'hall.ics');
  writeFileSync(file, ics(letting(12, 1100, 1400)));
  const rig = await start({ file });
  const after = async (change) => {
    change();
    await rig.look();
    return [await rig.heats(), rig.warning()];
  };
  expect(await after(() => {})).toEqual([false, undefined]);
  expect(await after(() => writeFileSync(file, NOON_LETTINGS))).toEqual([true, undefined]);
  expect(await after(() => rmSync(file))).toEqual([true, expect.stringMatching(/file cannot be opened/)]);
  const partly = ics(letting(11, 1100, 1400), ['DTSTART:soon']);
  expect(await after(() => writeFileSync(file, partly))).toEqual([
    true,
    expect.stringMatching(/has an event that/),
  ]);
});

test('what was in force stays on record when its publisher rewrites the past', async () => {
  const server = await startServer();
  const rig = await start({ url: server.url });
  await rig.look();
  await rig.run(60, CHILLY);
  server.answer = (response) => response.end(ics(letting(11, '0800', '0900'), letting(11, 1500, 1600)));
  await rig.look();
  const { store } = rig.gateway;
  const held = occurrencesAsHeld(store.keys('calendar/').map((key) => [key, store.cell(key).get()]));
  const hoursFromNoon = ({ fromMs, toMs }) => [fromMs, toMs].map((ms) => (ms - MONDAY_NOON_MS) / HOUR_MS);
  expect(held.get('lettings').map(hoursFromNoon)).toEqual([
    [0, 1],
    [3, 4],
  ]);
});

import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { expect, test, vi } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { rankRooms } from '../../../src/reports/ranking.ts';
import { planOf } from '../../../src/reports/room-plan.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { at, startHistory } from '../history/rig.ts';
import { FRESH, ROOM, STUFFY } from '../room/rig.ts';
import { PASSWORDS, startWeb } from './rig.ts';

const TODAY = { from: '2027-01-11', to: '2027-01-11' };

/** Records six hours from Monday noon, in which each room's air is a function of the minute, and ranks them. */
async function rank(airs, options = {}, earlier = [], isRunning = (_minute) => true) {
  const { store, clock, history, keeper } = await startHistory();
  for (let minute = 0; minute < 360; minute += 1) {
    const rooms = Object.entries(airs).map(([room, airAt]) => {
      const state = { wallMs: clock.wallMs(), co2: 600, temperature: 21, window: 0, reason: {}, alarms: [] };
      return { room, state: { ...state, ...airAt(minute) }, changes: [] };
    });
    if (isRunning(minute))
      store.append({ stream: 'cycle', wallMs: clock.wallMs(), body: { run: 'test', number: minute, rooms } });
    clock.stall(MINUTE_MS);
  }
  await store.commit();
  await keeper.tend();
  const site = parseSite(JSON.stringify({ rooms: { any: { ...ROOM, ...options } } }), 'site');
  const plans = Object.keys(airs).map((room) => ({ ...planOf(site, 'any'), room, earlier }));
  return (
    await rankRooms(history, {
      fromWallMs: at(0),
      toWallMs: at(6),
      timezone: 'UTC',
      cycleMs: MINUTE_MS,
      plans,
    })
  ).rooms;
}

test('rooms are ranked by their hours over the limit, sealed or not', async () => {
  const rooms = await rank({
    fine: () => ({}),
    silent: () => ({ co2: null, temperature: null }),
    rising: (minute) => ({ co2: 700 + 10 * (minute % 60) }),
    stuffy: () => ({ co2: 1500, temperature: 29 }),
    cold: (minute) => ({ co2: 500, temperature: minute < 120 ? 12 : 19.5 }),
  });
  expect(rooms).toMatchObject([
    { name: 'stuffy', hoursStuffy: 6, hoursHot: 6, hoursCold: 0, co2Mean: 1500 },
    { name: 'rising', hoursStuffy: expect.closeTo((6 * 29) / 60, 0.5), co2Max: 1290 },
    { name: 'fine', hoursStuffy: 0, hoursInUse: 6, hoursMeasured: 6 },
    { name: 'cold', hoursCold: 2, temperatureMin: 12 },
    { name: 'silent', hoursMeasured: 0, co2Mean: null, temperatureMin: null },
  ]);
});

test('a stop that takes most of an hour is time without a reading', async () => {
  const isRunning = (minute) => minute <= 61 || minute >= 119;
  expect(await rank({ stuffy: () => ({ co2: 1500 }) }, {}, [], isRunning)).toMatchObject([
    { hoursInUse: 6, hoursMeasured: 5.05, hoursStuffy: 5.05 },
  ]);
});

test("only the hours of use count, each by its entry's limits", async () => {
  const schedule = [
    { days: ['mon'], from: '13:30', to: '15:00' },
    { days: ['mon'], from: '16:00', to: '17:00', comfort: { co2Ppm: 1600 } },
  ];
  const airs = {
    stuffy: () => ({ co2: 1500 }),
    preheated: (minute) => ({ temperature: Math.min(20, 11 + minute / 10) }),
  };
  expect(await rank(airs, { schedule })).toMatchObject([
    { name: 'stuffy', hoursInUse: 2.5, hoursStuffy: 1.5 },
    { name: 'preheated', hoursCold: 0 },
  ]);
});

test('what happens in an hour before its use begins does not count', async () => {
  const schedule = [{ days: ['mon'], from: '13:45', to: '15:00' }];
  const airs = { cleaned: (minute) => (minute >= 60 && minute < 105 ? { co2: 2000, temperature: 30 } : {}) };
  expect(await rank(airs, { schedule })).toMatchObject([
    { hoursInUse: 1.25, hoursMeasured: 1.25, hoursStuffy: 0, hoursHot: 0, co2Max: 600, temperatureMax: 21 },
  ]);
});

test.each([
  ['room', (gateway, command) => gateway.commandFromJson('b12', command, 'a test')],
  ['building', (gateway, command) => gateway.commandBuildingFromJson(command, 'a test')],
])('a %s that is away is not ranked as cold, but stuffy hours still count', async (_, send) => {
  const web = await startWeb();
  await send(web.gateway, { away: true, days: 2 });
  await web.run(60, { wall: { co2: 450, temperature: 16 } });
  const ranked = async () => (await web.get('api/ranking?from=2027-01-11&to=2027-01-11')).body.rooms[0];
  expect(await ranked()).toMatchObject({ hoursInUse: 12, hoursCold: 0 });
  await web.run(30, { wall: STUFFY });
  expect((await ranked()).hoursStuffy).toBeCloseTo(0.5, 1);
});

test('a past hour is judged by the timetable and limit that held then', async () => {
  const before = { room: 'stuffy', timezone: 'UTC', calendar: {} };
  const earlier = [
    { ...before, co2LimitPpm: 1000, untilWallMs: at(1.5) },
    { ...before, calendar: { schedule: [] }, co2LimitPpm: 1000, untilWallMs: at(4) },
  ];
  const rooms = await rank({ stuffy: () => ({ co2: 1500 }) }, { comfort: { co2Ppm: 1600 } }, earlier);
  expect(rooms).toMatchObject([{ hoursInUse: 3.5, hoursStuffy: 1.5 }]);
});

test("the ranking's dates are the site's, and bad ones are refused with the cause", async () => {
  const web = await startWeb({ site: { timezone: 'Asia/Tokyo' } });
  await web.run(30, { wall: STUFFY });
  expect((await web.get('api/ranking?from=2027-01-11&to=2027-12-31')).body).toMatchObject({
    from: '2027-01-10T15:00:00.000Z',
    rooms: [{ name: 'b12', hoursInUse: 21.5, hoursStuffy: 0.5, co2Mean: 1800 }],
  });
  for (const [query, error] of [
    ['to=2027-01-11', '"from" must be a date'],
    ['from=2027-01-01&to=2027-02-30', '"to" must be a date'],
    ['from=2027-01-11&to=2027-01-10', 'ends before it starts'],
    ['from=2001-01-01&to=2027-01-11', '3660 days at most'],
  ])
    expect(await web.get(`api/ranking?${query}`)).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining(error) },
    });
});

async function prepared(web, body, headers = {}) {
  const { id } = (await web.post('api/downloads', body, headers)).body;
  await vi.waitUntil(async () => (await web.get(`api/downloads?id=${id}`)).body.ready !== false, {
    timeout: 30_000,
  });
  return `api/download?id=${id}`;
}

test('the report and both CSV files are downloaded, with or without gzip', async () => {
  const web = await startWeb();
  await web.run(30, { wall: STUFFY });
  const report = await web.get(await prepared(web, { kind: 'report', standard: 'bb101', ...TODAY }));
  expect(report.body).toMatch(/<h3>BB101.*<h2>b12/s);
  expect(report.headers['content-disposition']).toMatch(
    /^attachment; filename="[\w.-]+-report-2027-01-11-2027-01-11.html"$/,
  );
  const rowsOf = (text) => parse(text, { bom: true, columns: true });
  const summary = await web.get(await prepared(web, { kind: 'summary', ...TODAY }));
  expect(rowsOf(summary.body)).toMatchObject([{ room: 'b12', readings: '30', 'max ppm': '1800' }]);

  const path = await prepared(web, { kind: 'readings', room: 'b12', ...TODAY });
  const response = await new Promise((resolve) =>
    request(web.url + path, { headers: { 'accept-encoding': 'gzip' } }, resolve).end(),
  );
  expect(rowsOf(gunzipSync(await buffer(response)))).toHaveLength(30);
});

test('a download that cannot be made says why', async () => {
  const web = await startWeb();
  await web.run(2, { wall: FRESH });
  for (const [body, error] of [
    [{ kind: 'pdf' }, '"kind" must be'],
    [{ kind: 'report', room: 'b21' }, 'no room named b21'],
    [{ kind: 'report', room: ['b12'] }, '"room" must be'],
    [{ kind: 'readings', from: '2024-01-01' }, 'more readings than a spreadsheet holds'],
  ])
    expect((await web.post('api/downloads', { ...TODAY, ...body })).body.error).toContain(error);
  const empty = await web.get(await prepared(web, { kind: 'report', from: '2026-01-01', to: '2026-01-02' }));
  expect(empty).toMatchObject({ status: 400, body: { error: 'The history holds nothing for that time.' } });
});

test('asking for a download needs a password, and its link soon expires', async () => {
  const web = await startWeb({ settings: { passwords: PASSWORDS } });
  await web.run(2, { wall: FRESH });
  expect((await web.post('api/downloads', { kind: 'summary', ...TODAY })).status).toBe(401);
  expect((await web.get('api/ranking?from=2027-01-11&to=2027-01-11')).status).toBe(401);
  const path = await prepared(web, { kind: 'summary', ...TODAY }, { authorization: 'Bearer only looking' });
  expect((await web.get(path)).status).toBe(200);
  expect((await web.get('api/download?id=')).status).toBe(404);
  await web.clock.advance(HOUR_MS / 10);
  expect((await web.get(path)).status).toBe(404);
});

test('one file is prepared at a time, and other requests do not wait for it', async () => {
  const web = await startWeb();
  await web.run(2, { wall: FRESH });
  web.disk.fault = 'hung';
  expect((await web.post('api/downloads', { kind: 'report', ...TODAY })).status).toBe(202);
  expect((await web.post('api/downloads', { kind: 'report', ...TODAY })).body.error).toContain(
    'Another download',
  );
  expect((await web.get('api/rooms')).status).toBe(200);
});

import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from '../../../src/time/clock.ts';
import { drawChart } from '../../../src/web/chart.ts';
import { at, startHistory } from '../history/rig.ts';
import { FRESH, STUFFY } from '../room/rig.ts';
import { startWeb } from './rig.ts';

const REQUEST = {
  room: 'b12',
  plan: { room: 'b12', calendar: {}, co2LimitPpm: 1000 },
  calendarCells: [],
  timezone: 'UTC',
  cycleMs: 30 * MINUTE_MS,
  roomCount: 1,
};
const known = (values) => values.filter((value) => value !== null);

test('an hour shows each cycle, and each move with its reason', async () => {
  const web = await startWeb();
  await web.run(20, { wall: FRESH });
  await web.clock.advance(10_000);
  await web.command({ window: 1, minutes: 10 });
  const { reason } = web.state();
  await web.run(20, { wall: FRESH });

  const chart = (await web.get('api/chart?room=b12&span=hour')).body;
  expect(chart).toMatchObject({ from: '2027-01-11T11:41:00.000Z', stepSeconds: 60, inUse: null });
  expect(chart.co2).toEqual([...Array(20).fill(null), ...Array(40).fill(450)]);
  const opening = { time: '2027-01-11T12:20:10.000Z', from: 0, to: 1, reason };
  expect(chart.moves).toMatchObject([opening, { time: '2027-01-11T12:30:10.000Z', from: 1, to: 0 }]);
  expect(chart.windowMoves.flatMap((count, index) => (count > 0 ? index : []))).toEqual([39, 49]);
  expect((await web.get('api/why?room=b12&at=2027-01-11T12:25:30Z')).body).toMatchObject({
    decision: { time: '2027-01-11T12:25:00.000Z' },
    lastMove: opening,
  });
});

test('a failed read fails one chart, and many at once each get their own', async () => {
  const web = await startWeb();
  await web.run(5, { wall: STUFFY });
  web.disk.fault = 'failing';
  expect(await web.get('api/chart?room=b12')).toMatchObject({
    status: 503,
    body: { error: 'disk I/O error' },
  });
  web.disk.fault = undefined;
  const spans = ['hour', 'day', 'week', 'month', 'year'];
  const charts = await Promise.all(spans.map((span) => web.get(`api/chart?room=b12&span=${span}`)));
  expect(charts.map(({ body }) => [body.co2.length, Math.max(...body.co2)])).toEqual(
    [60, 720, 168, 720, 365].map((points) => [points, 1800]),
  );
});

test('past a limit, readers of history are turned away at once', async () => {
  const web = await startWeb();
  web.disk.fault = 'hung';
  const answers = Array.from({ length: 17 }, () => web.get('api/chart?room=b12').catch(() => {}));
  expect(await Promise.race(answers)).toMatchObject({
    status: 503,
    body: { error: expect.stringContaining('Too many') },
  });
  expect((await web.get('api/rooms')).status).toBe(200);
});

test("a year's points are the means and peaks of local days", async () => {
  const { run, history, cycles } = await startHistory();
  await run(72);
  const chart = await drawChart(history, {
    ...REQUEST,
    span: 'year',
    toWallMs: at(72),
    timezone: 'Asia/Tokyo',
  });
  expect(chart).toMatchObject({ to: '2027-01-14T15:00:00.000Z', moves: null });
  const toWallMs = Date.parse(chart.to) - DAY_MS;
  const values = (await cycles({ fromWallMs: toWallMs - DAY_MS, toWallMs })).map(
    ({ body }) => body.rooms[0].state.co2,
  );
  expect(chart.co2Max.at(-2)).toBe(Math.max(...values));
  expect(chart.co2.at(-2)).toBe(Math.round(values.reduce((a, b) => a + b) / values.length));
  expect(known(chart.co2)).toHaveLength(4);
});

test('where hours start at half past, a week draws each hour at its own time', async () => {
  const { run, history, cycles } = await startHistory();
  await run(10);
  const request = { ...REQUEST, span: 'week', atWallMs: at(5), timezone: 'Asia/Kolkata' };
  const { from, co2Max } = await drawChart(history, request);
  expect([from, co2Max.length]).toEqual(['2027-01-10T19:00:00.000Z', 168]);
  const peaks = [];
  for (const step of co2Max.keys()) {
    const fromWallMs = Date.parse(from) + step * HOUR_MS;
    const found = await cycles({ fromWallMs, toWallMs: fromWallMs + HOUR_MS });
    peaks.push(found.length > 0 ? Math.max(...found.map(({ body }) => body.rooms[0].state.co2)) : null);
  }
  expect(co2Max).toEqual(peaks);
});

test('a slow cycle leaves no false gaps, and a stop leaves a true one', async () => {
  const { run, history, clock } = await startHistory();
  await run(10);
  clock.stall(4 * HOUR_MS);
  await run(10);
  const { co2 } = await drawChart(history, { ...REQUEST, span: 'day', toWallMs: at(24) });
  expect(co2.map((value) => (value === null ? '.' : 'x')).join('')).toBe(
    `${'x'.repeat(20)}${'.'.repeat(8)}${'x'.repeat(20)}`,
  );
});

test('a site too large to unpack gets its day from roll-ups', async () => {
  const { run, history } = await startHistory();
  await run(24);
  const chart = await drawChart(history, {
    ...REQUEST,
    span: 'day',
    toWallMs: at(24),
    cycleMs: MINUTE_MS,
    roomCount: 2000,
  });
  expect([chart.stepSeconds, known(chart.co2).length, chart.moves]).toEqual([3600, 24, null]);
});

test('the timetable follows local time and leaves out holidays', async () => {
  const web = await startWeb({
    site: { timezone: 'Europe/Paris', holidays: [{ from: '2027-03-10', to: '2027-03-21' }] },
    room: { schedule: [{ days: ['mon'], from: '08:30', to: '16:30' }] },
  });
  const { inUse } = (await web.get('api/chart?room=b12&span=month&to=2027-04-03T00:00Z')).body;
  const day = (start) => [isoTime(Date.parse(start)), isoTime(Date.parse(start) + 8 * HOUR_MS)];
  expect(inUse).toEqual(['2027-03-08T07:30Z', '2027-03-22T07:30Z', '2027-03-29T06:30Z'].map(day));
});

test.each([
  ['day', '2027-03-28T12:00Z', '2027-03-27T23:00', '2027-03-28T22:00', 23 * 30],
  ['day', '2027-10-30T22:00Z', '2027-10-30T22:00', '2027-10-31T23:00', 25 * 30],
  ['week', '2027-03-24T12:00Z', '2027-03-21T23:00', '2027-03-28T22:00', 167],
  ['month', '2028-02-10T12:00Z', '2028-01-31T23:00', '2028-02-29T23:00', 29 * 24],
  ['year', '2028-07-01T12:00Z', '2027-12-31T23:00', '2028-12-31T23:00', 366],
])("the %s that holds %s is that of the site's calendar", async (span, time, from, to, steps) => {
  const web = await startWeb({ site: { timezone: 'Europe/Paris' } });
  const { body } = await web.get(`api/chart?room=b12&span=${span}&at=${time}`);
  expect([body.from, body.to, body.co2.length]).toEqual([`${from}:00.000Z`, `${to}:00.000Z`, steps]);
  expect((await web.get(`api/chart?room=b12&at=${time}&to=${time}`)).status).toBe(400);
});

import { expect, test } from 'vitest';
import { readCycleSeries } from '../../../src/history/read-history.ts';
import { reportHistory } from '../../../src/reports/from-history.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { plansOf } from '../../../src/reports/room-plan.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, MONDAY_NOON_MS, OUTDOOR, ROOM, STUFFY, startGateway } from '../room/rig.ts';
import { termsOf } from './support.ts';

/** Runs a real gateway, and reports on what it stored. */
async function reportAfter(story, { room = {}, terms = {} } = {}) {
  const disk = new Disk();
  const rig = await startGateway({ disk, room, site: { outdoor: OUTDOOR } });
  await story(rig);
  await rig.gateway.store.commit();
  const cycles = readCycleSeries(
    rig.gateway.store.history(),
    { fromWallMs: 0, toWallMs: 2 ** 45 },
    { onDamage: expect.unreachable },
  );
  const gateway = { plans: plansOf(rig.gateway.site), cycleMs: MINUTE_MS, nowWallMs: rig.clock.wallMs() };
  return reportJson(await reportHistory(cycles, termsOf(terms), gateway)).rooms.b12;
}

const stuffy = (roof = {}, wall = {}) => ({ wall: { ...STUFFY, ...wall }, roof: { ...CALM, ...roof } });
const causesIn = ({ exceedances }) => exceedances.longest.map(({ cause }) => cause);

test.each([
  ['capacity', ({ run }) => run(12, stuffy())],
  ['weather', ({ run }) => run(12, stuffy({ rain: true }))],
  ['weather', ({ run }) => run(12, stuffy({ wind: 20 }))],
  ['weather', ({ run }) => run(12, stuffy({}, { temperature: 4 }))],
  ['fire', ({ run }) => run(12, stuffy({ fire: true }))],
  ['intruder-alarm', ({ run }) => run(12, stuffy({ armed: true }))],
  ['service-lock', ({ gateway, run }) => gateway.lock('b12', true).then(() => run(12, stuffy()))],
  ['override', ({ command, run }) => command({ window: 0 }).then(() => run(12, stuffy()))],
  ['capacity', ({ command, run }) => command({ window: 1 }).then(() => run(12, stuffy()))],
  [
    'quiet',
    ({ command, run }) =>
      command({ quiet: true }).then(() =>
        run(12, stuffy({ temperature: -10 }, { co2: 1050, temperature: 20 })),
      ),
  ],
  [
    'fault',
    ({ run }) =>
      run(1, { roof: CALM })
        .then(() => run(20, { wall: FRESH }))
        .then(() => run(12, { wall: STUFFY })),
  ],
])('%s is named as the cause (%#)', async (cause, story) => {
  const room = await reportAfter(story);
  expect(causesIn(room)).toEqual([cause]);
  expect(room.hoursByCause).toEqual({ [cause]: room.hoursAbove[1000] });
  expect(room.hoursAbove[1000]).toBeGreaterThan(0.1);
});

test.each([
  ['capacity', { window: undefined }, 1800],
  ['capacity', { window: { ...ROOM.window, maxOpening: 0.3 } }, 1800],
  ['manual', { window: { driver: 'manual' } }, 1800],
  ['setting', { comfort: { co2Ppm: 3000 } }, 1300],
])('%s is the cause in a room with %j', async (cause, room, co2) => {
  expect(causesIn(await reportAfter(({ run }) => run(12, stuffy({}, { co2 })), { room }))).toEqual([cause]);
});

test("a timetable entry's own limit is the one that its hours are judged by", async () => {
  const schedule = [
    { days: ['mon'], from: '12:00', to: '12:20', comfort: { co2Ppm: 800 } },
    { days: ['mon'], from: '12:20', to: '13:00' },
  ];
  const room = await reportAfter(({ run }) => run(40, stuffy({ wind: 20 }, { co2: 900 })), {
    room: { schedule },
  });
  expect(room.hoursByCause.weather * 60).toBeCloseTo(19, 0);
});

test('bad outdoor air is the cause, even before it raises an alarm', async () => {
  const room = await reportAfter(async ({ run }) => {
    const state = await run(12, stuffy({ pm25: 200, temperature: -10 }, { co2: 1240, temperature: 20 }));
    expect(state.alarms).toEqual([]);
  });
  expect(causesIn(room)).toEqual(['weather']);
});

test('a wish for warmth is not taken for a hold on the window', async () => {
  const room = await reportAfter(async ({ command, run }) => {
    await command({ heatToC: 21 });
    const state = await run(12, stuffy({ temperature: -10 }, { co2: 1050, temperature: 20 }));
    expect(state.mode).toBe('override');
    expect(state.window).toBeLessThan(0.85);
  });
  expect(causesIn(room)).toEqual(['capacity']);
});

test('an override answers for the time that the room takes to clear, and no longer', async () => {
  const room = await reportAfter(async ({ command, run }) => {
    await command({ window: 0, minutes: 10 });
    await run(40, stuffy());
  });
  expect(causesIn(room)).toEqual(['override', 'capacity']);
  expect(room.hoursByCause.override).toBeCloseTo(0.5, 1);
});

test('a hindrance that ended in fresh air does not answer for what follows', async () => {
  const room = await reportAfter(async ({ run }) => {
    await run(5, { wall: FRESH, roof: { ...CALM, armed: true } });
    await run(5, { wall: FRESH, roof: { ...CALM, armed: false } });
    await run(12, stuffy({ armed: false }));
  });
  expect(causesIn(room)).toEqual(['capacity']);
});

test('windows shut for a stop are not put down to the weather', async () => {
  const room = await reportAfter(async ({ gateway, run }) => {
    await run(5, stuffy());
    await Promise.all([gateway.shutWindows(), run(2, stuffy())]);
  });
  expect(causesIn(room)).toEqual(['capacity', 'fault']);
});

test('air that went stale while the gateway was not running is no lack of capacity', async () => {
  const room = await reportAfter(async ({ clock, run }) => {
    await run(5, { wall: FRESH, roof: CALM });
    clock.stall(HOUR_MS);
    await run(12, stuffy());
  });
  expect(causesIn(room)).toEqual(['fault']);
});

test('a window that opens to no effect is a fault', async () => {
  const room = await reportAfter(async ({ run }) => {
    for (let minute = 0; minute < 70; minute++) await run(1, stuffy({}, { co2: 1800 + minute }));
  });
  expect(causesIn(room)).toEqual(['capacity', 'fault']);
});

test('a silent sensor and a stalled gateway are both missing time', async () => {
  const room = await reportAfter(async ({ run, clock }) => {
    await run(10, { wall: FRESH, roof: CALM });
    clock.stall(HOUR_MS);
    await run(30, { roof: CALM });
  });
  expect(room.verdict.outcome).toBe('unproven');
  expect(room.hoursMissing).toBeCloseTo(1.5, 1);
});

test('time still to come is not missing', async () => {
  const terms = { toWallMs: MONDAY_NOON_MS + 12 * HOUR_MS };
  const room = await reportAfter(({ run }) => run(10, { wall: FRESH, roof: CALM }), { terms });
  expect(room).toMatchObject({ coverage: 1, hoursMissing: 0 });
});

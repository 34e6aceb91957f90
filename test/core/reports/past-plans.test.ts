import { expect, test } from 'vitest';
import { readCycleSeries } from '../../../src/history/read-history.ts';
import { reportHistory } from '../../../src/reports/from-history.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { savedSiteOf, saveSite } from '../../../src/reports/past-plans.ts';
import { plansIn, withPastPlans } from '../../../src/reports/saved-plans.ts';
import { DAY_MS, HOUR_MS, isoTime } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { lively, MONDAY_NOON_MS, ROOM, startGateway } from '../room/rig.ts';
import { startWeb } from '../web/rig.ts';
import { MONDAY_MS, termsOf } from './support.ts';

const hours = (from, to) => [{ days: ['mon', 'tue', 'wed'], from, to }];
const MORNINGS = { schedule: hours('08:00', '13:00'), comfort: { co2Ppm: 800 } };
const AFTERNOONS = { schedule: hours('13:00', '15:00'), comfort: { co2Ppm: 1100, heatToC: 19 } };
const slow = { cycleSeconds: 600 };

/** Saves each site that runs, as the service does. */
function keepingPlans(rig) {
  const { gateway, clock } = rig;
  const save = () => saveSite(gateway.store, savedSiteOf(gateway.site), clock.wallMs());
  save();
  gateway.onSiteChange(save);
  return rig;
}

const pastCells = ({ gateway: { store } }) =>
  store.keys('past-plans/').map((key) => [key, store.cell(key).get()]);

async function report(rig, terms = {}) {
  const { store } = rig.gateway;
  await store.commit();
  const range = { fromWallMs: 0, toWallMs: 2 ** 45, ...terms };
  const cycles = readCycleSeries(store.history(), range, { onDamage: expect.unreachable });
  const plans = withPastPlans(plansIn(store.cell('site').get()), pastCells(rig));
  const gateway = { plans, cycleMs: 600_000, nowWallMs: rig.clock.wallMs() };
  return reportJson(await reportHistory(cycles, termsOf(terms), gateway)).rooms;
}

async function pass(rig, count) {
  const wall = lively({ co2: 900, temperature: 21 });
  for (let step = 0; step < 6 * count; step += 1) {
    rig.send({ wall });
    await rig.clock.advance(HOUR_MS / 6);
  }
}

const hoursInUse = ({ days }) => days.map((day) => day.hoursInUse);

test('a report judges each day by the timetable and the limit that held then', async () => {
  const rig = keepingPlans(
    await startGateway({ disk: new Disk(), room: MORNINGS, site: slow, wallMs: MONDAY_MS }),
  );
  await pass(rig, 24);
  await rig.reload({ room: AFTERNOONS, site: slow });
  await pass(rig, 24);

  const { b12 } = await report(rig);
  expect(hoursInUse(b12)).toEqual([5, 2]);
  // The air was over Monday's limit, and under Tuesday's.
  expect(Object.values(b12.hoursByCause).reduce((a, b) => a + b)).toBeCloseTo(5);
  const monday = await report(rig, { fromWallMs: MONDAY_MS, toWallMs: MONDAY_MS + DAY_MS });
  expect(monday.b12.exceedances.abovePpm).toBe(800);
});

test('a holiday or a booking that is tidied away still counts, and plans for the future cost nothing', async () => {
  const booking = { date: '2027-01-11', from: '18:00', to: '20:00' };
  const site = { ...slow, holidays: [{ from: '2027-01-01', to: '2027-01-11' }], bookings: [booking] };
  const rig = keepingPlans(await startGateway({ disk: new Disk(), room: MORNINGS, site, wallMs: MONDAY_MS }));
  await pass(rig, 24);
  const ahead = {
    holidays: [...site.holidays, { from: '2027-02-15' }],
    bookings: [booking, { ...booking, date: '2027-01-13' }],
  };
  await rig.reload({ room: MORNINGS, site: { ...site, ...ahead } });
  expect(pastCells(rig)).toEqual([]);

  await rig.reload({ room: MORNINGS, site: slow });
  await pass(rig, 24);
  expect(hoursInUse((await report(rig)).b12)).toEqual([2, 5]);
});

test('a room that has left the site keeps its timetable, and is not listed for later days', async () => {
  const attic = { sensors: { desk: { ...ROOM.sensors.wall, topic: 'attic' } }, ...AFTERNOONS };
  const site = { ...slow, rooms: { attic } };
  const rig = keepingPlans(await startGateway({ disk: new Disk(), site, wallMs: MONDAY_MS }));
  await pass(rig, 20);
  await rig.reload({ site: slow });
  await pass(rig, 6);
  expect(hoursInUse((await report(rig)).attic)).toEqual([2]);
  expect(Object.keys(await report(rig, { fromWallMs: MONDAY_MS + DAY_MS }))).toEqual(['b12']);
});

test.each([undefined, 'failing'])(
  "an earlier release's days are judged by the plan that it saved, with a disk that starts out %s",
  async (fault) => {
    const disk = new Disk();
    const old = await startGateway({ disk, site: slow, wallMs: MONDAY_MS });
    const calendar = { schedule: [{ days: [0, 1], from: 480, to: 780 }] };
    const plans = [{ room: 'b12', calendar, co2LimitPpm: 800, widestOpening: 1 }];
    old.gateway.store.cell('site').set({ timezone: 'UTC', cycleMs: 600_000, rooms: ['b12'], plans });
    await pass(old, 24);
    await old.gateway.close();

    disk.fault = fault;
    const wallMs = MONDAY_MS + DAY_MS;
    const rig = keepingPlans(await startGateway({ disk, room: AFTERNOONS, site: slow, wallMs, run: 'new' }));
    disk.fault = undefined;
    await pass(rig, 24);
    expect(hoursInUse((await report(rig)).b12)).toEqual([5, 2]);
  },
);

test('a chart shades and limits each hour as it was then, bookings and calendars included', async () => {
  const calendars = { lettings: { file: 'hall.ics', means: 'use', comfort: { heatToC: 17 } } };
  const web = keepingPlans(await startWeb({ room: MORNINGS }));
  await web.clock.advance(HOUR_MS / 2);
  await web.reload({ room: AFTERNOONS, site: { calendars } });
  const at = (hour) => MONDAY_NOON_MS + (hour - 12) * HOUR_MS;
  web.gateway.store.cell('calendar/lettings/2027-01').set([at(7), at(9), at(18), at(20)]);

  const { inUse, limits } = (await web.get('api/chart?room=b12&span=day&at=2027-01-11T12:00Z')).body;
  expect(inUse.flat()).toEqual([8, 12.5, 13, 15, 18, 20].map((hour) => isoTime(at(hour))));
  expect(limits.map(({ from, co2Ppm, heatToC }) => [from.slice(11, 16), co2Ppm, heatToC])).toEqual([
    ['00:00', 800, 20],
    ['12:30', 1100, 19],
    ['18:00', 1100, 17],
    ['20:00', 1100, 19],
  ]);
});

import { expect, test } from 'vitest';
import { DAY_MS } from '../../../src/time/clock.ts';
import { lowest, occupied, SCHOOL_DAYS, startClassroom } from '../control/closed-loop.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, MONDAY_NOON_MS, OUTDOOR, STUFFY, startGateway } from './rig.ts';

/** Each visit is a new run on the same disk, at noon of some day. */
function visitor({ wall = FRESH, roof = CALM, room = {} } = {}) {
  const disk = new Disk();
  return async (day, ...commands) => {
    const rig = await startGateway({
      disk,
      room,
      site: { outdoor: OUTDOOR },
      wallMs: MONDAY_NOON_MS + day * DAY_MS,
    });
    await rig.run(5, { wall, roof });
    for (const command of commands) await rig.command(command);
    await rig.command({ mode: 'auto' });
    await rig.run(1, { wall, roof });
    return rig;
  };
}

async function after(days, command, surroundings) {
  const visit = visitor(surroundings);
  const seen = [];
  for (const day of days) seen.push((await visit(day, command, command)).state().preferences);
  return seen;
}

const WEEK = [0, 1, 2, 3, 4, 5, 6];

test.each([
  [{ heatToC: 25 }, {}, 'heatOffsetK', [0.5, 1, 1.5, 2, 2]],
  [{ heatToC: 21 }, {}, 'heatOffsetK', [0.5, 1, 1, 1, 1]],
  [{ heatToC: 17 }, {}, 'heatOffsetK', [-0.5, -1, -1.5, -2, -2]],
  [{ window: 0 }, { wall: STUFFY }, 'draughtFactor', [0.875, 0.75, 0.625, 0.5, 0.5]],
  [{ window: 1 }, {}, 'draughtFactor', [1.125, 1.25, 1.375, 1.5, 1.5]],
])(
  '%j on every day adapts the room from the third, within bounds',
  async (command, surroundings, key, steps) => {
    const seen = await after(WEEK, command, surroundings);
    expect(seen.map((preferences) => preferences?.[key])).toEqual([undefined, undefined, ...steps]);
  },
);

test.each([
  ['too seldom', { heatToC: 23 }, {}, [0, 10, 20, 30]],
  ['outside the timetable', { heatToC: 23 }, { room: { schedule: SCHOOL_DAYS } }, [5, 6, 12, 13]],
  ['in a room that lacks heat', { heatToC: 23 }, { wall: { ...FRESH, temperature: 16 } }, WEEK],
  ['to switch the heating off', { heatToC: 12 }, {}, WEEK],
  ['in mild weather', { window: 0 }, { wall: STUFFY, roof: { ...CALM, temperature: 20 } }, WEEK],
  ['in rain', { window: 0 }, { wall: STUFFY, roof: { ...CALM, rain: true } }, WEEK],
  ['to a window that is shut', { window: 0 }, {}, WEEK],
])('an override that comes %s teaches nothing', async (_, command, surroundings, days) => {
  expect((await after(days, command, surroundings)).filter(Boolean)).toEqual([]);
});

test('a preference fades by the month, gives way to the opposite wish, and can be reset', async () => {
  const visit = visitor();
  for (const day of WEEK) await visit(day, { heatToC: 25 });
  const limitOn = async (...args) => (await visit(...args)).state().heatToC;
  expect([await limitOn(35), await limitOn(36), await limitOn(37, { heatToC: 20 })]).toEqual([22, 21.5, 21]);
  expect([await limitOn(38, { reset: 'preferences' }), await limitOn(39)]).toEqual([20, 20]);
});

test('a renamed room keeps its preferences', async () => {
  const visit = visitor();
  for (const day of [0, 1]) await visit(day, { heatToC: 25 });
  const { gateway } = await visit(2, { heatToC: 25 });
  await gateway.reload({ ...gateway.site, rooms: { owls: gateway.site.rooms.b12 } });
  expect(gateway.stateOf('owls').heatToC).toBe(20.5);
});

test('a class that keeps asking for warmth and shutting the window gets warmth, and still its air', async () => {
  const classroom = await startClassroom({ room: { schedule: SCHOOL_DAYS } });
  for (let day = 0; day < 10; day += 1) {
    await classroom.run(10);
    await classroom.command({ heatToC: 24, window: 0, minutes: 5 });
    await classroom.run(14);
  }
  const rows = occupied(await classroom.run(24));
  expect(classroom.state().preferences).toEqual({ heatOffsetK: 2, draughtFactor: 0.5 });
  expect(classroom.gateway.room('b12').comfort.co2Ppm).toBe(1000);
  const meanOf = (key) => rows.reduce((sum, row) => sum + row[key], 0) / rows.length;
  expect(meanOf('trueC')).toBeGreaterThan(21.7);
  expect(lowest(rows, 'trueC')).toBeGreaterThan(20.5);
  expect(meanOf('trueCo2')).toBeLessThan(1050);
});

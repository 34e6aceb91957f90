import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../../src/time/clock.ts';
import { lowest, MONDAY_MS, startClassroom } from '../control/closed-loop.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, lively, OUTDOOR, startGateway } from './rig.ts';

const days = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const ALL_DAY = { days, from: '00:00', to: '24:00' };
const ASLEEP = { days, from: '22:00', to: '07:00', comfort: { heatToC: 17 } };

test.each([17, 15])(
  'a bedroom that sleeps at %i °C cools at night, and is warm by morning',
  async (heatToC) => {
    const schedule = [ALL_DAY, { ...ASLEEP, comfort: { heatToC } }];
    const bedroom = await startClassroom({
      room: { schedule },
      world: { people: () => 2, outdoorC: () => -3 },
    });
    await bedroom.run(72);
    const rows = await bedroom.run(24);
    const night = rows.filter(({ hour }) => hour < 7);
    expect(lowest(night, 'trueC')).toBeLessThan(19);
    expect(lowest(night, 'trueC')).toBeGreaterThan(heatToC - 0.3);
    expect(
      lowest(
        rows.filter(({ hour }) => hour >= 7 && hour < 22),
        'trueC',
      ),
    ).toBeGreaterThan(19.7);
    expect(night.map(({ reason }) => reason).join()).toMatch(/20 °C/);
    expect([night[60].heatToC, rows[720].heatToC, rows.flatMap(({ alarms }) => alarms)]).toEqual([
      heatToC,
      20,
      [],
    ]);
  },
);

test('the limits are those of the present entry, or else the next, and an exception has its own', async () => {
  const schedule = [
    { days, from: '09:00', to: '12:00', comfort: { heatToC: 18, co2Ppm: 1400 } },
    { days, from: '14:00', to: '16:00' },
  ];
  const exceptions = [{ date: '2027-01-12', from: '10:00', to: '11:00', comfort: { heatToC: 22 } }];
  const { gateway, clock } = await startGateway({ wallMs: MONDAY_MS, room: { schedule, exceptions } });
  const seen = [];
  for (const hours of [8, 2, 3, 2, 2]) {
    await clock.advance(hours * HOUR_MS);
    const { heatToC, co2Ppm } = gateway.room('b12').comfort;
    seen.push(`${heatToC} ${co2Ppm}`);
  }
  expect(seen).toEqual(['18 1400', '18 1400', '20 1000', '20 1000', '22 1000']);
});

test.each([
  [{ heatToC: 17 }, []],
  [undefined, ['too-cold']],
])('a room at 16.7 °C with the limits %j has the alarms %j', async (comfort, alarms) => {
  const rig = await startGateway({ room: { schedule: [{ ...ALL_DAY, comfort }] } });
  await rig.run(90, { wall: lively({ co2: 500, temperature: 16.7 }) });
  expect(rig.alarms()).toEqual(alarms);
});

test.each([
  [
    { schedule: [{ ...ALL_DAY, comfort: { coolAboveC: 19 } }] },
    /schedule.*comfort needs coolAboveC at least 1/,
  ],
  [{ schedule: [{ ...ALL_DAY, comfort: { heatTo: 19 } }] }, /Did you mean "heatToC"/],
  [{ comfort: { coolAboveC: 'auto' } }, /or "adaptive"/],
  [{ quiet: [{ from: '09:00', to: '11:00' }] }, /either "days" or a "date"/],
])('%j is refused', async (room, problem) => {
  await expect(startGateway({ room })).rejects.toThrow(problem);
});

test("an exam's quiet time adds to the weekly ones, on its date alone", async () => {
  const quiet = [
    { days, from: '13:00', to: '14:00' },
    { date: '2027-01-12', from: '09:00', to: '11:00' },
  ];
  const { clock, state } = await startGateway({ wallMs: MONDAY_MS + HOUR_MS / 2, room: { quiet } });
  const quietHours = [];
  for (let hour = 0; hour < 72; hour += 1) {
    if (state().quiet) quietHours.push(hour);
    await clock.advance(HOUR_MS);
  }
  expect(quietHours).toEqual([13, 33, 34, 37, 61]);
});

test('an adaptive limit follows the running mean through restarts, and is never under 26 °C', async () => {
  const disk = new Disk();
  const site = { outdoor: OUTDOOR, cycleSeconds: 1800 };
  const room = { comfort: { coolAboveC: 'adaptive' } };
  async function limitAfter(day, temperature, hours = 23.6) {
    const rig = await startGateway({ disk, site, room, wallMs: MONDAY_MS + day * DAY_MS });
    await rig.run(hours * 60, { roof: { ...CALM, temperature }, wall: FRESH });
    await rig.gateway.store.commit();
    return rig.gateway.room('b12').comfort.coolAboveC;
  }
  expect(await limitAfter(0, 5)).toBe(26);
  expect(await limitAfter(1, 25)).toBe(26);
  // The mean of 25 °C and 5 °C, weighted 1 and 0.8, is 16.1 °C. Six hours do not count as a day.
  expect(await limitAfter(2, 40, 6)).toBe(27.1);
  expect(await limitAfter(3, 25, 1)).toBe(27.1);
  expect(await limitAfter(12, 25, 1)).toBe(26);
});

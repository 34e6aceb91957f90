import { Random } from '../../../src/simulation/random.ts';
import { RoomModel, typicalPhysics } from '../../../src/simulation/room-model.ts';
import { DAY_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { OUTDOOR, startGateway } from '../room/rig.ts';

export const MONDAY_MS = Date.parse('2027-01-11T00:00Z');
export const SCHOOL_DAYS = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:30', to: '16:30' }];

export const classOf = (pupils) => (hour, weekday) =>
  weekday < 5 && ((hour >= 8.5 && hour < 12) || (hour >= 13 && hour < 16.5)) ? pupils : 0;

/** A real gateway in a modelled classroom. Tests change `world` as they go. */
export async function startClassroom({
  room = {},
  site = {},
  physics = {},
  world: overrides = {},
  ...options
} = {}) {
  const rig = await startGateway({
    wallMs: MONDAY_MS,
    ...options,
    room: { volumeM3: 180, schedule: SCHOOL_DAYS, ...room },
    site: { outdoor: OUTDOOR, ...site },
  });
  const model = new RoomModel({ ...typicalPhysics(180), ...physics }, 18);
  const random = new Random(1);
  const world = {
    people: classOf(26),
    outdoorC: () => 4,
    roof: {},
    sensorEveryMinutes: 1,
    opening: (commanded) => commanded,
    hasHeat: true,
    ...overrides,
  };

  /** Returns a row for each minute. */
  async function run(hours) {
    const rows = [];
    for (let minute = 0; minute < hours * 60; minute += 1) {
      const sinceMs = rig.clock.wallMs() - MONDAY_MS;
      const hour = (sinceMs % DAY_MS) / (60 * MINUTE_MS);
      const people = world.people(hour, Math.floor(sinceMs / DAY_MS) % 7);
      const weather = {
        temperatureC: world.outdoorC(hour),
        windMetresPerSecond: 3.5,
        sunWattsPerM2: 0,
        isRaining: false,
      };
      rig.send({ roof: { temperature: weather.temperatureC, wind: 3.5, rain: false, ...world.roof } });
      if ((sinceMs / MINUTE_MS) % world.sensorEveryMinutes === 0) {
        const wall = {
          co2: model.co2Ppm + 8 * random.normal(),
          temperature: model.temperatureC + 0.03 * random.normal(),
        };
        rig.send({ wall: { ...wall, ...world.distort?.(wall) } });
      }
      const state = rig.state();
      const heat = Number(rig.relays.heat?.isOn() ?? false);
      const fan = Number(rig.relays.fan?.isOn() ?? false);
      rows.push({ ...state, hour, people, heat, trueCo2: model.co2Ppm, trueC: model.temperatureC });
      model.step(60, {
        opening: world.opening(state.window ?? 0),
        heat: world.hasHeat ? heat : 0,
        fan,
        people,
        weather,
      });
      await rig.clock.advance(MINUTE_MS);
    }
    return rows;
  }
  return { ...rig, model, world, run, learned: () => rig.gateway.learnedBy('b12') };
}

export const movesIn = (rows) =>
  rows.filter((row, index) => index > 0 && row.window !== rows[index - 1].window).length;
export const occupied = (rows) => rows.filter(({ people }) => people > 0);
export const highest = (rows, key) => Math.max(...rows.map((row) => row[key]));
export const lowest = (rows, key) => Math.min(...rows.map((row) => row[key]));
export const alarmsIn = (rows) => [...new Set(rows.flatMap(({ alarms }) => alarms.map(({ code }) => code)))];

import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { Building } from '../../../src/simulation/building.ts';
import { RoomModel, typicalPhysics } from '../../../src/simulation/room-model.ts';
import { openVirtualGateway } from '../../../src/simulation/virtual-gateway.ts';
import { generateWeather } from '../../../src/simulation/weather.ts';
import { DAY_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

const weather = { temperatureC: 5, windMetresPerSecond: 3, sunWattsPerM2: 0, isRaining: false };

test('a sealed classroom of 180 m³ breathing 0.112 L/s gains 37 ppm a minute', () => {
  const model = new RoomModel(
    { ...typicalPhysics(180), leakAirChangesPerHour: 1e-6, personCo2M3PerSecond: 0.112e-3 },
    20,
  );
  model.step(60, { opening: 0, heat: 0, fan: 0, people: 1, weather });
  expect(model.co2Ppm - 420).toBeCloseTo(37.3, 1);
});

test('a square metre of window passes 134 L/s at 15 K and 3 m/s', () => {
  const model = new RoomModel({ ...typicalPhysics(180), leakAirChangesPerHour: 0, windowAreaM2: 1 }, 20);
  expect(model.airflowM3PerSecond(1, weather)).toBeCloseTo(0.134, 3);
});

test('at rest, the heat lost equals the heat put in', () => {
  const physics = { ...typicalPhysics(180), radiatorWatts: 900, massToOutdoorWattsPerK: 0 };
  const model = new RoomModel(physics, 20);
  for (let minute = 0; minute < 60 * 1440; minute += 1)
    model.step(60, { opening: 0, heat: 1, fan: 0, people: 0, weather });
  const lossWattsPerK = physics.airToOutdoorWattsPerK + (0.2 * 180 * 1206) / 3600;
  expect((model.temperatureC - 5) * lossWattsPerK).toBeCloseTo(900, 0);
});

test('a simulated sensor in steady air is never taken for frozen', async () => {
  const simulated = { driver: 'simulated' };
  const fan = { ...simulated, airflowM3PerHour: 100 };
  const room = { volumeM3: 40, sensors: { wall: simulated }, fan, simulation: { people: 6 } };
  const site = parseSite(JSON.stringify({ timezone: 'UTC', rooms: { lounge: room } }), 'site');
  const clock = new VirtualClock(Date.UTC(2027, 0, 4));
  const gateway = await openVirtualGateway(site, clock, new Building(site, generateWeather(), clock));
  const alarms = new Set();
  gateway.onState((_, state) => {
    for (const { code } of state.alarms) alarms.add(code);
  });
  gateway.start();
  await clock.advance(DAY_MS);
  await gateway.close();
  expect([...alarms].toSorted()).toEqual(['airflow-short', 'too-cold']);
});

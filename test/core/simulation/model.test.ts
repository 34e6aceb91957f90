import { expect, test } from 'vitest';
import { RoomModel, typicalPhysics } from '../../../src/simulation/room-model.ts';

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

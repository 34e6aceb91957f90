import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readEpw } from '../../../src/simulation/epw.ts';
import { RoomModel, typicalPhysics } from '../../../src/simulation/room-model.ts';
import { tempFolder } from '../disk.ts';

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

function epwFile(edit = (lines) => lines) {
  const hours = Array.from({ length: 8760 }, (_, index) => {
    const start = new Date(index * 3_600_000);
    const row = Array(35).fill(0);
    row.splice(0, 4, 1999, start.getUTCMonth() + 1, start.getUTCDate(), start.getUTCHours() + 1);
    return Object.assign(row, {
      6: index === 40 ? 99.9 : start.getUTCHours() + 1,
      21: 4,
      33: index === 12 ? 2 : 999,
    }).join();
  });
  const path = join(tempFolder(), 'year.epw');
  writeFileSync(path, edit(['LOCATION,"Test', 'DATA PERIODS,1,1', ...hours, '']).join('\r\n'));
  return path;
}

test('an EPW hour is stamped with its end, and a missing value repeats the one before', () => {
  const year = readEpw(epwFile());
  expect(year.at(Date.UTC(2027, 0, 1, 12, 30))).toMatchObject({
    temperatureC: 12.5,
    windMetresPerSecond: 4,
    isRaining: true,
  });
  expect(year.at(Date.UTC(2027, 0, 2, 17))).toMatchObject({ temperatureC: 16, isRaining: false });
});

test('a cut or spoilt EPW file is refused with the cause', () => {
  expect(() => readEpw(epwFile((lines) => lines.slice(0, 102)))).toThrow("has 100 of a year's 8760 hours");
  expect(() => readEpw(epwFile((lines) => lines.with(5, '1999,1,1,4,0,0,warm')))).toThrow(
    'line 6: the temperature',
  );
});

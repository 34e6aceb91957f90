import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { type Recording, readRecording } from '../../src/recordings/read-recording.ts';
import { isoTime } from '../../src/time/clock.ts';

function read(file: string): Promise<Recording> {
  const path = fileURLToPath(new URL(`../../../shared/data/recordings/${file}`, import.meta.url));
  return readRecording(path, { timezone: 'Europe/Paris' });
}

test.each([
  ['uci-office.txt', 'room', 8143, [412.75, 606.5, 2028.5], '2015-02-04T16:51:00.000Z', 23.18],
  ['aranet4.csv', 'room', 493, [483, 574.2, 1459], '2022-10-20T18:21:24.000Z', 22.5],
  ['zurich-school-sensor.csv', 'S00001', 2321, [537, 1088.3, 1734], '2020-12-09T18:31:49.000Z', 28.18036],
  ['windesheim-office.csv', 'bms', 34446, [426, 506.0, 1185], '2022-10-09T22:00:18.000Z', 22.6],
] as const)('%s', async (file, name, readings, [minPpm, meanPpm, maxPpm], first, firstTemperatureC) => {
  const [series] = (await read(file)).series;
  const values = series.co2Ppm.filter(Number.isFinite).sort();
  expect(series.name).toBe(name);
  expect(values).toHaveLength(readings);
  expect([values[0], values.at(-1)]).toEqual([minPpm, maxPpm]);
  expect(values.reduce((sum, ppm) => sum + ppm) / readings).toBeCloseTo(meanPpm, 1);
  expect(isoTime(series.timesMs[0])).toBe(first);
  expect(series.temperatureC[0]).toBe(firstTemperatureC);
});

test('stacked sources are told apart, and those with no CO2 are reported', async () => {
  const { series, notes } = await read('windesheim-office.csv');
  expect(series.map(({ name }) => name)).toEqual(['bms', 'CO2-meter-SCD4x']);
  expect(notes).toContain('Dropped 2742 rows from sources with no CO2: "human_observer", "xovis".');
});

test('a history with no CO2 says so', async () => {
  await expect(read('home-assistant-history.csv')).rejects.toThrow(
    'holds no CO2, only "sensor.washing_machine_power"',
  );
});

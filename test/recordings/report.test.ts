import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { readSurvey } from '../../src/recordings/survey.ts';
import { reportSurvey } from '../../src/reports/from-recording.ts';
import { reportJson } from '../../src/reports/json.ts';
import { termsOf } from '../core/reports/support.ts';

const FOLDER = '../shared/data/recordings';

async function roomsIn(file: string) {
  const survey = await readSurvey([`${FOLDER}/${file}`], { timezone: 'Europe/Paris' });
  return reportJson(reportSurvey(survey, termsOf({ zoneName: 'Europe/Paris' }), [])).rooms;
}

test.each([
  ['uci-office.txt', 'room', 8143, { min: 412.75, mean: 606.5, max: 2028.5 }, 16.23, 3.73],
  ['aranet4.csv', 'room', 493, { min: 483, mean: 574.2, max: 1459 }, 0.2, 0],
  ['zurich-school-sensor.csv', 'S00001', 2321, { min: 537, mean: 1088.3, max: 1734 }, 1.13, 0.1],
  ['windesheim-office.csv', 'bms', 34446, { min: 426, mean: 506, max: 1185 }, 1.07, 0],
])('%s', async (file, name, readings, co2, over1000, over1500) => {
  expect((await roomsIn(file))[name]).toMatchObject({
    readings,
    co2,
    hoursAbove: { 1000: expect.closeTo(over1000, 2), 1500: expect.closeTo(over1500, 2) },
  });
});

test("an office's decays give the airflow that its valve usually lets in, to within a third", async () => {
  const valves = parse(readFileSync(`${FOLDER}/windesheim-office.csv`), { columns: true })
    .filter((row) => row.source === 'bms' && Number(row.co2__ppm) > 620)
    .map((row) => Number(row.valve_frac__0))
    .sort((a, b) => a - b);
  const knownPerHour = (valves[Math.floor(valves.length / 2)] * 240) / 75;
  const { airChanges } = (await roomsIn('windesheim-office.csv')).bms;
  expect(Math.abs(airChanges.perHour / knownPerHour - 1)).toBeLessThan(1 / 3);
});

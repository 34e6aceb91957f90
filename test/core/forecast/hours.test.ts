import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { forecastHoursFrom } from '../../../src/forecast/hours.ts';
import { HeldForecast } from '../../../src/room/held-forecast.ts';
import { Cosim } from '../../../src/simulation/cosim.ts';

const HOUR_MS = 3_600_000;
const START_MS = Date.parse('2027-06-01T00:00Z');
const hour = (index, values) => ({ time: new Date(START_MS + index * HOUR_MS).toISOString(), ...values });

test('hours are sorted, and rain may be a flag or millimetres', () => {
  const json = [hour(2, { rain: 0.05 }), hour(0, { rain: true, sun: null }), hour(1, { rain: 2.5, wind: 3 })];
  expect(forecastHoursFrom(json)).toEqual([
    { wallMs: START_MS, rain: 1 },
    { wallMs: START_MS + HOUR_MS, rain: 1, wind: 3 },
    { wallMs: START_MS + 2 * HOUR_MS, rain: 0 },
  ]);
});

test.each([
  [{}, /not a list/],
  [[null], /"time"/],
  [[{ time: '2027-06-01T00:00' }], /with a zone/],
  [[hour(0, { temperature: 290 })], /"temperature" for 2027-06-01T00:00/],
  [[hour(0, { wind: '3' })], /"wind"/],
  [[hour(0, { rain: -1 })], /"rain"/],
  [[hour(0), hour(0)], /twice/],
  [[hour(0, { temperature: 5 }), hour(1, { temperature: 41 })], /jumps by 36 K/],
  [Array.from({ length: 401 }, (_, index) => hour(index)), /more than 400/],
])('absurd forecast %# is refused with its cause', (json, cause) => {
  expect(() => forecastHoursFrom(json)).toThrow(cause);
});

test('a forecast is withheld once it has run out, and while it is far from the thermometer', () => {
  const hours = forecastHoursFrom([0, 1, 2].map((index) => hour(index, { temperature: 20 })));
  const held = new HeldForecast();
  expect(held.at(START_MS, 20)).toBeUndefined();
  held.set(hours);
  const given = [undefined, 13, 11, 13, 15].map((outdoorC) => held.at(START_MS, outdoorC) === hours);
  expect(given).toEqual([true, true, false, false, true]);
  expect(held.at(START_MS + 3 * HOUR_MS, 20)).toBeUndefined();
});

test('in cosim a forecast holds until the next good one, beside the vane and the sun', async () => {
  const warnings = [];
  const site = parseSite('{ "rooms": { "a": { "sensors": { "s": { "driver": "simulated" } } } } }', 'site');
  const cosim = new Cosim(site, (warning) => warnings.push(warning));
  const outdoor = { temperature: 19, windDirection: 360, sun: -4 };
  await cosim.step(hour(0, { outdoor, forecast: [hour(0, { temperature: 20 }), hour(5, { sun: 300 })] }));
  await cosim.step(hour(1, { outdoor, forecast: [hour(1, { temperature: 999 })] }));
  const { gateway } = cosim.fed;
  expect(gateway.outdoor.read()).toMatchObject({ windDirection: 0, sun: 0 });
  expect(gateway.building.forecast.at(START_MS + HOUR_MS, 19)).toHaveLength(2);
  expect(warnings).toEqual([expect.stringMatching(/"forecast" is ignored: its "temperature"/)]);
});

import { expect, test } from 'vitest';
import { NO_KNOWLEDGE } from '../../../src/control/learning/knowledge.ts';
import { firstObservation, observe } from '../../../src/control/learning/observer.ts';
import { planAiring } from '../../../src/control/planning/airing-plan.ts';
import { Forecast } from '../../../src/control/planning/forecast.ts';
import { planHeating } from '../../../src/control/planning/heating-plan.ts';

const SETTINGS = {
  volumeM3: 180,
  comfort: { co2Ppm: 1000, heatToC: 20, coolAboveC: 26, setbackC: 15 },
  window: { maxOpening: 1 },
  hasHeating: true,
};
const SHUT = { opening: 0, fan: 0 };
const MILD = { outdoorC: 15, drive: 1 };

/** The room at its first reading, and a forecast of mild weather that turns to `later` in ten minutes. */
function roomWith(co2Ppm, temperatureC, later) {
  const use = { minutesUntil: 0, minutesLong: 180 };
  const conditions = { nowMs: 0, minuteOfDay: 540, use, co2Ppm, temperatureC, outdoor: { temperature: 15 } };
  const observation = observe(SETTINGS, conditions, SHUT, firstObservation(NO_KNOWLEDGE));
  const weatherAt = later && ((minutes) => (minutes < 10 ? MILD : later));
  return { observation, forecast: new Forecast(observation, conditions, use, weatherAt) };
}

function heatsBefore(later) {
  const { observation, forecast } = roomWith(950, 21, later);
  const request = {
    heat: observation.warmth.heat,
    airing: SHUT,
    maxOpening: 1,
    bindingMinutes: 5,
    dependableShare: 1,
  };
  return planHeating(SETTINGS, observation, forecast, request);
}

function openingBefore(later) {
  const { observation, forecast } = roomWith(950, 21, later);
  const request = { present: SHUT, minOpening: 0, maxOpening: 1, co2LimitPpm: 1000 };
  return planAiring(SETTINGS, observation, forecast, request).opening;
}

test('the present weather holds at every time, unless another is given', () => {
  const { observation, forecast } = roomWith(950, 21);
  for (const minutes of [0, 30, 720])
    expect(forecast.weatherAt(minutes)).toEqual({ outdoorC: 15, drive: observation.air.drive });
});

test('the heating starts ahead of a cold front', () => {
  expect(heatsBefore(MILD)).toBe(false);
  expect(heatsBefore({ outdoorC: -25, drive: 1 })).toBe(true);
});

test('the window opens wider ahead of a calm', () => {
  expect(openingBefore({ outdoorC: 15, drive: 0.5 })).toBeGreaterThan(openingBefore(MILD));
});

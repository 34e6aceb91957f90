import { expect, test } from 'vitest';
import { followWeather, NO_RECENT_WEATHER, Outlook } from '../../../src/control/outlook.ts';
import { Sky } from '../../../src/control/sky.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';
import { Zone } from '../../../src/time/zone.ts';

const MIDNIGHT_MS = Date.parse('2027-06-14T00:00Z');
const sky = new Sky({ latitude: 50, longitude: 0 }, new Zone('UTC'));
const wall = (facingDegrees, isShaded = false) => ({ walls: [{ facingDegrees, isShaded }] });
const at = (hour, outdoor, forecast = undefined) => ({
  wallMs: MIDNIGHT_MS + hour * HOUR_MS,
  minuteOfDay: (60 * hour) % 1440,
  outdoor,
  forecast,
  sky,
});
const hours = (valuesAt) =>
  Array.from({ length: 36 }, (_, hour) => ({ wallMs: MIDNIGHT_MS + hour * HOUR_MS, ...valuesAt(hour) }));
const usualC = (hour) => 18 - 6 * Math.cos((Math.PI * (hour - 3)) / 12);

test('with nothing else to go by, the present temperature holds', () => {
  expect(new Outlook(wall(180), at(3, { temperature: 12 }), NO_RECENT_WEATHER).outdoorC(720)).toBe(12);
});

test('with no forecast, a cool night is expected to end in a day like the last', () => {
  let recent = NO_RECENT_WEATHER;
  for (let hour = 0; hour < 27; hour += 1)
    recent = followWeather(at(hour, { temperature: usualC(hour) }), 1, recent);
  expect(new Outlook(wall(180), at(27, { temperature: 12 }), recent).outdoorC(720)).toBeCloseTo(24);
});

test('the thermometer corrects the first hours of a forecast, and not the far ones', () => {
  const outlook = new Outlook(
    wall(180),
    at(
      3,
      { temperature: 15 },
      hours(() => ({ temperature: 10 })),
    ),
    NO_RECENT_WEATHER,
  );
  expect(outlook.outdoorC(0)).toBe(15);
  expect(outlook.outdoorC(24 * 60)).toBeCloseTo(10, 0);
  expect(outlook.outdoorC(60 * 60)).toBe(15);
});

test('forecast sun comes to the east wall in the morning, and a shade keeps most of it out', () => {
  const night = at(
    0,
    { sun: 0 },
    hours(() => ({ sun: 500 })),
  );
  const sunAtEight = (settings, shade) =>
    new Outlook(settings, night, NO_RECENT_WEATHER).sunOnGlass(8 * 60, shade);
  expect(sunAtEight(wall(90), 0)).toBeGreaterThan(3 * sunAtEight(wall(270), 0));
  expect(sunAtEight(wall(90, true), 1)).toBeCloseTo(sunAtEight(wall(90), 1) / 4);
});

import { parseSite } from '../../../src/config/read-site.ts';
import { roomsOf } from '../../../src/recordings/rooms.ts';
import { reportSurvey } from '../../../src/reports/from-recording.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { plansOf } from '../../../src/reports/room-plan.ts';
import { standardNamed } from '../../../src/reports/standards.ts';
import { zoneNamed } from '../../../src/reports/zone.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';

export const MONDAY_MS = Date.parse('2027-01-11T00:00Z');
export const WEEKDAYS = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:30', to: '16:30' }];

/** Readings a minute apart, from stretches of `[minutes, ppm]`. A stretch with no ppm is a gap. */
export function minutes(...stretches: [number, (number | ((minute: number) => number))?][]) {
  let start = 0;
  return stretches.flatMap(([length, ppm]) => {
    start += length;
    return Array.from({ length: ppm === undefined ? 0 : length }, (_, at) => [
      start - length + at,
      typeof ppm === 'function' ? ppm(at) : ppm,
    ]);
  });
}

export function termsOf({ standard = 'en16798', outdoorPpm = 420, zoneName = 'UTC', ...period } = {}) {
  return {
    standard: standardNamed(standard, outdoorPpm),
    outdoorPpm,
    zoneName,
    zone: zoneNamed(zoneName),
    ...period,
  };
}

export function plansFor(rooms: Record<string, object>, site = {}) {
  const sensors = { wall: { driver: 'simulated' } };
  const entries = Object.entries(rooms).map(([name, room]) => [name, { sensors, ...room }]);
  return plansOf(parseSite(JSON.stringify({ ...site, rooms: Object.fromEntries(entries) }), 'site'));
}

/** Each room's readings are `[minute, ppm]`, or `[minute, ppm, °C]`. */
export function reportOf(
  rooms: Record<string, number[][]>,
  { startMs = MONDAY_MS, plans = [], room = undefined, ...terms } = {},
) {
  const series = Object.entries(rooms).map(([name, readings]) => ({
    name,
    timesMs: Float64Array.from(readings, ([minute]) => startMs + minute * MINUTE_MS),
    co2Ppm: Float64Array.from(readings, ([, ppm]) => ppm),
    temperatureC: Float64Array.from(readings, ([, , celsius = Number.NaN]) => celsius),
  }));
  return reportSurvey({ rooms: roomsOf(series, 'logger.csv'), notes: [] }, termsOf(terms), plans, room);
}

export function roomOf(readings: number[][], options = {}) {
  return reportJson(reportOf({ room: readings }, options)).rooms.room;
}

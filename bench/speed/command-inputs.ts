import { isoTime, MINUTE_MS } from '../../src/time/clock.ts';
import { noisyReadings } from './sites.ts';

const FIRST_MS = Date.UTC(2025, 0);

/** A logger's CSV export, with a row a minute. */
export function recordingText(rowCount: number): string {
  const readings = noisyReadings(1);
  const rows = Array.from({ length: rowCount }, (_, minute) => {
    const { co2, temperature } = JSON.parse(readings.next().value[1]);
    return `${isoTime(FIRST_MS + minute * MINUTE_MS)},${co2},${temperature}`;
  });
  return `time,co2,temperature\n${rows.join('\n')}\n`;
}

/** What another building model would tell `cosim`, with a line a minute. */
export function cosimText(roomCount: number, lineCount: number): string {
  const readings = noisyReadings(roomCount);
  const room = (_: unknown, index: number): [string, object] => [
    `r${index}`,
    JSON.parse(readings.next().value[1]),
  ];
  return Array.from({ length: lineCount }, (_, minute) => {
    const rooms = Object.fromEntries(Array.from({ length: roomCount }, room));
    const outdoor = { temperature: 5, wind: 2, rain: false };
    return `${JSON.stringify({ time: isoTime(FIRST_MS + minute * MINUTE_MS), outdoor, rooms })}\n`;
  }).join('');
}

/** A life cycle whose item passes through each place in turn. Its first transition is `t0`. */
export function chainModel(placeCount: number): { places: string[]; transitions: object } {
  const places = Array.from({ length: placeCount }, (_, index) => `p${index}`);
  const transitions = ['Created', ...places].map((from, index) => [
    `t${index}`,
    { from, to: places[index] ?? 'Terminated' },
  ]);
  return { places, transitions: Object.fromEntries(transitions) };
}

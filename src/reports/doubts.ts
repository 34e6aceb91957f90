import { quote, rowCount } from '../recordings/notes.ts';
import type { RecordedRoom } from '../recordings/rooms.ts';
import { DAY_MS } from '../time/clock.ts';
import type { Standard } from './standards.ts';
import { durationText } from './words.ts';

/** Even a coarse sensor in an empty room moves within a long weekend. */
const STUCK_MS = 3 * DAY_MS;
const MIN_STUCK_READINGS = 24;
/** Some sensors report nothing lower than a floor, and rest there through a holiday. */
const MAX_FLOOR_PPM = 500;
/** Many sensors' ranges end here, and so does BB101's ceiling, which they could then never break. */
const SHORT_RANGE_PPM = 2000;
const MIN_CLIPPED_READINGS = 3;

/** A run of readings with one value. */
interface Plateau {
  ppm: number;
  readings: number;
  ms: number;
}

/** Says why a recording's readings cannot prove a pass, however good they look, or else gives nothing. */
export function doubtOn(room: RecordedRoom, { test, limitPpm, ceilingPpm }: Standard): string | undefined {
  const { lostRows, carriedFrom, hiddenPeakPpm = 0, co2Ppm } = room;
  // Rows that cannot be read need leave no gap, yet they may be just the high ones.
  if (lostRows > 0) return `${rowCount(lostRows)} of its file could not be read, and may hide a failure.`;
  if (carriedFrom !== undefined)
    return `Its file repeats the readings of ${quote(carriedFrom)}, which may thin out its own.`;
  if (test !== 'share-of-time' && hiddenPeakPpm > (test === 'never-over' ? limitPpm : ceilingPpm))
    return `Its readings are means, which hide peaks of up to ${hiddenPeakPpm} ppm. --co2-column can name the column of maxima.`;
  const maxPpm = co2Ppm.reduce((highest, ppm) => Math.max(highest, ppm || 0), 0);
  for (const { ppm, readings, ms } of plateausOf(room)) {
    const isFloor = ppm <= MAX_FLOOR_PPM && ppm < maxPpm;
    if (ms >= STUCK_MS && readings >= MIN_STUCK_READINGS && !isFloor)
      return `The sensor read exactly ${ppm} ppm for ${durationText(ms)}, so it may be stuck.`;
    if (ppm === maxPpm && ppm === SHORT_RANGE_PPM && ppm <= ceilingPpm)
      return `The readings stop at ${ppm} ppm, which may be the end of the sensor's range.`;
  }
  return undefined;
}

function* plateausOf({ timesMs, co2Ppm }: RecordedRoom): Generator<Plateau> {
  let [first, last, readings] = [0, 0, 0];
  for (let at = 0; at <= co2Ppm.length; at++) {
    if (Number.isNaN(co2Ppm[at])) continue;
    if (co2Ppm[at] !== co2Ppm[first]) {
      const ms = (timesMs[last] as number) - (timesMs[first] as number);
      if (readings >= MIN_CLIPPED_READINGS) yield { ppm: co2Ppm[first] as number, readings, ms };
      first = at;
      readings = 0;
    }
    last = at;
    readings++;
  }
}

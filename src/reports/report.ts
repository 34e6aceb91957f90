import { InputError } from '../common/errors.ts';
import type { TimeRange } from '../history/read-history.ts';
import { quoteAll } from '../recordings/notes.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import type { Cause } from './causes.ts';
import type { ReportCriteria } from './criteria.ts';
import { MIN_PLAUSIBLE_PPM, type RoomTally } from './room-tally.ts';
import { mergeTotals, noTotals, sumOf, type Totals } from './totals.ts';
import { type Verdict, verdictOn } from './verdict.ts';
import { counted } from './words.ts';

/** Each takes memory. This is a hundred rooms for ten years, and more. */
const MAX_ROOM_DAYS = 500_000;

export const DISCLAIMER =
  'The thresholds come from second-hand sources. Check the standard itself before stating that a room complies.';

export interface RoomReport {
  tally: RoomTally;
  verdict: Verdict;
}

/** What each form of a report is written from. */
export interface Report {
  terms: ReportCriteria;
  period: TimeRange;
  rooms: RoomReport[];
  total: Totals;
  notes: string[];
}

export function checkSize({ fromWallMs, toWallMs }: TimeRange, roomCount: number): void {
  if ((roomCount * (toWallMs - fromWallMs)) / DAY_MS <= MAX_ROOM_DAYS) return;
  throw new InputError(
    `${counted(roomCount, 'room')} from ${isoTime(fromWallMs)} to ${isoTime(toWallMs)} are over the limit of ${MAX_ROOM_DAYS} room-days. Narrow it with --from, --to or --room.`,
  );
}

/** Closes the tallies, and judges each room. */
export function finishReport(
  terms: ReportCriteria,
  period: TimeRange,
  tallies: RoomTally[],
  notes: string[],
): Report {
  checkSize(period, tallies.length);
  const rooms = tallies.map((tally) => {
    tally.finish(period);
    return { tally, verdict: verdictOn(tally) };
  });
  const total = tallies.map(({ totals }) => totals).reduce(mergeTotals, noTotals(terms.standard));
  return { terms, period, rooms, total, notes: [...notesOn(tallies), ...notes] };
}

function notesOn(tallies: RoomTally[]): string[] {
  const notes: string[] = [];
  const untimed = tallies.filter(({ hours }) => hours.isAlwaysInUse).map(({ room }) => room.name);
  if (untimed.length > 0) {
    const where = untimed.length < tallies.length ? ` for ${quoteAll(untimed)}` : '';
    notes.push(
      `With no timetable${where} every hour counts, and empty hours flatter a room. --config names a site file that has one.`,
    );
  }
  const implausible = sumOf(tallies.map(({ implausibleReadings }) => implausibleReadings));
  if (implausible > 0) {
    notes.push(
      `Counted ${counted(implausible, 'reading')} under ${MIN_PLAUSIBLE_PPM} ppm as missing, since no air holds so little. Check the sensor.`,
    );
  }
  return notes;
}

/** The share of the time in use that was measured. */
export function coverageOf({ msByBand, inUseMs }: Totals): number {
  return inUseMs > 0 ? sumOf(msByBand) / inUseMs : 0;
}

/** Lists the causes, with the one that lasted longest first. */
export function causesOf({ msByCause }: Totals): [Cause, number][] {
  return (Object.entries(msByCause) as [Cause, number][]).sort(([, a], [, b]) => b - a);
}

import { InputError } from '../common/errors.ts';
import type { TimeRange } from '../history/read-history.ts';
import { quoteAll } from '../recordings/notes.ts';
import { spanOf } from '../recordings/rooms.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import type { Cause } from './causes.ts';
import type { ReportCriteria } from './criteria.ts';
import { MIN_PLAUSIBLE_PPM, type RoomTally } from './room-tally.ts';
import { DEFAULT_RUNNING_MEAN_C } from './temperature-tally.ts';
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
  /** This is the time that the room answers for. */
  period: TimeRange;
}

/** What each form of a report is written from. */
export interface Report {
  terms: ReportCriteria;
  period: TimeRange;
  rooms: RoomReport[];
  total: Totals;
  notes: string[];
}

/** It takes a period for each room. */
export function checkSize(periods: TimeRange[]): void {
  if (sumOf(periods.map(({ fromWallMs, toWallMs }) => toWallMs - fromWallMs)) <= MAX_ROOM_DAYS * DAY_MS)
    return;
  const { fromWallMs, toWallMs } = spanOf(periods);
  throw new InputError(
    `${counted(periods.length, 'room')} from ${isoTime(fromWallMs)} to ${isoTime(toWallMs)} are over the limit of ${MAX_ROOM_DAYS} room-days. Narrow it with --from, --to or --room.`,
  );
}

/** Closes the tallies, and judges each room over its period. */
export function finishReport(
  terms: ReportCriteria,
  periods: Map<RoomTally, TimeRange>,
  notes: string[],
): Report {
  const tallies = [...periods.keys()];
  const rooms = [...periods].map(([tally, period]) => {
    tally.finish(period);
    return { tally, period, verdict: verdictOn(tally) };
  });
  const period = spanOf([...periods.values()]);
  const total = tallies.map(({ totals }) => totals).reduce(mergeTotals, noTotals(terms.standard));
  return { terms, period, rooms, total, notes: [...notesOn(tallies, terms), ...notes] };
}

function notesOn(tallies: RoomTally[], terms: ReportCriteria): string[] {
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
  const measured = tallies.map(({ temperatures }) => temperatures).filter(({ measuredMs }) => measuredMs > 0);
  if (measured.length > 0)
    notes.push(
      'Temperatures are no part of the verdict. Overheating is indicative, since TM52 asks for operative temperature over a whole summer.',
    );
  if (measured.some((temperatures) => temperatures.overheating().outdoors === 'assumed'))
    notes.push(
      `With no outdoor temperatures, the running mean that sets TM52's limit is taken as ${terms.runningMeanC ?? DEFAULT_RUNNING_MEAN_C} °C. --running-mean changes that.`,
    );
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

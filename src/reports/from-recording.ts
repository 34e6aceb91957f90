import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../common/errors.ts';
import type { TimeRange } from '../history/read-history.ts';
import { cached } from '../recordings/cached.ts';
import { spellingOf } from '../recordings/names.ts';
import { quote, quoteAll } from '../recordings/notes.ts';
import type { Series } from '../recordings/read-recording.ts';
import { ownSpanOf, type RecordedRoom } from '../recordings/rooms.ts';
import type { Survey } from '../recordings/survey.ts';
import { HOUR_MS } from '../time/clock.ts';
import type { ReportCriteria } from './criteria.ts';
import { doubtOn } from './doubts.ts';
import { medianPeriodMs } from './holds.ts';
import { checkSize, finishReport, type Report } from './report.ts';
import type { RoomPlan } from './room-plan.ts';
import { RoomTally } from './room-tally.ts';
import { type RunningMeans, runningMeansOf } from './temperature-tally.ts';

/** Home Assistant and the like record a temperature only when it changes, and in a row of its own. */
const MAX_TEMPERATURE_AGE_MS = 2 * HOUR_MS;

export function reportSurvey(
  survey: Survey,
  terms: ReportCriteria,
  plans: RoomPlan[],
  name?: string,
): Report {
  const chosen = chooseRooms(survey.rooms, plans, name);
  const areTogether = chosen.every(
    ({ fromWallMs, toWallMs }) => fromWallMs === chosen[0]?.fromWallMs && toWallMs === chosen[0].toWallMs,
  );
  const periods = new Map(chosen.map((room) => [room, periodOf(room, terms, areTogether)]));
  checkSize([...periods.values()]);
  const meansOf = cached((outdoor: Series) => runningMeansOf(outdoor, terms.zone));
  const tallies = new Map<RoomTally, TimeRange>();
  const outside: string[] = [];
  for (const [room, period] of periods) {
    if (lengthOf(period) === 0) outside.push(room.name);
    else tallies.set(tallyOf(room, period, terms, plans, room.outdoor && meansOf(room.outdoor)), period);
  }
  if ([...tallies.keys()].every(({ totals }) => totals.readings === 0))
    throw new InputError('The recording has no readings between --from and --to.');
  const notes =
    outside.length > 0 ? [`Left out the rooms measured at other times: ${quoteAll(outside)}.`] : [];
  const report = finishReport(terms, tallies, [...notes, ...survey.notes]);
  const roomsByName = new Map(chosen.map((room) => [room.name, room]));
  for (const { tally, verdict } of report.rooms) {
    const room = verdict.outcome === 'pass' && roomsByName.get(tally.room.name);
    const doubt = room && doubtOn(room, terms.standard);
    if (!doubt) continue;
    verdict.outcome = 'unproven';
    verdict.reason = `${doubt} ${verdict.reason}`;
  }
  return report;
}

/** Rooms that were measured together answer for all the time asked for. For others it only narrows their own. */
function periodOf(room: RecordedRoom, terms: ReportCriteria, areTogether: boolean): TimeRange {
  const { fromWallMs = room.fromWallMs, toWallMs = room.toWallMs } = terms;
  if (areTogether) return { fromWallMs, toWallMs };
  return { fromWallMs: Math.max(fromWallMs, room.fromWallMs), toWallMs: Math.min(toWallMs, room.toWallMs) };
}

function lengthOf({ fromWallMs, toWallMs }: TimeRange): number {
  return Math.max(0, toWallMs - fromWallMs);
}

function tallyOf(
  { name, sources, timesMs, co2Ppm, temperatureC }: RecordedRoom,
  period: TimeRange,
  terms: ReportCriteria,
  plans: RoomPlan[],
  runningMeans: RunningMeans | undefined,
): RoomTally {
  const { calendar = {}, occurrences, comfort } = timetablePlanFor(name, plans) ?? {};
  const { limitPpm } = terms.standard;
  const plan = { room: name, calendar, occurrences, comfort, co2LimitPpm: limitPpm, widestOpening: 1 };
  const periodMs = medianPeriodMs(timesMs, co2Ppm);
  const source = sources.join(', ');
  const tally = new RoomTally({ name, plan, periodMs, limitPpm, source, runningMeans }, terms);
  const readings = { timesMs: [] as number[], ppm: [] as number[], temperaturesC: [] as number[] };
  let warmthAt = -1;
  timesMs.forEach((wallMs, at) => {
    // A temperature of the same moment may stand in the row after.
    for (let row = at; row <= at + 1 && timesMs[row] === wallMs; row++)
      if (!Number.isNaN(temperatureC[row])) warmthAt = row;
    const ppm = co2Ppm[at] as number;
    if (Number.isNaN(ppm) || wallMs < period.fromWallMs || wallMs >= period.toWallMs) return;
    const isFresh = warmthAt >= 0 && wallMs - (timesMs[warmthAt] as number) <= MAX_TEMPERATURE_AGE_MS;
    readings.timesMs.push(wallMs);
    readings.ppm.push(ppm);
    readings.temperaturesC.push(isFresh ? (temperatureC[warmthAt] as number) : Number.NaN);
  });
  tally.add(readings);
  return tally;
}

/** A recording of one sensor takes the name of whichever of the site's rooms it is said to be. */
function chooseRooms(all: RecordedRoom[], plans: RoomPlan[], room: string | undefined): RecordedRoom[] {
  if (room === undefined) return all;
  const named = all.filter(({ name }) => spellingOf(name) === spellingOf(room));
  if (named.length > 0) return named.map((one) => ({ ...one, ...ownSpanOf(one) }));
  if (all.length === 1 && planFor(room, plans)) return all.map((series) => ({ ...series, name: room }));
  const known = [...all.map(({ name }) => name), ...(all.length === 1 ? plans.map((plan) => plan.room) : [])];
  throw new InputError(`There is no room ${quote(room)}. Use one of: ${quoteAll(known)}.`);
}

function planFor(name: string, plans: RoomPlan[]): RoomPlan | undefined {
  return plans.find(({ room }) => spellingOf(room) === spellingOf(name));
}

/** That of the room of the same name, or else the one that all the site's rooms share. */
function timetablePlanFor(name: string, plans: RoomPlan[]): RoomPlan | undefined {
  const own = planFor(name, plans);
  const [first] = plans;
  if (own || !first) return own;
  const hoursOf = ({ calendar: { room = '', bookings, ...rest } }: RoomPlan): unknown => [
    rest,
    bookings?.map(({ rooms }) => rooms?.includes(room)),
  ];
  if (plans.every((plan) => isDeepStrictEqual(hoursOf(plan), hoursOf(first)))) return first;
  throw new InputError(
    `The site's rooms have different timetables, and none is named ${quote(name)}. Choose one with --room, or name a room after the sensor or its file.`,
  );
}

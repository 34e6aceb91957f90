import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../common/errors.ts';
import { spellingOf } from '../recordings/names.ts';
import { quote, quoteAll } from '../recordings/notes.ts';
import type { Recording, Series } from '../recordings/read-recording.ts';
import type { ReportCriteria } from './criteria.ts';
import { medianPeriodMs } from './holds.ts';
import { checkSize, finishReport, type Report } from './report.ts';
import type { RoomPlan } from './room-plan.ts';
import { RoomTally } from './room-tally.ts';

/** All rooms answer for the whole file's period, so that one whose sensor died early cannot pass. */
export function reportRecording(
  recording: Recording,
  terms: ReportCriteria,
  plans: RoomPlan[],
  room?: string,
): Report {
  const chosen = chooseSeries(recording.series, plans, room);
  const period = {
    fromWallMs: terms.fromWallMs ?? Math.min(...chosen.map(({ timesMs }) => timesMs[0] as number)),
    toWallMs: terms.toWallMs ?? Math.max(...chosen.map(({ timesMs }) => timesMs.at(-1) as number)) + 1,
  };
  checkSize(period, chosen.length);
  const tallies = chosen.map(({ name, timesMs, co2Ppm }) => {
    const { calendar = {}, occurrences } = timetablePlanFor(name, plans) ?? {};
    const { limitPpm } = terms.standard;
    const plan = { room: name, calendar, occurrences, co2LimitPpm: limitPpm, widestOpening: 1 };
    const periodMs = medianPeriodMs(timesMs, co2Ppm);
    const tally = new RoomTally({ name, plan, periodMs, limitPpm }, terms);
    timesMs.forEach((wallMs, at) => {
      const ppm = co2Ppm[at] as number;
      if (!Number.isNaN(ppm) && wallMs >= period.fromWallMs && wallMs < period.toWallMs)
        tally.add({ wallMs, ppm });
    });
    return tally;
  });
  if (tallies.every(({ totals }) => totals.readings === 0))
    throw new InputError('The recording has no readings between --from and --to.');
  return finishReport(terms, period, tallies, recording.notes);
}

/** A recording of one sensor takes the name of whichever of the site's rooms it is said to be. */
function chooseSeries(all: Series[], plans: RoomPlan[], room: string | undefined): Series[] {
  if (room === undefined) return all;
  const named = all.filter(({ name }) => spellingOf(name) === spellingOf(room));
  if (named.length > 0) return named;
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
    `The site's rooms have different timetables, and none is named ${quote(name)}. Choose one with --room, or name a room after the sensor.`,
  );
}

import type { Options } from 'csv-stringify';
import { stringify } from 'csv-stringify/sync';
import { isoTime } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { CAUSES, type Cause } from './causes.ts';
import { airChangesOf } from './decays.ts';
import type { Cycles } from './from-history.ts';
import { co2Of, hoursOf, roundedCoverageOf } from './json.ts';
import type { Report } from './report.ts';
import { sumOf } from './totals.ts';

/** Excel needs the mark to read UTF-8. Text is quoted, and what would start a formula gets an apostrophe. */
const SPREADSHEET: Options = { escape_formulas: true, quoted_string: true };
const WITH_HEADER: Options = { ...SPREADSHEET, bom: true, header: true };
const ROWS_PER_CHUNK = 500;

/** A row for each room. */
export function reportCsv({ terms: { standard }, period, rooms }: Report): string {
  const hasCauses = rooms.some(({ tally }) => Object.keys(tally.totals.msByCause).length > 0);
  const causes = hasCauses ? (Object.keys(CAUSES) as Cause[]) : [];
  const rows = rooms.map(({ tally: { room, totals }, verdict }) => {
    const co2 = co2Of(totals);
    const bands = standard.bands.map(({ name }, band) => [
      `hours ${name}`,
      hoursOf(totals.msByBand[band] ?? 0),
    ]);
    return {
      room: room.name,
      from: isoTime(period.fromWallMs),
      to: isoTime(period.toWallMs),
      standard: standard.title,
      verdict: verdict.outcome,
      coverage: roundedCoverageOf(totals),
      readings: totals.readings,
      'min ppm': co2?.min,
      'mean ppm': co2?.mean,
      'max ppm': co2?.max,
      'hours in use': hoursOf(totals.inUseMs),
      'hours missing': hoursOf(totals.inUseMs - sumOf(totals.msByBand)),
      ...Object.fromEntries(bands),
      'hours above 1000': hoursOf(totals.msAbove[1000]),
      'hours above 1500': hoursOf(totals.msAbove[1500]),
      ...Object.fromEntries(causes.map((cause) => [`hours ${cause}`, hoursOf(totals.msByCause[cause] ?? 0)])),
      'air changes per hour': airChangesOf(totals.decays)?.perHour,
      ...(standard.hasIcone && { ICONE: verdict.icone?.score }),
      reason: verdict.reason,
      unverified: standard.unverified.join(' '),
    };
  });
  return stringify(rows, WITH_HEADER);
}

const HISTORY_COLUMNS =
  'time,local time,room,co2,temperature,humidity,window,heating,fan,mode,alarms,reason'.split(',');

/** A row for each room and cycle, in chunks of text. */
export async function* historyCsv(cycles: Cycles, zone: Zone): AsyncGenerator<string> {
  // The header waits for the first chunk, so that a refusal prints nothing.
  let options: Options = { ...WITH_HEADER, columns: HISTORY_COLUMNS };
  const rows: unknown[][] = [];
  for await (const { wallMs, body } of cycles) {
    const times = [isoTime(wallMs), isoTime(zone.localMs(wallMs)).slice(0, 19).replace('T', ' ')];
    for (const { room, state } of body.rooms) {
      const { co2, temperature, humidity, window, heating, fan, mode, reason } = state;
      const alarms = state.alarms.map(({ code }) => code).join(' ');
      rows.push([...times, room, co2, temperature, humidity, window, heating, fan, mode, alarms, reason]);
    }
    if (rows.length < ROWS_PER_CHUNK) continue;
    yield stringify(rows.splice(0), options);
    options = SPREADSHEET;
  }
  yield stringify(rows, options);
}

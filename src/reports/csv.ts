import type { Options } from 'csv-stringify';
import { stringify } from 'csv-stringify/sync';
import { isoTime } from '../time/clock.ts';
import { CAUSES, type Cause } from './causes.ts';
import { airChangesOf } from './decays.ts';
import { worstDaysOf } from './findings.ts';
import { co2Of, hoursOf, roundedCoverageOf } from './json.ts';
import type { Report } from './report.ts';
import { sumOf } from './totals.ts';
import { dateText } from './words.ts';

/** Excel needs the mark to read UTF-8. Text is quoted, and what would start a formula gets an apostrophe. */
export const SPREADSHEET: Options = { escape_formulas: true, quoted_string: true };

/** A row for each room. */
export function reportCsv({ terms: { standard }, rooms }: Report): string {
  const hasCauses = rooms.some(({ tally }) => Object.keys(tally.totals.msByCause).length > 0);
  const causes = hasCauses ? (Object.keys(CAUSES) as Cause[]) : [];
  const rows = rooms.map(({ tally, verdict, period }) => {
    const { room, totals, temperatures } = tally;
    const hasTemperatures = temperatures.measuredMs > 0;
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
      // Spreadsheets and scripts go by position, so new columns come last.
      'peak ppm in use': tally.peak?.ppm,
      'worst days': worstDaysOf(tally)
        .map(({ day }) => dateText(day))
        .join(' '),
      'air changes in use': airChangesOf(tally.decaysInUse)?.perHour,
      'air changes empty': airChangesOf(tally.decaysEmpty)?.perHour,
      'hours too cold': hasTemperatures ? hoursOf(temperatures.coldMs) : undefined,
      'TM52 criteria broken (indicative)': hasTemperatures
        ? temperatures.overheating().criteriaBroken.length
        : undefined,
      source: room.source,
    };
  });
  return stringify(rows, { ...SPREADSHEET, bom: true, header: true });
}

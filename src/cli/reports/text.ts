import { printable } from '../../recordings/notes.ts';
import { CAUSES } from '../../reports/causes.ts';
import { airChangesOf } from '../../reports/decays.ts';
import { causesOf, coverageOf, DISCLAIMER, type Report, type RoomReport } from '../../reports/report.ts';
import { rangeOfBand } from '../../reports/standards.ts';
import { airChangesText, counted, durationText, periodText, shareText } from '../../reports/words.ts';
import { HOUR_MS } from '../../time/clock.ts';
import { table, wrap } from '../terminal.ts';

const COLUMNS = 100;

export function reportText({ terms, period, rooms, notes }: Report): string {
  const { title, rule, bands, unverified } = terms.standard;
  const rows = rooms.map(({ tally: { room, totals }, verdict }) => [
    printable(room.name),
    verdict.outcome,
    shareText(coverageOf(totals)),
    ...totals.msByBand.map((ms) => `${(ms / HOUR_MS).toFixed(1)} h`),
  ]);
  const remarks = [
    ...unverified.map((text) => `Unverified: ${text}`),
    ...notes.map((note) => `Note: ${note}`),
  ];
  return [
    [periodText(period, terms), ...wrap(`${title}: ${rule}`, COLUMNS)],
    table([['Room', 'Verdict', 'Coverage', ...bands.map((_, at) => rangeOfBand(bands, at))], ...rows]),
    ...rooms.map(roomLines),
    [...remarks, DISCLAIMER].flatMap((remark) => wrap(remark, COLUMNS)),
  ]
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

function roomLines({ tally: { room, totals, limitText }, verdict }: RoomReport): string[] {
  const { readings, minPpm, maxPpm, sumPpm } = totals;
  const [min, mean, max] = [minPpm, sumPpm / readings, maxPpm].map(Math.round);
  const spread = readings > 0 ? `, from ${min} to ${max} ppm, with a mean of ${mean}` : '';
  const causes = causesOf(totals).map(([cause, ms]) => `${durationText(ms).padStart(11)}  ${CAUSES[cause]}`);
  const details = [
    ...wrap(verdict.reason, COLUMNS - 2),
    `${counted(readings, 'reading')}${spread}.`,
    airChangesText(airChangesOf(totals.decays)),
    ...(causes.length > 0 ? [`Why CO2 was over ${limitText}:`, ...causes] : []),
  ];
  return [printable(room.name), ...details.map((line) => `  ${line}`)];
}

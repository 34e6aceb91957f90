import { printable } from '../../recordings/notes.ts';
import { CAUSES } from '../../reports/causes.ts';
import {
  overCeilingMsOf,
  peakText,
  temperatureText,
  ventilationText,
  worstDaysOf,
} from '../../reports/findings.ts';
import { causesOf, coverageOf, DISCLAIMER, type Report, type RoomReport } from '../../reports/report.ts';
import { rangeOfBand } from '../../reports/standards.ts';
import { schoolDaysOf } from '../../reports/verdict.ts';
import { counted, dateText, durationText, periodText, shareText } from '../../reports/words.ts';
import { HOUR_MS } from '../../time/clock.ts';
import { table, wrap } from '../terminal.ts';

const COLUMNS = 100;

export function reportText({ terms, period, rooms, notes }: Report): string {
  const { title, rule, bands, unverified } = terms.standard;
  const rows = rooms.map(({ tally, verdict: { outcome } }) => [
    printable(tally.room.name),
    outcome === 'pass' && overCeilingMsOf(tally) > 0 ? 'pass, with peaks' : outcome,
    shareText(coverageOf(tally.totals)),
    ...tally.totals.msByBand.map((ms) => `${(ms / HOUR_MS).toFixed(1)} h`),
    tally.peak?.ppm.toFixed(0) ?? '-',
    worstDaysOf(tally).map(({ day }) => dateText(day))[0] ?? '-',
  ]);
  const headings = [
    'Room',
    'Verdict',
    'Coverage',
    ...bands.map((_, at) => rangeOfBand(bands, at)),
    'Peak',
    'Worst day',
  ];
  const remarks = [
    ...unverified.map((text) => `Unverified: ${text}`),
    ...notes.map((note) => `Note: ${note}`),
  ];
  return [
    [periodText(period, terms), ...wrap(`${title}: ${rule}`, COLUMNS)],
    table([headings, ...rows]),
    ...rooms.map(roomLines),
    [...remarks, DISCLAIMER].flatMap((remark) => wrap(remark, COLUMNS)),
  ]
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

function roomLines({ tally, verdict, period }: RoomReport): string[] {
  const { room, totals, limitText, terms } = tally;
  const { readings, minPpm, maxPpm, sumPpm } = totals;
  const [min, mean, max] = [minPpm, sumPpm / readings, maxPpm].map(Math.round);
  const spread = readings > 0 ? `, from ${min} to ${max} ppm, with a mean of ${mean}` : '';
  const causes = causesOf(totals).map(([cause, ms]) => `${durationText(ms).padStart(11)}  ${CAUSES[cause]}`);
  const means = (terms.standard.test === 'daily-mean' ? schoolDaysOf(tally) : []).map(
    ({ day, meanPpm, isWhole }) => `${dateText(day)}: ${Math.floor(meanPpm)}${isWhole ? '' : ' (in part)'}`,
  );
  const paragraphs = [
    printable(`${room.source}, ${periodText(period, terms)}.`),
    verdict.reason,
    peakText(tally).join(' '),
    `${counted(readings, 'reading')}${spread}.`,
    means.length > 0 ? `Each day's mean from 09:00 to 16:00, in ppm: ${means.join(', ')}.` : '',
    ...ventilationText(tally),
    temperatureText(tally.temperatures).join(' '),
  ];
  const details = [
    ...paragraphs.filter(Boolean).flatMap((paragraph) => wrap(paragraph, COLUMNS - 2)),
    ...(causes.length > 0 ? [`Why CO2 was over ${limitText}:`, ...causes] : []),
  ];
  return [printable(room.name), ...details.map((line) => `  ${line}`)];
}

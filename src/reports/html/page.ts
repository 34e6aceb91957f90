import { roundTo } from '../../common/numbers.ts';
import { CAUSES } from '../causes.ts';
import { overCeilingMsOf, peakText, temperatureText, ventilationText, worstDaysOf } from '../findings.ts';
import { causesOf, coverageOf, DISCLAIMER, type Report, type RoomReport } from '../report.ts';
import type { RoomTally } from '../room-tally.ts';
import { rangeOfBand, type Standard } from '../standards.ts';
import { sumOf, type Totals } from '../totals.ts';
import { schoolDaysOf, type VerdictOutcome } from '../verdict.ts';
import { counted, dateText, durationText, periodText, shareText, timeText } from '../words.ts';
import { calendar } from './calendar.ts';
import { html, type Markup } from './markup.ts';
import { PATTERNS, STYLE, swatch } from './style.ts';
import { timePlot } from './time-plot.ts';

const EXCEEDANCES_SHOWN = 8;
const OUTCOMES: Record<VerdictOutcome, string> = { pass: '✓ Pass', fail: '✕ Fail', unproven: '? Unproven' };

/** One file that needs nothing else, and that its own policy keeps from running or fetching anything. */
export function reportHtml(report: Report): string {
  const { terms, period, rooms, notes } = report;
  const { title, rule, unverified } = terms.standard;
  const list = (heading: string, items: string[]): Markup | false =>
    items.length > 0 && html`<h3>${heading}</h3><ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Air quality, ${periodText(period, terms)}</title>
${STYLE}
<body>${PATTERNS}
<h1>Air quality</h1>
<p class="quiet">${periodText(period, terms)}</p>
<h3>${title}</h3>
<p>${rule} A room is unproven if there is too little data, or if a long gap could hide a failure. ${DISCLAIMER}</p>
${list('Unverified thresholds', unverified)}
${rooms.length > 1 && overview(report)}
${rooms.length > 1 && list('Notes', notes)}
${rooms.map((room) => roomSection(room, report))}
${rooms.length === 1 && list('Notes', notes)}
</body>
</html>
`.text;
}

/** A pass is plain only if CO2 never reached the standard's worst band. */
function badge({ tally, verdict: { outcome } }: RoomReport): Markup {
  return outcome === 'pass' && overCeilingMsOf(tally) > 0
    ? html`<span class="outcome peaks">! Pass, with peaks</span>`
    : html`<span class="outcome ${outcome}">${OUTCOMES[outcome]}</span>`;
}

function overview({ rooms, total, terms: { standard } }: Report): Markup {
  const rows = rooms.map((judged) => {
    const { room, totals, peak } = judged.tally;
    const [worst] = worstDaysOf(judged.tally);
    const numbers = [
      shareText(coverageOf(totals)),
      durationText(totals.msAbove[1000]),
      durationText(totals.msAbove[1500]),
      peak && Math.round(peak.ppm),
      worst && dateText(worst.day),
    ];
    return html`<tr><th>${room.name}</th><td>${badge(judged)}</td><td>${bandBar(standard, totals)}</td>${numbers.map((text) => html`<td class="number">${text}</td>`)}</tr>`;
  });
  const headings = ['Coverage', 'Over 1000', 'Over 1500', 'Peak, ppm', 'Worst day'];
  return html`<div class="wide"><table class="overview"><thead><tr><th>Room</th><th>Verdict</th><th>Time by band</th>${headings.map((text) => html`<th class="number">${text}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div><h3>All rooms together</h3>${bandBar(standard, total)}${bandKey(standard, total)}`;
}

/** A browser repeats a table's head on each printed page, so every page says what it is about. */
function roomSection(judged: RoomReport, report: Report): Markup {
  const { tally, verdict, period } = judged;
  const { room, totals, trace, days, temperatures } = tally;
  const { terms } = report;
  const { standard } = terms;
  const paragraph = (heading: string, sentences: string[]): Markup | false =>
    sentences.length > 0 && html`<h3>${heading}</h3><p>${sentences.join(' ')}</p>`;
  return html`<section><table class="sheet" role="presentation"><thead><tr><td>
<h2>${room.name} ${badge(judged)}</h2>
<p class="quiet">${room.source} · ${periodText(period, terms)} · ${standard.title}</p>
</td></tr></thead><tbody><tr><td>
<p>${verdict.reason}</p>
<p><b>${peakText(tally).join(' ')}</b></p>
<p class="quiet">${counted(totals.readings, 'reading')}, covering ${shareText(coverageOf(totals))} of ${durationText(totals.inUseMs)}${!tally.hours.isAlwaysInUse && ' in use'}.</p>
<figure><h3>Time by band, in ppm</h3>${bandBar(standard, totals)}${bandKey(standard, totals)}</figure>
${trace.buckets.size > 0 && html`<figure><h3>CO2 at all hours, in ppm: mean and range, up to ${Math.round(totals.maxPpm)}</h3>${timePlot(trace, period, terms)}</figure>`}
${coverageOf(totals) > 0 && html`<h3>Time over ${standard.limitPpm} ppm each day</h3>${calendar(days, period, terms.zone)}`}
${standard.test === 'daily-mean' && dailyMeans(tally)}
${paragraph('Air changes', ventilationText(tally))}${paragraph('Temperature', temperatureText(temperatures))}
${causeTable(tally)}${exceedanceTable(tally, report)}
</td></tr></tbody></table></section>`;
}

function dailyMeans(tally: RoomTally): Markup | false {
  const { limitPpm } = tally.terms.standard;
  const items = schoolDaysOf(tally).map(({ day, meanPpm, isWhole }) => {
    const mean = `${Math.floor(meanPpm)}${isWhole ? '' : '*'}`;
    return html`<li>${dateText(day)} ${meanPpm >= limitPpm ? html`<b>✕ ${mean}</b>` : html`<span>${mean}</span>`}</li>`;
  });
  return (
    items.length > 0 &&
    html`<h3>Each day's mean from 09:00 to 16:00, in ppm</h3><ul class="means">${items}</ul><p class="key"><span>✕ Reached ${limitPpm}</span><span>* Measured in part</span></p>`
  );
}

function causeTable({ limitText, totals }: RoomTally): Markup | false {
  const rows = causesOf(totals).map(
    ([cause, ms]) => html`<tr><td>${CAUSES[cause]}</td><td class="number">${durationText(ms)}</td></tr>`,
  );
  return (
    rows.length > 0 && html`<figure><h3>Why CO2 was over ${limitText}</h3><table>${rows}</table></figure>`
  );
}

function exceedanceTable({ limitText, exceedances }: RoomTally, { terms }: Report): Markup | false {
  const longest = exceedances.longest(EXCEEDANCES_SHOWN);
  const rows = longest.map(
    ({ fromMs, overMs, peakPpm, cause }) =>
      html`<tr><td>${timeText(fromMs, terms.zone)}</td><td class="number">${durationText(overMs)}</td><td class="number">${Math.round(peakPpm)}</td>${cause && html`<td>${CAUSES[cause]}</td>`}</tr>`,
  );
  const which =
    exceedances.count > longest.length ? `: the longest ${longest.length} of ${exceedances.count}` : '';
  return (
    rows.length > 0 &&
    html`<figure><h3>Times over ${limitText}${which}</h3><table><thead><tr><th>From</th><th class="number">For</th><th class="number">Peak, ppm</th>${longest[0]?.cause && html`<th>Cause</th>`}</tr></thead><tbody>${rows}</tbody></table></figure>`
  );
}

interface Part {
  shade: string;
  label: string;
  ms: number;
}

function partsOf({ bands }: Standard, { msByBand, inUseMs }: Totals): Part[] {
  const measured = bands.map(({ name }, at) => ({
    shade: `shade${at === 0 ? 0 : at + 4 - bands.length}`,
    label: `${name} (${rangeOfBand(bands, at)})`,
    ms: msByBand[at] ?? 0,
  }));
  return [...measured, { shade: 'missing', label: 'Missing', ms: inUseMs - sumOf(msByBand) }];
}

/** The time in use as one bar, cut by band. */
function bandBar(standard: Standard, totals: Totals): Markup {
  const parts = partsOf(standard, totals).filter(({ ms }) => ms > 0);
  const percent = (ms: number): number => roundTo((100 * ms) / totals.inUseMs, 100);
  const rectangles = parts.map(({ shade, ms }, at) => {
    const beforeMs = sumOf(parts.slice(0, at).map((part) => part.ms));
    return html`<rect class="${shade}" x="${percent(beforeMs)}%" width="${percent(ms)}%" height="100%"/>`;
  });
  const words = parts.map(({ label, ms }) => `${label}: ${durationText(ms)}`).join(', ');
  return html`<svg class="bar" role="img" aria-label="${words}">${rectangles}</svg>`;
}

function bandKey(standard: Standard, totals: Totals): Markup {
  const entries = partsOf(standard, totals).map(({ shade, label, ms }) =>
    swatch(shade, html`${label} <b>${durationText(ms)}</b>`),
  );
  return html`<p class="key">${entries}</p>`;
}

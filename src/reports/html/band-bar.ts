import { roundTo } from '../../common/numbers.ts';
import { rangeOfBand, type Standard } from '../standards.ts';
import { sumOf, type Totals } from '../totals.ts';
import { durationText } from '../words.ts';
import { html, type Markup } from './markup.ts';
import { swatch } from './style.ts';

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
export function bandBar(standard: Standard, totals: Totals): Markup {
  const parts = partsOf(standard, totals).filter(({ ms }) => ms > 0);
  const percent = (ms: number): number => roundTo((100 * ms) / totals.inUseMs, 100);
  const rectangles = parts.map(({ shade, ms }, at) => {
    const beforeMs = sumOf(parts.slice(0, at).map((part) => part.ms));
    return html`<rect class="${shade}" x="${percent(beforeMs)}%" width="${percent(ms)}%" height="100%"/>`;
  });
  const words = parts.map(({ label, ms }) => `${label}: ${durationText(ms)}`).join(', ');
  return html`<svg class="bar" role="img" aria-label="${words}">${rectangles}</svg>`;
}

export function bandKey(standard: Standard, totals: Totals): Markup {
  const entries = partsOf(standard, totals).map(({ shade, label, ms }) =>
    swatch(shade, html`${label} <b>${durationText(ms)}</b>`),
  );
  return html`<p class="key">${entries}</p>`;
}

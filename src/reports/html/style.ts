import { html, type Markup } from './markup.ts';

/** Worse is darker, so the order survives greyscale and any colour blindness. */
export const STYLE = html`<style>
@page { size: A4; margin: 14mm }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { max-width: 760px; margin: 24px auto; padding: 0 12px; font: 13px/1.45 system-ui, "Liberation Sans", sans-serif; color: #1b1b1b; background: #fff }
h1 { font-size: 26px; margin: 0 }
h2 { font-size: 19px; margin: 0 0 6px; padding-top: 10px; border-top: 2px solid; display: flex; justify-content: space-between; align-items: center; gap: 12px }
h3 { font-size: 13px; margin: 16px 0 4px; break-after: avoid }
h2, p, li, tbody th { overflow-wrap: anywhere }
p, ul { margin: 4px 0 }
ul { padding-left: 18px }
section { margin-top: 28px }
figure { margin: 0 }
figure, tr, .month { break-inside: avoid }
.quiet { color: #555 }
.wide { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 10px 3px 0; text-align: left; border-bottom: 1px solid #ddd }
thead th { font-weight: normal; color: #555; border-color: #888; vertical-align: bottom }
.sheet { table-layout: fixed }
.sheet > * > tr { break-inside: auto }
.sheet > * > tr > td { padding: 0; border: 0 }
.means { display: grid; grid-template-columns: repeat(auto-fill, 128px); gap: 0 16px; padding: 0; font-size: 12px }
.means li { display: flex; justify-content: space-between; border-bottom: 1px solid #ddd }
.number { text-align: right; white-space: nowrap }
.number + :not(.number) { padding-left: 14px }
.overview { margin-top: 14px }
.overview .bar { width: 110px; height: 12px }
.outcome { font-size: 12px; font-weight: bold; white-space: nowrap; padding: 1px 8px; border: 1.5px solid; border-radius: 4px }
.pass { color: #14602e }
.fail { color: #fff; background: #7f1d1d; border-color: #7f1d1d }
.peaks { color: #5c3a00; background: #fbe7b6 }
.unproven { color: #444; border-style: dashed }
svg { display: block }
svg text { font-size: 11px; fill: #444 }
.bar { width: 100%; height: 20px; outline: 1px solid #777; outline-offset: -1px }
.key { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 6px 0 0; font-size: 12px }
.key svg { display: inline-block; vertical-align: -2px; margin-right: 4px; outline: 1px solid #777; outline-offset: -1px }
.shade0 { fill: #e3f1ec } .shade1 { fill: #f0bf4c } .shade2 { fill: #d9762b } .shade3 { fill: #7f1d1d }
.missing { fill: url(#missing) } .unused { fill: #fff }
.months { display: grid; grid-template-columns: repeat(auto-fill, 162px); gap: 8px 11px }
.month text { font-size: 10px; text-anchor: middle; fill: #111 }
.month .title { font-size: 11px; font-weight: bold; text-anchor: start }
.month .shade3 + text { fill: #fff }
.month .unused + text, .month .weekday { fill: #777 }
.month .gap { fill: #111; stroke: #fff }
.grid { stroke: #ddd } .limit { stroke: #111; stroke-dasharray: 5 3 }
.range { fill: #b9cfe3 } .mean { fill: none; stroke: #17406b; stroke-width: 1.2; stroke-linejoin: round }
@media print { body { margin: 0; padding: 0; max-width: none } section + section, .wide ~ section { break-before: page; margin: 0 } }
</style>`;

export const PATTERNS = html`<svg width="0" height="0" aria-hidden="true"><pattern id="missing" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="5" height="5" fill="#fff"/><rect width="1.2" height="5" fill="#aaa"/></pattern></svg>`;

/** One entry of a key. */
export function swatch(shade: string, label: Markup | string): Markup {
  return html`<span><svg width="13" height="13" aria-hidden="true"><rect class="${shade}" width="13" height="13"/></svg>${label}</span>`;
}

export interface Row {
  measure: string;
  figure: string;
  /** What the figure is compared with, if anything. */
  rival?: string;
  goal: string;
  isMet: boolean;
}

const format = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const HEADING = '| Measure | Casement | Node-RED | Goal |\n| --- | --- | --- | --- |';

export function markdownOf({ measure, figure, rival = '', goal, isMet }: Row): string {
  return `| ${measure} | ${figure} | ${rival} | ${goal}${isMet ? '' : ': **missed**'} |`;
}

export function amount(value: number, unit: string): string {
  return `${format.format(value)} ${unit}`;
}

export function plainRow(measure: string, figure: string): Row {
  return { measure, figure, goal: 'none', isMet: true };
}

export function limitRow(measure: string, value: number, unit: string, limit: number): Row {
  return { measure, figure: amount(value, unit), goal: `under ${amount(limit, unit)}`, isMet: value < limit };
}

export function ratioRow(measure: string, figures: number[], unit: string, mostRatio: number): Row {
  const [ours = Number.NaN, theirs = Number.NaN] = figures;
  return {
    measure,
    figure: `${amount(ours, unit)}, ${(ours / theirs).toFixed(2)} ×`,
    rival: amount(theirs, unit),
    goal: `at most ${mostRatio} ×`,
    isMet: ours / theirs <= mostRatio,
  };
}

/** By nearest rank. */
export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;
}

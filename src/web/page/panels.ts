import type { ChartAnswer, LimitsAnswer } from '../answers.ts';
import { t } from './translate.ts';

interface PlotLine {
  label: string;
  values: (number | null)[];
  /** This is a custom property of the style sheet. */
  colour: string;
  /** Lines that share a panel differ in this, as well as in colour. */
  style: 'solid' | 'dotted' | 'filled';
}

type Limit = Exclude<keyof LimitsAnswer, 'from'>;

export interface Panel {
  title: string;
  unit: string;
  decimals: number;
  height: number;
  lines: PlotLine[];
  limits: Limit[];
  /** The scale shows at least this range. */
  range: [number, number];
  marksMoves?: boolean;
}

/** The scale makes room for these where a limit is not known. */
const DEFAULT_LIMITS = { co2Ppm: 1000, heatToC: 20, coolAboveC: 26 };

export function panelsOf(chart: ChartAnswer): Panel[] {
  const valuesOf = (limit: Limit): number[] =>
    chart.limits.map((step) => step[limit] ?? DEFAULT_LIMITS[limit]);
  const peak: PlotLine = { label: t('peak'), values: chart.co2Max, colour: '--accent', style: 'dotted' };
  const panels: Panel[] = [
    {
      title: 'CO₂',
      unit: 'ppm',
      decimals: 0,
      height: 200,
      lines: [
        { label: t('mean'), values: chart.co2, colour: '--accent', style: 'solid' },
        ...(chart.moves ? [] : [peak]),
      ],
      limits: ['co2Ppm'],
      range: [400, Math.max(...valuesOf('co2Ppm')) + 100],
    },
    {
      title: t('temperature'),
      unit: '°C',
      decimals: 1,
      height: 160,
      lines: [{ label: t('mean'), values: chart.temperature, colour: '--warm', style: 'solid' }],
      limits: ['heatToC', 'coolAboveC'],
      range: [Math.min(...valuesOf('heatToC')) - 2, Math.max(...valuesOf('coolAboveC')) + 2],
    },
    { ...output(t('window'), chart.window, '--accent'), marksMoves: true },
    output(t('heating'), chart.heating, '--warm'),
    output(t('fan'), chart.fan, '--accent'),
    output(t('shadePanel'), chart.shade, '--warm'),
  ];
  // A room may have no motor or no heating. CO2 stays, to show that nothing was recorded.
  return panels.filter(({ lines }, index) => index === 0 || lines[0]?.values.some((value) => value !== null));
}

export function isEmpty({ co2, temperature, window, heating, fan, shade }: ChartAnswer): boolean {
  return [co2, temperature, window, heating, fan, shade].flat().every((value) => value === null);
}

function output(title: string, levels: (number | null)[], colour: string): Panel {
  const values = levels.map((level) => level && 100 * level);
  const lines: PlotLine[] = [{ label: t('mean'), values, colour, style: 'filled' }];
  return { title, unit: '%', decimals: 0, height: 110, lines, limits: [], range: [0, 115] };
}

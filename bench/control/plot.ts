import { DAY_MINUTES } from './occupancy.ts';
import type { Watcher } from './plant.ts';
import type { Brief } from './scenario.ts';

const PANEL = { width: 290, height: 110, gap: 34, left: 44, top: 44 };
const [FROM_HOUR, TO_HOUR] = [2, 18];

interface Point {
  co2Ppm: number;
  temperatureC: number;
  window: number;
  heating: number;
  isOccupied: boolean;
}

export interface Trace {
  name: string;
  points: Point[];
}

export function traceDay(name: string, day: number): Trace & { watch: Watcher } {
  const points: Point[] = [];
  const watch: Watcher = ({ minute, model, scenario }, { window, heating }) => {
    const hour = (minute - day * DAY_MINUTES) / 60;
    if (hour < FROM_HOUR || hour > TO_HOUR) return;
    const isOccupied = (scenario.people[minute] ?? 0) > 0;
    points.push({ co2Ppm: model.co2Ppm, temperatureC: model.temperatureC, window, heating, isOccupied });
  };
  return { name, points, watch };
}

/** One column for each controller. Grey is when people are present, and a dashed line is a limit. */
export function plotDay(traces: Trace[], { comfort }: Brief): string {
  const rows = [
    { title: 'CO2, ppm', key: 'co2Ppm', range: [400, 1400], limit: comfort.co2Ppm, colour: '#1b6ca8' },
    {
      title: 'Temperature, °C; heating in orange',
      key: 'temperatureC',
      range: [14, 24],
      limit: comfort.heatToC,
      colour: '#b3362b',
    },
    { title: 'Window', key: 'window', range: [0, 1], limit: undefined, colour: '#2d7d46' },
  ] as const;
  const { width, height, gap, left, top } = PANEL;

  const panels = traces.flatMap(({ name, points }, column) =>
    rows.map(({ title, key, range: [lowest, highest], limit, colour }, row) => {
      const x = (index: number): string => ((width * index) / points.length).toFixed(1);
      const y = (value: number): string =>
        (height * Math.max(0, (highest - value) / (highest - lowest))).toFixed(1);
      const spans = (isOn: (point: Point) => boolean, from: number, fill: string): string =>
        [
          ...points
            .map((point) => Number(isOn(point)))
            .join('')
            .matchAll(/1+/g),
        ]
          .map(
            ({ index, 0: run }) =>
              `<rect x="${x(index)}" y="${from}" width="${x(run.length)}" height="${height - from}" fill="${fill}"/>`,
          )
          .join('');
      const label = (value: number): string =>
        `<text x="-4" y="${y(value)}" dy="4" text-anchor="end">${value}</text>`;
      const hours = [4, 8, 12, 16].map(
        (hour) =>
          `<text x="${x((hour - FROM_HOUR) * 60)}" y="${height + 14}" text-anchor="middle">${hour}:00</text>`,
      );
      return [
        `<g transform="translate(${left + column * (width + left)} ${top + row * (height + gap)})">`,
        row === 0 ? `<text y="-24" font-size="14" font-weight="bold">${name}</text>` : '',
        `<text y="-6">${title}</text>`,
        spans((point) => point.isOccupied, 0, '#e8e8e8'),
        key === 'temperatureC' ? spans((point) => point.heating > 0, height - 8, '#f0a030') : '',
        limit === undefined
          ? ''
          : `<path d="M0 ${y(limit)}h${width}" stroke="#555" stroke-dasharray="4 3"/>${label(limit)}`,
        `<polyline fill="none" stroke="${colour}" stroke-width="1.5" points="${points.map((point, index) => `${x(index)},${y(point[key])}`).join(' ')}"/>`,
        `<rect width="${width}" height="${height}" fill="none" stroke="#999"/>${label(lowest)}${label(highest)}`,
        row === rows.length - 1 ? hours.join('') : '',
        '</g>',
      ].join('');
    }),
  );
  const size = `width="${traces.length * (width + left) + 10}" height="${top + rows.length * (height + gap) - 10}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="11">\n<title>One classroom day under each controller</title>\n<rect ${size} fill="#fff"/>\n${panels.join('\n')}\n</svg>\n`;
}

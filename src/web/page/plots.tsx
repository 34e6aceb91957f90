import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import UPlot from 'uplot';
import type { Comfort } from '../../control/options.ts';
import type { ChartAnswer } from '../answers.ts';
import { type Panel, panelsOf } from './panels.ts';
import { optionsOf } from './plot-options.ts';

interface PlotsProps {
  chart: ChartAnswer;
  limits: Comfort;
  timezone: string;
  onPick(wallMs: number): void;
}

export function Plots(props: PlotsProps): VNode {
  return (
    <>
      {panelsOf(props.chart, props.limits).map((panel) => (
        <Plot key={panel.title} {...props} panel={panel} />
      ))}
    </>
  );
}

/** Describes the plot for those who cannot see it. */
function describe({ title, lines, unit }: Panel): string {
  const values = lines.flatMap((line) => line.values).filter((value) => value !== null);
  if (values.length === 0) return `${title}: nothing was recorded`;
  return `${title}: from ${Math.round(Math.min(...values))} to ${Math.round(Math.max(...values))} ${unit}`;
}

function Plot(props: PlotsProps & { panel: Panel }): VNode {
  const { chart, panel, timezone } = props;
  const holder = useRef<HTMLDivElement>(null);
  const onPick = useRef(props.onPick);
  onPick.current = props.onPick;

  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const times = chart.co2.map(
      (_, index) => Date.parse(chart.from) + (index + 0.5) * chart.stepSeconds * 1000,
    );
    let plot: UPlot | undefined;
    const draw = (): void => {
      plot?.destroy();
      const data: UPlot.AlignedData = [times, ...panel.lines.map(({ values }) => values)];
      const drawn = new UPlot(optionsOf(panel, chart, timezone, element), data, element);
      drawn.over.addEventListener('click', ({ offsetX }) =>
        onPick.current(Math.round(drawn.posToVal(offsetX, 'x'))),
      );
      plot = drawn;
    };
    draw();
    const resizing = new ResizeObserver(() =>
      plot?.setSize({ width: element.clientWidth, height: plot.height }),
    );
    resizing.observe(element);
    // A canvas does not follow the style sheet.
    const darkness = matchMedia('(prefers-color-scheme: dark)');
    darkness.addEventListener('change', draw);
    return () => {
      resizing.disconnect();
      darkness.removeEventListener('change', draw);
      plot?.destroy();
    };
  }, [chart, timezone]);

  return (
    <figure>
      <figcaption>
        {panel.title} <span class="muted">{panel.unit}</span>
      </figcaption>
      <div ref={holder} class="plot" role="img" aria-label={describe(panel)} />
    </figure>
  );
}

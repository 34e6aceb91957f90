import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import UPlot from 'uplot';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import { firstMomentAt } from '../spans.ts';
import { type Panel, panelsOf } from './panels.ts';
import { optionsOf, type ShownChart } from './plot-options.ts';
import { t } from './translate.ts';
import { timeText } from './words.ts';

interface PlotsProps {
  shown: ShownChart;
  nowWallMs: number;
  pickedWallMs: number | undefined;
  /** This is written across the first plot. */
  note: string | undefined;
  onPick(wallMs: number): void;
  /** They tell of the picked moment, and go under the plot in which it was picked. */
  children: ComponentChildren;
}

export function Plots({ shown, nowWallMs, pickedWallMs, note, onPick, children }: PlotsProps): VNode {
  const { chart, timezone } = shown;
  const panels = useMemo(() => panelsOf(chart), [chart]);
  const [pressed, setPressed] = useState<{ title: string; element: Element; topPx: number }>();
  const calloutAt = Math.max(
    0,
    panels.findIndex(({ title }) => title === pressed?.title),
  );
  // The callout may have left a place higher up, and the plot must stay under the finger.
  useLayoutEffect(() => {
    if (pressed) scrollBy(0, pressed.element.getBoundingClientRect().top - pressed.topPx);
  }, [pressed]);

  const [fromWallMs, toWallMs] = [Date.parse(chart.from), Date.parse(chart.to)];
  const stepMs = Math.max(MINUTE_MS, chart.stepSeconds * SECOND_MS);
  const stepAt = (wallMs: number): number => Math.floor((wallMs - fromWallMs) / stepMs);
  const lastStep = stepAt(Math.min(nowWallMs, toWallMs - 1));
  const pickStep = (step: number): void => {
    const startMs = fromWallMs + Math.max(0, Math.min(step, lastStep)) * stepMs;
    onPick(stepMs < DAY_MS ? startMs : noonOf(startMs + DAY_MS / 2, new Zone(timezone)));
  };
  const share = pickedWallMs === undefined ? 0 : (pickedWallMs - fromWallMs) / (toWallMs - fromWallMs);
  return (
    <>
      {panels.map((panel, index) => (
        <figure key={panel.title} style={{ '--picked-share': share }}>
          <div class="plot-frame">
            <Plot
              shown={shown}
              panel={panel}
              onPress={(wallMs, element) => {
                setPressed({ title: panel.title, element, topPx: element.getBoundingClientRect().top });
                pickStep(stepAt(wallMs));
              }}
            />
            {pickedWallMs !== undefined && <div class="picked-line" />}
            {index === 0 && note && <p role="status">{note}</p>}
            {index === 0 && (
              // It is unseen, and gives the plots a slider's keys and its voice in a screen reader.
              <input
                type="range"
                aria-label={t('pickedMoment')}
                aria-valuetext={
                  pickedWallMs === undefined ? t('noMoment') : timeText(pickedWallMs, timezone, 'moment')
                }
                max={lastStep}
                value={pickedWallMs === undefined ? lastStep : stepAt(pickedWallMs)}
                onInput={({ currentTarget }) => {
                  setPressed(undefined);
                  pickStep(currentTarget.valueAsNumber);
                }}
              />
            )}
          </div>
          {index === calloutAt && children}
        </figure>
      ))}
    </>
  );
}

/** A point that stands for a whole day is picked at noon, when there is most to tell. */
function noonOf(wallMs: number, zone: Zone): number {
  return firstMomentAt((Math.floor(zone.localMs(wallMs) / DAY_MS) + 0.5) * DAY_MS, zone);
}

/** Describes the plot for those who cannot see it. */
function describe({ title, lines, unit }: Panel): string {
  const values = lines.flatMap((line) => line.values).filter((value) => value !== null);
  if (values.length === 0) return t('plotEmpty', { title });
  return t('plotRange', {
    title,
    lowest: Math.round(Math.min(...values)),
    highest: Math.round(Math.max(...values)),
    unit,
  });
}

interface PlotProps {
  shown: ShownChart;
  panel: Panel;
  onPress(wallMs: number, element: Element): void;
}

function Plot(props: PlotProps): VNode {
  const { shown, panel } = props;
  const holder = useRef<HTMLDivElement>(null);
  const onPress = useRef(props.onPress);
  onPress.current = props.onPress;

  useLayoutEffect(() => {
    const { chart } = shown;
    const element = holder.current as HTMLDivElement;
    const times = chart.co2.map(
      (_, index) => Date.parse(chart.from) + (index + 0.5) * chart.stepSeconds * SECOND_MS,
    );
    let plot: UPlot | undefined;
    const draw = (): void => {
      plot?.destroy();
      const data: UPlot.AlignedData = [times, ...panel.lines.map(({ values }) => values)];
      const drawn = new UPlot(optionsOf(panel, shown, element), data, element);
      drawn.over.addEventListener('click', ({ offsetX }) =>
        onPress.current(drawn.posToVal(offsetX, 'x'), element),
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
  }, [shown]);

  return (
    <>
      <div class="plot-title">
        {panel.title} <span class="muted">{panel.unit}</span>
      </div>
      <div
        ref={holder}
        class="plot"
        style={{ height: `${panel.height}px` }}
        role="img"
        aria-label={describe(panel)}
      />
    </>
  );
}

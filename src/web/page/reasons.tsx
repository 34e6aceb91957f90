import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { HOUR_MS, isoTime, SECOND_MS } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import type { Zone } from '../../time/zone.ts';
import type { ChartAnswer, RoomAnswer, WhyAnswer } from '../answers.ts';
import { SETTLE_MS } from './address.ts';
import { pathOf } from './client.ts';
import { panelsOf } from './panels.ts';
import { offsetText } from './period-text.ts';
import type { ShownChart } from './plot-options.ts';
import { usePoll } from './poll.ts';
import { t } from './translate.ts';
import { amount, openingText, timeText, unbroken } from './words.ts';

interface WhyProps {
  room: RoomAnswer;
  shown: ShownChart;
  zone: Zone;
  wallMs: number;
  onClose(): void;
}

/** Tells what was measured at the picked moment, and why the room did what it did. */
export function Why({ room, shown: { chart, timezone }, zone, wallMs, onClose }: WhyProps): VNode {
  const callout = useRef<HTMLDivElement>(null);
  // A held key passes over many moments, and only the last is asked about.
  const [askedWallMs, setAsked] = useState(wallMs);
  useEffect(() => clock.after(SETTLE_MS, () => setAsked(wallMs)).cancel, [wallMs]);
  const path = pathOf('why', { room: room.name, at: isoTime(askedWallMs) });
  const { answer, failure, isCurrent } = usePoll<WhyAnswer>(path, HOUR_MS);
  const isReady = isCurrent && askedWallMs === wallMs;
  useEffect(() => callout.current?.scrollIntoView({ block: 'nearest' }), [wallMs, isReady]);

  const offset = offsetText(wallMs, zone, timezone);
  const { decision, lastMove } = (isReady && answer) || {};
  const reason = isReady ? (decision?.reason ?? t('momentEmpty')) : failure?.message;
  return (
    <div class="callout" ref={callout}>
      <p>
        <strong>
          {timeText(wallMs, timezone, 'moment')} {offset}
        </strong>
      </p>
      <p class="muted">{valuesText(chart, wallMs)}</p>
      <p role="status">{unbroken(reason ?? t('loading'))}</p>
      {lastMove && (
        <p class="muted">
          {t('lastMove', { time: timeText(lastMove.time, timezone, 'moment'), reason: lastMove.reason })}
        </p>
      )}
      <button type="button" aria-label={t('close')} onClick={onClose}>
        ✕
      </button>
    </div>
  );
}

function valuesText(chart: ChartAnswer, wallMs: number): string {
  const stepMs = chart.stepSeconds * SECOND_MS;
  const step = Math.floor((wallMs - Date.parse(chart.from)) / stepMs);
  const values = panelsOf(chart).flatMap(({ title, lines, unit, decimals }) => {
    const value = lines[0]?.values[step];
    return typeof value === 'number' ? `${title}\u00a0${amount(value, unit, decimals)}` : [];
  });
  if (values.length === 0 || stepMs < HOUR_MS) return values.join(' · ');
  return t(stepMs > HOUR_MS ? 'dayMeans' : 'hourMeans', { values: values.join(' · ') });
}

export function Moves({ chart, timezone }: { chart: ChartAnswer; timezone: string }): VNode {
  const { moves, windowMoves } = chart;
  const count = windowMoves.reduce((sum, each) => sum + each, 0);
  if (!moves?.length) return <p>{t('moves', { count })}</p>;
  return (
    <details>
      <summary>{t('movesAndWhy', { count })}</summary>
      <ol class="moves">
        {[...moves].reverse().map(({ time, from, to, reason }) => (
          <li key={`${time} ${to}`}>
            <time dateTime={time}>{timeText(time, timezone, 'moment')}</time>
            <strong>
              {openingText(from)} → {openingText(to).toLowerCase()}
            </strong>
            <span>{reason}</span>
          </li>
        ))}
      </ol>
    </details>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { DAY_MS, isoTime, SECOND_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { ChartAnswer } from '../answers.ts';
import { SLOWEST_CHART_POLL_MS, SPANS, type Span } from '../spans.ts';
import { pathOf } from './client.ts';
import { Plots } from './plots.tsx';
import { usePoll } from './poll.ts';
import { Moves, Why } from './reasons.tsx';
import type { RoomProps } from './room-parts.tsx';

/** With no end, it follows the present. */
interface Period {
  span: Span;
  toWallMs?: number;
}

export function History({ room, site }: RoomProps): VNode {
  const [{ span, toWallMs }, setPeriod] = useState<Period>({ span: 'day' });
  const [pickedWallMs, setPicked] = useState<number>();
  const { lengthMs } = SPANS[span];
  const to = toWallMs === undefined ? undefined : isoTime(toWallMs);
  const everyMs = to || lengthMs > DAY_MS ? SLOWEST_CHART_POLL_MS : 20 * SECOND_MS;
  const path = pathOf('chart', { room: room.name, span, to });
  const { answer: chart, failure, isCurrent } = usePoll<ChartAnswer>(path, everyMs);

  const { timezone } = site;
  const zone = new Zone(timezone);
  const nowWallMs = Date.parse(site.time);
  const endWallMs = toWallMs ?? nowWallMs;
  const show = (span: Span, wallMs = nowWallMs): void => {
    setPicked(undefined);
    setPeriod({ span, toWallMs: wallMs < nowWallMs ? wallMs : undefined });
  };
  const showDay = (localMs: number): void =>
    show('day', zone.wallMs((Math.floor(localMs / DAY_MS) + 1) * DAY_MS));
  const pick = (wallMs: number): void =>
    lengthMs > DAY_MS ? showDay(zone.localMs(wallMs)) : setPicked(wallMs);
  const dateOf = (wallMs: number): string => isoTime(zone.localMs(wallMs)).slice(0, 10);

  return (
    <section class="card" aria-busy={!isCurrent}>
      <div class="title">
        <h2>History</h2>
        <div class="tools">
          <div class="joined">
            {(Object.keys(SPANS) as Span[]).map((each) => (
              <button
                type="button"
                key={each}
                aria-pressed={each === span}
                onClick={() => show(each, toWallMs)}
              >
                {each.replace(/./, (initial) => initial.toUpperCase())}
              </button>
            ))}
          </div>
          <div class="joined">
            <button type="button" aria-label="Earlier" onClick={() => show(span, endWallMs - lengthMs)}>
              ‹
            </button>
            <input
              type="date"
              aria-label="Go to a day"
              // It is rendered at every poll, which must not undo what is being typed.
              defaultValue={dateOf(endWallMs - 1)}
              max={dateOf(nowWallMs)}
              ref={(input) => {
                if (input && input !== document.activeElement) input.value = dateOf(endWallMs - 1);
              }}
              onChange={({ currentTarget: { value } }) => value >= '2000' && showDay(Date.parse(value))}
            />
            <button type="button" aria-label="Later" onClick={() => show(span, endWallMs + lengthMs)}>
              ›
            </button>
          </div>
        </div>
      </div>
      {failure && <p class="fault">History cannot be shown. {failure.message}</p>}
      {!chart && !failure && <p class="muted">Loading…</p>}
      {chart && (
        <>
          <Plots chart={chart} limits={room.limits} timezone={timezone} onPick={pick} />
          <p class="muted">
            {chart.inUse && 'Shading is the timetable. '}Dashed lines are today's limits, and ▾ marks a window
            move. Pick a point for {lengthMs > DAY_MS ? 'that day and its moves' : 'the reason at that time'}.
          </p>
          {pickedWallMs !== undefined && (
            <Why key={pickedWallMs} room={room} site={site} wallMs={pickedWallMs} />
          )}
          <Moves chart={chart} timezone={timezone} />
        </>
      )}
    </section>
  );
}

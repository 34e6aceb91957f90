import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { DAY_MS, HOUR_MS, isoTime, SECOND_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { ChartAnswer, WhyAnswer } from '../answers.ts';
import { SLOWEST_CHART_POLL_MS, SPANS, type Span } from '../spans.ts';
import { pathOf, usePoll } from './client.ts';
import { Plots } from './plots.tsx';
import type { RoomProps } from './room-parts.tsx';
import { openingText, timeText } from './words.ts';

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

function Why({ room, site: { timezone }, wallMs }: RoomProps & { wallMs: number }): VNode {
  const { answer, failure } = usePoll<WhyAnswer>(
    pathOf('why', { room: room.name, at: isoTime(wallMs) }),
    HOUR_MS,
  );
  const { decision, lastMove } = answer ?? {};
  return (
    <div class="why" role="status">
      <p>
        <strong>{timeText(wallMs, timezone, 'moment')}.</strong>{' '}
        {failure?.message ?? decision?.reason ?? (answer && 'Nothing was recorded.')}
      </p>
      {lastMove && (
        <p class="muted">
          The window had last moved {timeText(lastMove.time, timezone, 'moment')}. {lastMove.reason}
        </p>
      )}
    </div>
  );
}

function Moves({ chart: { moves, windowMoves }, timezone }: { chart: ChartAnswer; timezone: string }): VNode {
  const count = windowMoves.reduce((sum, each) => sum + each, 0);
  const heading = `${count} window ${count === 1 ? 'move' : 'moves'}`;
  if (!moves?.length) return <h3>{heading}</h3>;
  return (
    <details>
      <summary>{heading}, and why</summary>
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

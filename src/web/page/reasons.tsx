import type { VNode } from 'preact';
import { HOUR_MS, isoTime } from '../../time/clock.ts';
import type { ChartAnswer, WhyAnswer } from '../answers.ts';
import { pathOf } from './client.ts';
import { usePoll } from './poll.ts';
import type { RoomProps } from './room-parts.tsx';
import { openingText, timeText } from './words.ts';

export function Why({ room, site: { timezone }, wallMs }: RoomProps & { wallMs: number }): VNode {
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

export function Moves({ chart, timezone }: { chart: ChartAnswer; timezone: string }): VNode {
  const { moves, windowMoves } = chart;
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

import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { DAY_MS, isoTime, SECOND_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { ChartAnswer } from '../answers.ts';
import { firstMomentAt, periodAt, SLOWEST_CHART_POLL_MS, SPANS, type Span } from '../spans.ts';
import { addressTime, type QueryChange, timeIn, useAddress } from './address.ts';
import { pathOf } from './client.ts';
import { isEmpty } from './panels.ts';
import { PeriodHeading, SpanButtons, TimeField } from './period-picker.tsx';
import { fieldsOf, offsetText, periodText } from './period-text.ts';
import { Plots } from './plots.tsx';
import { usePoll } from './poll.ts';
import { Moves, Why } from './reasons.tsx';
import type { RoomProps } from './room-parts.tsx';

const LIVE_CHART_POLL_MS = 20 * SECOND_MS;
const ALL_SPANS = Object.keys(SPANS) as Span[];

/**
 * The address holds the `span`, and either the picked moment, `at`, or some moment `in` the period. With neither, the
 * view follows the present.
 */
export function History({ room, site }: RoomProps): VNode {
  const { timezone } = site;
  const zone = useMemo(() => new Zone(timezone), [timezone]);
  const address = useAddress();
  const span = ALL_SPANS.find((each) => each === address.query.get('span')) ?? 'day';
  const nowWallMs = Date.parse(site.time);
  const pickedWallMs = timeIn(address.query, 'at');
  const heldWallMs = pickedWallMs ?? timeIn(address.query, 'in');
  const period = periodAt(span, heldWallMs ?? nowWallMs, zone);
  const isLive = period.fromWallMs <= nowWallMs && nowWallMs < period.toWallMs;

  const isLong = SPANS[span].lengthMs > DAY_MS;
  const everyMs = isLive && !isLong ? LIVE_CHART_POLL_MS : SLOWEST_CHART_POLL_MS;
  const path = pathOf('chart', { room: room.name, span, at: isoTime(period.fromWallMs) });
  const { answer, failure, isCurrent, refresh } = usePoll<ChartAnswer>(path, everyMs);
  // The last chart stays, dimmed, while the next one loads. It must not pass for one that has failed.
  const shown = useMemo(() => answer && { chart: answer, span, timezone }, [answer, timezone]);
  const isShown = shown !== undefined && (isCurrent || !failure);

  const unpicked = (wallMs: number): QueryChange => {
    const { toWallMs } = periodAt(span, wallMs, zone);
    return { at: undefined, in: toWallMs > nowWallMs ? undefined : addressTime(wallMs) };
  };
  const picked = (wallMs: number): QueryChange => ({
    at: addressTime(Math.min(wallMs, nowWallMs - (nowWallMs % SECOND_MS))),
    in: undefined,
  });
  const fields = fieldsOf(heldWallMs ?? nowWallMs, zone);
  const typed = (date: string, time: string): number => firstMomentAt(Date.parse(`${date}T${time}Z`), zone);
  const goToDate = (date: string): void =>
    address.push(
      pickedWallMs === undefined ? unpicked(typed(date, '12:00')) : picked(typed(date, fields.time)),
    );
  const offset = !isLong && offsetText(period.fromWallMs, zone, timezone);

  return (
    <section class="card history" aria-busy={!isCurrent && !failure}>
      <div class="title">
        <h2>History</h2>
        {heldWallMs !== undefined && (
          <button type="button" onClick={() => address.push(unpicked(nowWallMs))}>
            Back to now
          </button>
        )}
      </div>
      <div class="tools">
        <SpanButtons spans={ALL_SPANS} chosen={span} onChoose={(span) => address.push({ span })} />
        <div class="fields">
          <TimeField
            label="Date"
            type="date"
            value={fields.date}
            max={fieldsOf(nowWallMs, zone).date}
            onEnter={goToDate}
          />
          <TimeField
            label="Time"
            type="time"
            value={pickedWallMs === undefined ? '' : fields.time}
            onEnter={(time) => address.replace(picked(typed(fields.date, time)))}
          />
        </div>
      </div>
      <PeriodHeading
        period={period}
        nowWallMs={nowWallMs}
        onStep={(wallMs) => address.push(unpicked(periodAt(span, wallMs, zone).fromWallMs))}
      >
        {periodText(span, period, timezone)}
        {isLive && !failure && <small class="muted">Live</small>}
        {offset && <small class="muted">{span === 'hour' ? offset : 'The clocks change on this day.'}</small>}
      </PeriodHeading>
      {failure && (
        <div class="title" role="status">
          <p class="fault">
            {isCurrent ? 'This chart could not be brought up to date.' : 'This period could not be loaded.'}{' '}
            {failure.message}
          </p>
          <button type="button" onClick={refresh}>
            Try again
          </button>
        </div>
      )}
      {!shown && !failure && <p class="muted">Loading…</p>}
      {isShown && (
        <>
          <Plots
            shown={shown}
            nowWallMs={nowWallMs}
            pickedWallMs={isCurrent ? pickedWallMs : undefined}
            note={isCurrent && isEmpty(shown.chart) ? 'Nothing was recorded in this period.' : undefined}
            onPick={(wallMs) => isCurrent && address.replace(picked(wallMs))}
          >
            {pickedWallMs !== undefined && (
              <Why
                room={room}
                shown={shown}
                zone={zone}
                wallMs={pickedWallMs}
                onClose={() => address.replace(unpicked(pickedWallMs))}
              />
            )}
          </Plots>
          <p class="muted">
            Pick a point, use the arrow keys or type a time, for the reason at that moment.{' '}
            {shown.chart.inUse && 'Shading is the timetable. '}
            {!shown.chart.moves && 'The dotted line is the peak. '}
            Dashed lines are the limits that held then, and ▾ marks a window move.
          </p>
          {!isEmpty(shown.chart) && <Moves chart={shown.chart} timezone={timezone} />}
        </>
      )}
    </section>
  );
}

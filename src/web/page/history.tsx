import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { DAY_MS, isoTime, SECOND_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { ChartAnswer } from '../answers.ts';
import { firstMomentAt, MAX_CHART_POLL_MS, periodAt, SPANS, type Span } from '../spans.ts';
import { addressTime, type QueryChange, timeIn, useAddress } from './address.ts';
import { pathOf } from './client.ts';
import { isEmpty } from './panels.ts';
import { PeriodHeading, SpanButtons, TimeField } from './period-picker.tsx';
import { dateAndTimeOf, offsetText, periodText } from './period-text.ts';
import { Plots } from './plots.tsx';
import { usePoll } from './poll.ts';
import { Moves, Why } from './reasons.tsx';
import type { RoomProps } from './room-parts.tsx';
import { t } from './translate.ts';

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
  const everyMs = isLive && !isLong ? LIVE_CHART_POLL_MS : MAX_CHART_POLL_MS;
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
  const fields = dateAndTimeOf(heldWallMs ?? nowWallMs, zone);
  const typed = (date: string, time: string): number => firstMomentAt(Date.parse(`${date}T${time}Z`), zone);
  const goToDate = (date: string): void =>
    address.push(
      pickedWallMs === undefined ? unpicked(typed(date, '12:00')) : picked(typed(date, fields.time)),
    );
  const offset = !isLong && offsetText(period.fromWallMs, zone, timezone);

  return (
    <section class="card history" aria-busy={!isCurrent && !failure}>
      <div class="title">
        <h2>{t('history')}</h2>
        {heldWallMs !== undefined && (
          <button type="button" onClick={() => address.push(unpicked(nowWallMs))}>
            {t('backToNow')}
          </button>
        )}
      </div>
      <div class="tools">
        <SpanButtons spans={ALL_SPANS} chosen={span} onChoose={(span) => address.push({ span })} />
        <div class="fields">
          <TimeField
            label={t('date')}
            type="date"
            value={fields.date}
            max={dateAndTimeOf(nowWallMs, zone).date}
            onEnter={goToDate}
          />
          <TimeField
            label={t('time')}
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
        {isLive && !failure && <small class="muted">{t('live')}</small>}
        {offset && <small class="muted">{span === 'hour' ? offset : t('clocksChange')}</small>}
      </PeriodHeading>
      {failure && (
        <div class="title" role="status">
          <p class="fault">
            {isCurrent ? t('chartStale') : t('periodFailed')} {failure.message}
          </p>
          <button type="button" onClick={refresh}>
            {t('tryAgain')}
          </button>
        </div>
      )}
      {!shown && !failure && <p class="muted">{t('loading')}</p>}
      {isShown && (
        <>
          <Plots
            shown={shown}
            nowWallMs={nowWallMs}
            pickedWallMs={isCurrent ? pickedWallMs : undefined}
            note={isCurrent && isEmpty(shown.chart) ? t('periodEmpty') : undefined}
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
            {t('pickHint')} {shown.chart.inUse && `${t('shadingHint')} `}
            {!shown.chart.moves && `${t('peakHint')} `}
            {t('limitsHint')}
          </p>
          {!isEmpty(shown.chart) && <Moves chart={shown.chart} timezone={timezone} />}
        </>
      )}
    </section>
  );
}

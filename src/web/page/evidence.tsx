import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { DAY_MS, isoTime } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { RoomsAnswer } from '../answers.ts';
import { daysBetween, midnightOf, type Period, periodAt, type Span } from '../spans.ts';
import { addressTime, type QueryChange, useAddress } from './address.ts';
import { Backup, ReportFiles } from './downloads.tsx';
import { PeriodHeading, SpanButtons, TimeField } from './period-picker.tsx';
import { dateAndTimeOf, periodText } from './period-text.ts';
import { RankedRooms } from './ranked-rooms.tsx';
import { linkTo } from './route.ts';
import { t } from './translate.ts';

const SPANS: Span[] = ['day', 'week', 'month', 'year'];

/** The address holds the first and last dates, `from` and `to`. Without them, the view shows this week. */
export function Evidence({ site }: { site: RoomsAnswer }): VNode {
  const { timezone } = site;
  const zone = useMemo(() => new Zone(timezone), [timezone]);
  const address = useAddress();
  const nowWallMs = Date.parse(site.time);
  const period = periodIn(address.query, zone) ?? periodAt('week', nowWallMs, zone);
  const datesOf = ({ fromWallMs, toWallMs }: Period): { from: string; to: string } => ({
    from: dateAndTimeOf(fromWallMs, zone).date,
    to: dateAndTimeOf(toWallMs - 1, zone).date,
  });
  const { from, to } = datesOf(period);
  const span = SPANS.find((each) => {
    const { fromWallMs, toWallMs } = periodAt(each, period.fromWallMs, zone);
    return fromWallMs === period.fromWallMs && toWallMs === period.toWallMs;
  });
  const lastWallMs = Math.min(nowWallMs, period.toWallMs - 1);

  /** A period of any other length steps by that many days. */
  function steppedTo(wallMs: number): QueryChange {
    if (span) return datesOf(periodAt(span, wallMs, zone));
    const shiftMs = Math.sign(wallMs - period.fromWallMs) * (Date.parse(to) - Date.parse(from) + DAY_MS);
    const shifted = (date: string): string => isoTime(Date.parse(date) + shiftMs).slice(0, 10);
    return { from: shifted(from), to: shifted(to) };
  }

  return (
    <>
      <h1>{t('evidence')}</h1>
      <section class="card">
        <div class="tools by-period">
          <SpanButtons
            spans={SPANS}
            chosen={span}
            onChoose={(span) => address.push(datesOf(periodAt(span, lastWallMs, zone)))}
          />
          <div class="fields">
            <TimeField
              label={t('from')}
              type="date"
              value={from}
              onEnter={(from) => address.replace({ from, to: [from, to].sort()[1] })}
            />
            <TimeField
              label={t('to')}
              type="date"
              value={to}
              onEnter={(to) => address.replace({ from: [from, to].sort()[0], to })}
            />
          </div>
        </div>
        <h2>{t('roomsRanked')}</h2>
        <PeriodHeading
          period={period}
          nowWallMs={nowWallMs}
          onStep={(wallMs) => address.push(steppedTo(wallMs))}
        >
          {periodText(span ?? 'week', period, timezone)}
        </PeriodHeading>
        <RankedRooms
          {...{ site, from, to, address }}
          linkOf={(room) => `${linkTo('room', room)}&span=${span ?? 'month'}&in=${addressTime(lastWallMs)}`}
        />
      </section>
      <div class="pair">
        <ReportFiles {...{ site, from, to }} />
        <Backup />
      </div>
    </>
  );
}

function periodIn(query: URLSearchParams, zone: Zone): Period | undefined {
  const [firstMs, lastMs] = [midnightOf(query.get('from')), midnightOf(query.get('to'))];
  return firstMs && lastMs && firstMs <= lastMs ? daysBetween(firstMs, lastMs, zone) : undefined;
}

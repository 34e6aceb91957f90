import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RankedRoom, Ranking } from '../../reports/ranking.ts';
import type { RoomsAnswer } from '../answers.ts';
import { MAX_CHART_POLL_MS } from '../spans.ts';
import type { Address } from './address.ts';
import { pathOf } from './client.ts';
import { usePoll } from './poll.ts';
import { t } from './translate.ts';
import { amount } from './words.ts';

const SHOWN_AT_FIRST = 8;

interface Measure {
  name: string;
  meaning: string;
  hoursOf(room: RankedRoom): number;
  /** Among rooms with the same hours, the higher comes first. */
  severityOf(room: RankedRoom): number | null;
  detailOf(room: RankedRoom): string;
}

const MEASURES: Record<string, Measure> = {
  stuffy: {
    name: t('stuffy'),
    meaning: t('stuffyMeaning'),
    hoursOf: ({ hoursStuffy }) => hoursStuffy,
    severityOf: ({ co2Mean }) => co2Mean,
    detailOf: ({ co2Mean, co2Max }) =>
      t('meanAndPeak', { mean: amount(co2Mean, 'ppm'), peak: amount(co2Max, 'ppm') }),
  },
  cold: {
    name: t('cold'),
    meaning: t('coldMeaning'),
    hoursOf: ({ hoursCold }) => hoursCold,
    severityOf: ({ temperatureMin }) => temperatureMin && -temperatureMin,
    detailOf: ({ temperatureMin }) => t('lowest', { temperature: amount(temperatureMin, '°C', 1) }),
  },
  hot: {
    name: t('hot'),
    meaning: t('hotMeaning'),
    hoursOf: ({ hoursHot }) => hoursHot,
    severityOf: ({ temperatureMax }) => temperatureMax,
    detailOf: ({ temperatureMax }) => t('highest', { temperature: amount(temperatureMax, '°C', 1) }),
  },
  unmeasured: {
    name: t('noReading'),
    meaning: t('unmeasuredMeaning'),
    hoursOf: ({ hoursInUse, hoursMeasured }) => hoursInUse - hoursMeasured,
    severityOf: () => 0,
    detailOf: ({ hoursInUse }) => t('inUseFor', { hours: hoursText(hoursInUse) }),
  },
};

interface RankedRoomsProps {
  site: RoomsAnswer;
  from: string;
  to: string;
  address: Address;
  linkOf(room: string): string;
}

export function RankedRooms({ site, from, to, address, linkOf }: RankedRoomsProps): VNode {
  const { answer, failure, isCurrent } = usePoll<Ranking>(pathOf('ranking', { from, to }), MAX_CHART_POLL_MS);
  const [showsAll, setShowsAll] = useState(false);
  const by = Object.keys(MEASURES).find((key) => key === address.query.get('by')) ?? 'stuffy';
  const { meaning, hoursOf, severityOf, detailOf } = MEASURES[by] as Measure;
  const labels = new Map(site.rooms.map(({ name, label }) => [name, label]));
  const isUnknown = (room: RankedRoom): boolean => severityOf(room) === null;
  const rooms = [...(answer?.rooms ?? [])].sort(
    (a, b) =>
      Number(isUnknown(a)) - Number(isUnknown(b)) ||
      hoursOf(b) - hoursOf(a) ||
      (severityOf(b) ?? 0) - (severityOf(a) ?? 0),
  );
  const isEmpty = rooms.every(({ co2Mean, temperatureMax }) => co2Mean === null && temperatureMax === null);
  const longestHours = Math.max(1, ...rooms.map(hoursOf));

  if (failure)
    return (
      <p class="fault" role="status">
        {t('rankingFailed')} {failure.message}
      </p>
    );
  if (!answer || (isEmpty && !isCurrent)) return <p class="muted">{t('loading')}</p>;
  if (isEmpty) return <p role="status">{t('rankingEmpty')}</p>;
  return (
    <>
      <div class="joined">
        {Object.entries(MEASURES).map(([key, { name }]) => (
          <button
            type="button"
            key={key}
            aria-pressed={key === by}
            onClick={() => address.replace({ by: key })}
          >
            {name}
          </button>
        ))}
      </div>
      <p class="muted">{meaning}</p>
      <ol class="ranking" aria-busy={!isCurrent}>
        {rooms.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map((room) => (
          <li key={room.name}>
            <a href={linkOf(room.name)}>{labels.get(room.name) ?? room.name}</a>
            {isUnknown(room) ? (
              <span class="muted">{room.hoursInUse === 0 ? t('notInUse') : t('noReading')}</span>
            ) : (
              <>
                <strong>{hoursText(hoursOf(room))}</strong>
                <span class="bar" style={{ '--share': hoursOf(room) / longestHours }} />
                <span class="muted">
                  {detailOf(room)} {by === 'stuffy' && coverageText(room)}
                </span>
              </>
            )}
          </li>
        ))}
      </ol>
      {!showsAll && rooms.length > SHOWN_AT_FIRST && (
        <button type="button" onClick={() => setShowsAll(true)}>
          {t('showAllRooms', { count: rooms.length })}
        </button>
      )}
    </>
  );
}

/** A room that was seldom measured must not pass for a good one. */
function coverageText({ hoursMeasured, hoursInUse }: RankedRoom): string | false {
  return (
    hoursMeasured < 0.9 * hoursInUse &&
    t('measuredFor', { measured: hoursText(hoursMeasured), inUse: hoursText(hoursInUse) })
  );
}

function hoursText(hours: number): string {
  return amount(hours, 'h', hours > 0 && hours < 10 ? 1 : 0);
}

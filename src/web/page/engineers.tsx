import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { EnginesAnswer, NetAnswer, RoomAnswer, RoomsAnswer } from '../answers.ts';
import { pathOf } from './client.ts';
import { Diagram } from './diagram.tsx';
import type { Arrow } from './diagram-layout.ts';
import { LIVE_MS, usePoll } from './poll.ts';
import { RateMeter } from './rate-meter.ts';
import { linkTo } from './route.ts';
import { LANGUAGE, t } from './translate.ts';
import { numberText, timeText } from './words.ts';

const DECIDE = 'decide';
/** This is no oplet. It is drawn because most decisions come from it. */
const CLOCK = 'clock';
const COUNT = new Intl.NumberFormat(LANGUAGE, { notation: 'compact' });

interface OpletsProps {
  now: EnginesAnswer;
  room: RoomAnswer | undefined;
  timezone: string;
}

export function Engineers({ site, name }: { site: RoomsAnswer; name: string }): VNode {
  const { answer, failure, isCurrent } = usePoll<EnginesAnswer>(pathOf('engines', { room: name }), LIVE_MS);
  return (
    <>
      <div class="title">
        <h1>{t('engineers')}</h1>
        <label>
          {t('room')}{' '}
          <select
            value={name}
            onChange={({ currentTarget }) => location.assign(linkTo('engineers', currentTarget.value))}
          >
            {site.rooms.map((room) => (
              <option key={room.name} value={room.name}>
                {room.name}
              </option>
            ))}
          </select>
        </label>
      </div>
      {failure && <p class="fault">{failure.message}</p>}
      {answer && isCurrent && !failure && (
        <>
          <Oplets
            key={name}
            now={answer}
            room={site.rooms.find((room) => room.name === name)}
            timezone={site.timezone}
          />
          <div class="pair">
            {answer.nets.map((net) => (
              <PetriNet key={net.name} net={net} />
            ))}
          </div>
        </>
      )}
    </>
  );
}

function Oplets({ now, room, timezone }: OpletsProps): VNode {
  const meters = useRef(new Map<string, RateMeter>()).current;
  const arrows = now.edges.map(({ from, to, tuples }): Arrow => {
    const key = JSON.stringify([from, to]);
    const meter = meters.get(key) ?? new RateMeter();
    meters.set(key, meter);
    const rate = meter.perMinute(tuples, Date.parse(now.time));
    // Tuples reach `decide` at no steady rate, and none at all is the usual case.
    if (to === DECIDE) return { from, to, label: t('onChange'), isLit: Boolean(rate) };
    if (rate === undefined) return { from, to, label: t('inAll', { count: COUNT.format(tuples) }) };
    return { from, to, label: rate === 0 ? t('silent') : rateText(rate), isLit: rate > 0 };
  });
  const isDeciding = room !== undefined && !room.stale;
  const round = isDeciding ? rateText(60 / now.roundSeconds) : t('stopped');
  return (
    <section class="card">
      <h2>{t('opletGraph')}</h2>
      {isDeciding ? (
        <p>
          {t('decidesEvery', { seconds: now.roundSeconds, time: timeText(room.time, timezone, 'clock') })}
        </p>
      ) : (
        <p class="fault">{t('notDeciding')}</p>
      )}
      <p class="muted">{t('edgeHint')}</p>
      <Diagram
        title={t('opletGraph')}
        direction={matchMedia('(min-width: 60rem)').matches ? 'LR' : 'TB'}
        shapes={[...now.oplets, CLOCK].map((name) => ({ id: name, label: name }))}
        arrows={[...arrows, { from: CLOCK, to: DECIDE, label: round, isLit: isDeciding }]}
      />
    </section>
  );
}

function rateText(perMinute: number): string {
  return `${numberText(Number(perMinute.toPrecision(2)))}/min`;
}

function PetriNet({ net: { name, items, tokens, transitions } }: { net: NetAnswer }): VNode {
  const places = Object.entries(tokens).map(([label, count]) => ({
    id: `p ${label}`,
    label,
    tokens: count,
    isLit: count > 0,
  }));
  const boxes = transitions.map(({ name, fired }) => ({ id: `t ${name}`, label: name, isLit: fired }));
  const arrows = transitions.flatMap(({ name, fired, from, to }) => {
    const arc = (from: string, to: string, weight: number): Arrow => ({
      from,
      to,
      label: weight > 1 ? `×${weight}` : undefined,
      isLit: fired,
    });
    return [
      ...Object.entries(from).map(([place, weight]) => arc(`p ${place}`, `t ${name}`, weight)),
      ...Object.entries(to).map(([place, weight]) => arc(`t ${name}`, `p ${place}`, weight)),
    ];
  });
  const path = transitions.filter(({ fired }) => fired).map((transition) => transition.name);
  return (
    <section class="card">
      <h2>{t('net', { name })}</h2>
      <p class="muted">
        {path.length > 0 ? t('tokenPath', { path: path.join(', ') }) : t('tokensOf', { count: items })}
      </p>
      <Diagram title={t('net', { name })} direction="TB" shapes={[...places, ...boxes]} arrows={arrows} />
    </section>
  );
}

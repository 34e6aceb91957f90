import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { MINUTE_MS } from '../../time/clock.ts';
import type { EnginesAnswer, NetAnswer, RoomsAnswer } from '../answers.ts';
import { pathOf } from './client.ts';
import { Diagram } from './diagram.tsx';
import type { Arrow } from './diagram-layout.ts';
import { LIVE_MS, usePoll } from './poll.ts';
import { linkTo } from './route.ts';

/** This is long enough to hold a few samples of a slow sensor. */
const RATE_OVER_MS = 5 * MINUTE_MS;

export function Engineers({ site, name }: { site: RoomsAnswer; name: string }): VNode {
  const { answer, failure, isCurrent } = usePoll<EnginesAnswer>(pathOf('engines', { room: name }), LIVE_MS);
  return (
    <>
      <div class="title">
        <h1>Engineers</h1>
        <label>
          Room{' '}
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
          <Oplets key={name} now={answer} />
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

function Oplets({ now }: { now: EnginesAnswer }): VNode {
  const seen = useRef<EnginesAnswer[]>([]);
  const msSince = ({ time }: EnginesAnswer): number => Date.parse(now.time) - Date.parse(time);
  // A reload may have started the counts again.
  const isSameRun = ({ edges }: EnginesAnswer): boolean =>
    edges.length === now.edges.length &&
    edges.every(({ tuples }, index) => tuples <= (now.edges[index]?.tuples ?? 0));
  seen.current = [
    ...seen.current.filter((each) => msSince(each) > 0 && msSince(each) <= RATE_OVER_MS && isSameRun(each)),
    now,
  ];
  const [first = now] = seen.current;
  const arrows = now.edges.map(({ from, to, tuples }, index) => {
    const count = tuples - (first.edges[index]?.tuples ?? 0);
    // A sensor that has not yet had time to report is not silent.
    const isTooSoon = count === 0 && msSince(first) < MINUTE_MS;
    const label = isTooSoon ? '…' : `${Number(((count * MINUTE_MS) / msSince(first)).toPrecision(2))}/min`;
    return { from, to, label, isLit: count > 0 };
  });
  return (
    <section class="card">
      <h2>Oplet graph</h2>
      <p class="muted">
        Tuples a minute on each edge, since this view was opened and over five minutes at most.
      </p>
      <Diagram
        title="Oplet graph"
        direction={matchMedia('(min-width: 60rem)').matches ? 'LR' : 'TB'}
        shapes={now.oplets.map((name) => ({ id: name, label: name }))}
        arrows={arrows}
      />
    </section>
  );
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
      <h2>{name} net</h2>
      <p class="muted">
        {path.length > 0
          ? `The last cycle's token went by ${path.join(', ')}.`
          : `The tokens of ${items} ${items === 1 ? 'item' : 'items'}.`}
      </p>
      <Diagram title={`${name} net`} direction="TB" shapes={[...places, ...boxes]} arrows={arrows} />
    </section>
  );
}

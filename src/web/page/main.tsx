import { type ComponentChildren, render, type VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { RoomsAnswer } from '../answers.ts';
import { LIVE_MS, type Polled, pathOf, token, usePoll } from './client.ts';
import { Display } from './display.tsx';
import { Overview } from './overview.tsx';
import { RoomView } from './room.tsx';
import { Icon } from './room-parts.tsx';
import { linkTo, type Route, useRoute } from './route.ts';
import { SignIn } from './sign-in.tsx';
import { timeText } from './words.ts';

/** With the gateway lost, nothing that it last said may pass for the present. */
function outOfDate(site: RoomsAnswer): RoomsAnswer {
  const rooms = site.rooms.map((room) => ({ ...room, air: 'unknown' as const, stale: true }));
  return { ...site, outdoor: { temperature: null, wind: null, rain: false }, rooms };
}

function App(): VNode {
  const route = useRoute();
  const { view } = route;
  const path = pathOf('rooms', { room: view === 'engineers' ? undefined : route.room });
  const polled = usePoll<RoomsAnswer>(path, LIVE_MS);
  const { answer, failure, isCurrent, refresh } = polled;
  const site = answer && (failure ? outOfDate(answer) : answer);
  const room = site?.rooms.find(({ name }) => name === route.room);
  const framed = (content: ComponentChildren): VNode => (
    <Frame route={route} polled={polled}>
      {content}
    </Frame>
  );

  if (failure?.status === 401) {
    return framed(
      <section class="card narrow">
        <h1>Sign in</h1>
        <SignIn label="Password" onDone={refresh} />
      </section>,
    );
  }
  if (!site || failure?.status === 404) return framed(null);
  if (room && view === 'display') return <Display room={room} site={site} isLost={failure !== undefined} />;
  if (room && view === 'room')
    return framed(<RoomView key={room.name} room={room} site={site} onChange={refresh} />);
  if (!isCurrent) return framed(null);
  if (view === 'rooms') return framed(<Overview site={site} />);
  return framed(<LazyEngineers site={site} name={route.room ?? site.rooms[0]?.name ?? ''} />);
}

function LazyEngineers(props: { site: RoomsAnswer; name: string }): VNode {
  const [loaded, setLoaded] = useState<typeof import('./engineers.tsx') | null>();
  useEffect(() => void import('./engineers.tsx').then(setLoaded, () => setLoaded(null)), []);
  if (loaded) return <loaded.Engineers {...props} />;
  return (
    <p class="muted">{loaded === null ? 'This view could not be fetched. Reload the page.' : 'Loading…'}</p>
  );
}

interface FrameProps {
  route: Route;
  polled: Polled<RoomsAnswer>;
  children: ComponentChildren;
}

function Frame({ route: { view, room }, polled: { answer, failure }, children }: FrameProps): VNode {
  const main = useRef<HTMLElement>(null);
  const place = view === 'room' ? room : view === 'engineers' ? 'Engineers' : 'Rooms';
  useEffect(() => {
    document.title = `${place} · Casement`;
    // The link that was followed is gone, and the keyboard's place with it.
    if (location.hash) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  const signOut = (): void => {
    token.clear();
    location.reload();
  };
  const lastHeard = answer && timeText(answer.time, answer.timezone, 'moment');
  return (
    <>
      <header>
        <span class="brand">
          <img src="icon.svg" alt="" width="24" height="24" />
          Casement
        </span>
        <nav>
          <a href={linkTo('rooms')} aria-current={view === 'rooms' && 'page'}>
            Rooms
          </a>
          <a href={linkTo('engineers', room)} aria-current={view === 'engineers' && 'page'}>
            Engineers
          </a>
        </nav>
        <span class="muted">{answer && !failure && `${answer.gateway} · ${lastHeard}`}</span>
        {token.get() && (
          <button type="button" onClick={signOut}>
            Sign out
          </button>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {failure && failure.status !== 401 && (
          <p class="notice stuffy" role="alert">
            <Icon air="stuffy" />
            <span>
              {failure.status === undefined && <strong>No connection. </strong>}
              {failure.message}{' '}
              {failure.status === undefined && lastHeard && `It was last heard ${lastHeard}.`}
            </span>
          </p>
        )}
        {children}
      </main>
    </>
  );
}

render(<App />, document.getElementById('app') as HTMLElement);

import { type ComponentChildren, render, type VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { RoomsAnswer } from '../answers.ts';
import { Alarms } from './alarms.tsx';
import { pathOf } from './client.ts';
import { Display } from './display.tsx';
import type { Engineers } from './engineers.tsx';
import { Evidence } from './evidence.tsx';
import { Frame } from './frame.tsx';
import { Overview } from './overview.tsx';
import { LIVE_MS, usePoll } from './poll.ts';
import { RoomView } from './room.tsx';
import { useRoute } from './route.ts';
import type { Settings } from './settings/settings.tsx';
import { SignIn } from './sign-in.tsx';
import { LANGUAGE, t } from './translate.ts';
import { isOnFire } from './verdicts.tsx';

/** With the gateway lost, nothing that it last said may pass for the present. */
function outOfDate(site: RoomsAnswer): RoomsAnswer {
  const rooms = site.rooms.map((room) => ({
    ...room,
    air: 'unknown' as const,
    warmth: 'unknown' as const,
    stale: true,
  }));
  return { ...site, outdoor: { temperature: null, wind: null, rain: false }, rooms };
}

function App(): VNode {
  const route = useRoute();
  const { view } = route;
  const path = pathOf('rooms', { room: view === 'engineers' ? undefined : route.room });
  const polled = usePoll<RoomsAnswer>(path, LIVE_MS);
  const { answer, failure, isCurrent, refresh } = polled;
  // When the site's language changes, the gateway serves other messages.
  const firstLanguage = useRef<string | undefined>(undefined);
  firstLanguage.current ??= answer?.language;
  useEffect(() => {
    if (answer && answer.language !== firstLanguage.current) location.reload();
  }, [answer?.language]);
  const site = answer && (failure ? outOfDate(answer) : answer);
  const room = site?.rooms.find(({ name }) => name === route.room);
  const framed = (content: ComponentChildren): VNode => (
    <Frame route={route} polled={polled}>
      {content}
    </Frame>
  );

  const isLost = failure !== undefined;
  const isTurnedAway = failure?.status === 401 || failure?.status === 404;
  if (site && room && view === 'display' && (!isTurnedAway || isOnFire(room)))
    return <Display room={room} site={site} isLost={isLost} />;
  if (failure?.status === 401) {
    return framed(
      <section class="card narrow">
        <h1>{t('signIn')}</h1>
        <SignIn label={t('password')} onDone={refresh} />
      </section>,
    );
  }
  if (!site || failure?.status === 404) return framed(null);
  if (room && view === 'room')
    return framed(<RoomView key={room.name} room={room} site={site} onChange={refresh} />);
  if (!isCurrent) return framed(null);
  if (view === 'evidence') return framed(<Evidence site={site} />);
  if (view === 'alarms') return framed(<Alarms site={site} onSignIn={refresh} />);
  if (view === 'settings') return framed(<Lazy key={view} load={loadSettings} site={site} />);
  if (view === 'rooms') return framed(<Overview site={site} isLost={isLost} onChange={refresh} />);
  return framed(
    <Lazy key={view} load={loadEngineers} site={site} name={route.room ?? site.rooms[0]?.name ?? ''} />,
  );
}

const loadEngineers = async (): Promise<typeof Engineers> => (await import('./engineers.tsx')).Engineers;
const loadSettings = async (): Promise<typeof Settings> => (await import('./settings/settings.tsx')).Settings;

/** Fetches the code of a view when it is first shown. */
function Lazy<Props extends object>({
  load,
  ...props
}: Props & { load(): Promise<(props: Props) => VNode> }): VNode {
  const [loaded, setLoaded] = useState<{ View(props: Props): VNode } | null>();
  useEffect(
    () =>
      void load().then(
        (View) => setLoaded({ View }),
        () => setLoaded(null),
      ),
    [],
  );
  if (loaded) return <loaded.View {...(props as Props)} />;
  return <p class="muted">{loaded === null ? t('viewFailed') : t('loading')}</p>;
}

document.documentElement.lang = LANGUAGE;
// Each view has its content only after a request, so it sets its own scroll position.
history.scrollRestoration = 'manual';
render(<App />, document.getElementById('app') as HTMLElement);

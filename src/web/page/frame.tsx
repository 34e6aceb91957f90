import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { RoomsAnswer } from '../answers.ts';
import { ask, endEditing, pathOf, token } from './client.ts';
import type { Polled } from './poll.ts';
import { linkTo, type PageRoute } from './route.ts';
import { LANGUAGE, t } from './translate.ts';
import { Icon } from './verdicts.tsx';
import { timeText } from './words.ts';

interface FrameProps {
  route: PageRoute;
  polled: Polled<RoomsAnswer>;
  children: ComponentChildren;
}

/** Shows the header, and any word of a lost connection, around a view. */
export function Frame({ route: { view, room }, polled: { answer, failure }, children }: FrameProps): VNode {
  const main = useRef<HTMLElement>(null);
  const place =
    view === 'room'
      ? (answer?.rooms.find(({ name }) => name === room)?.label ?? room)
      : {
          evidence: t('evidence'),
          engineers: t('engineers'),
          settings: t('settings'),
          alarms: t('alarms'),
          rooms: t('rooms'),
          display: t('rooms'),
        }[view];
  useEffect(() => {
    document.title = `${place} · Casement`;
    // The link that was followed is gone, and the keyboard's place with it.
    if (location.hash) main.current?.focus({ preventScroll: true });
    // The list of rooms goes back to where it was left.
    if (view !== 'rooms') scrollTo(0, 0);
  }, [place]);
  const signOut = async (): Promise<void> => {
    // With the gateway out of reach, this browser must still forget the token.
    await ask(pathOf('sign-out'), {}).catch(() => {});
    await endEditing();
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
            {t('rooms')}
          </a>
          <a href={linkTo('alarms')} aria-current={view === 'alarms' && 'page'}>
            {t('alarms')}
          </a>
          <a href={linkTo('evidence')} aria-current={view === 'evidence' && 'page'}>
            {t('evidence')}
          </a>
          <a href={linkTo('settings')} aria-current={view === 'settings' && 'page'}>
            {t('settings')}
          </a>
          <a href={linkTo('engineers', room)} aria-current={view === 'engineers' && 'page'}>
            {t('engineers')}
          </a>
        </nav>
        <span class="muted">
          {answer && !failure && `${answer.gateway} · ${timeText(answer.time, answer.timezone, 'clock')}`}
        </span>
        {token.get() && (
          <button type="button" onClick={signOut}>
            {t('signOut')}
          </button>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {failure && failure.status !== 401 && (
          <p class="notice stuffy" role="alert">
            <Icon kind="stuffy" />
            <span>
              {failure.status === undefined && <strong>{t('connectionLost')} </strong>}
              {failure.message}{' '}
              {failure.status === undefined && lastHeard && t('gatewayLastHeard', { time: lastHeard })}
            </span>
          </p>
        )}
        {children}
      </main>
      {LANGUAGE !== 'en' && <footer class="muted">{t('modelMade')}</footer>}
    </>
  );
}

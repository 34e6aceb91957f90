import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { RoomsAnswer } from '../../answers.ts';
import type { SettingsAnswer } from '../../editing/site-editor.ts';
import { useHash } from '../address.ts';
import { ask, editingToken, endEditing, type Failure, ownName, pathOf } from '../client.ts';
import { LOCALE, t } from '../translate.ts';
import { askEditor, type Editor, EditorContext, placeLink } from './editor.ts';
import { Field, useDraft } from './fields.tsx';
import { Place } from './parts.tsx';

const NO_ANSWER = t('editUnanswered');

/** It is shown for as long as the address stays `hash`. */
interface Notice {
  hash: string;
  savedId?: number;
  fault?: string;
}

export function Settings({ site: { timezone } }: { site: RoomsAnswer }): VNode {
  const [isSignedIn, setIsSignedIn] = useState(editingToken.get() !== null);
  const [answer, setAnswer] = useState<SettingsAnswer>();
  const [fault, setFault] = useState('');
  const [notice, setNotice] = useState<Notice>();
  const [hash, setHash] = useHash();
  const root = useRef<HTMLDivElement>(null);
  const query = new URLSearchParams(hash.split('?')[1]);

  const forget = (): void => {
    void endEditing();
    setIsSignedIn(false);
  };
  const load = (): void => {
    setFault('');
    setAnswer(undefined);
    askEditor<SettingsAnswer>('settings').then(setAnswer, ({ status, message }: Failure) =>
      status === 401 ? forget() : setFault(message),
    );
  };
  /** Closes the form, whose values are now out of date. */
  const leaveForm = (said: Omit<Notice, 'hash'>): void => {
    const list = placeLink(query.get('part') ?? undefined);
    location.replace(list);
    setHash(list);
    setNotice({ ...said, hash: list });
    load();
  };
  const onFailure = ({ status, message }: Failure): string => {
    if (status === 401) forget();
    else if (status === 409) leaveForm({ fault: message });
    else return status === undefined ? NO_ANSWER : message;
    return '';
  };

  // A form that was open when a session ran out stays as it was typed.
  useEffect(() => void (isSignedIn && !answer && load()), [isSignedIn]);
  useEffect(() => setNotice((shown) => (shown?.hash === hash ? shown : undefined)), [hash]);
  useEffect(() => {
    root.current?.querySelector('h1')?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [hash, answer]);

  const labels = useMemo(() => labelsOf(answer), [answer]);
  const editor: Editor | undefined = answer && {
    ...answer,
    timezone,
    labels,
    onSaved: (savedId) => leaveForm({ savedId }),
    onFailure,
  };
  const signOut = (): void => {
    setAnswer(undefined);
    forget();
  };
  const said = notice?.hash === hash && (
    <p class={notice.fault ? 'notice stuffy' : 'notice fresh'} role="status">
      <span>{notice.fault ?? t('saved')}</span>
      {notice.savedId && <a href={placeLink('changes', notice.savedId)}>{t('undo')}</a>}
    </p>
  );

  return (
    <>
      {!isSignedIn && <EditingSignIn onDone={() => setIsSignedIn(true)} />}
      <div class="settings" ref={root} hidden={!isSignedIn}>
        {editor ? (
          <EditorContext.Provider value={editor}>
            <Place key={hash} query={query} notice={said} />
          </EditorContext.Provider>
        ) : (
          isSignedIn && (
            <>
              <h1>{t('settings')}</h1>
              {said}
              <p class={fault ? 'fault' : 'muted'} role="status">
                {fault || t('loading')}
              </p>
              {fault && (
                <button type="button" onClick={load}>
                  {t('tryAgain')}
                </button>
              )}
            </>
          )
        )}
        {!query.has('part') && (
          <button type="button" onClick={signOut}>
            {t('finishEditing')}
          </button>
        )}
      </div>
    </>
  );
}

function labelsOf(answer: SettingsAnswer | undefined): Map<string, string> {
  const pairs = answer?.settings.label.flatMap(({ rooms, value }) =>
    rooms.map((room) => [room, value] as const),
  );
  const { compare } = new Intl.Collator(LOCALE, { numeric: true });
  return new Map(pairs?.sort((a, b) => compare(a[1], b[1])));
}

function EditingSignIn({ onDone }: { onDone(): void }): VNode {
  const [{ by, password, fault, isOn, isBusy }, change] = useDraft({
    by: ownName.get(),
    password: '',
    fault: '',
    isOn: undefined as boolean | undefined,
    isBusy: false,
  });
  const fail = ({ message }: Failure): void => change({ fault: message, isBusy: false });
  useEffect(() => void ask<{ isOn: boolean }>(pathOf('editing')).then(change, fail), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    change({ fault: '', isBusy: true });
    ask<{ token: string }>(pathOf('editing/session'), { by: by.trim(), password }).then(({ token }) => {
      ownName.set(by);
      editingToken.set(token);
      onDone();
    }, fail);
  };
  return (
    <form class="card narrow settings" onSubmit={submit}>
      <h1>{t('settings')}</h1>
      {isOn === false && <p>{t('editingOff', { command: 'sudo casement edit-password' })}</p>}
      {isOn && (
        <>
          <Field
            label={t('yourName')}
            hint={t('nameHint')}
            autocomplete="name"
            required
            maxLength={64}
            value={by}
            onValue={(by) => change({ by })}
          />
          <Field
            label={t('editingPassword')}
            type="password"
            autocomplete="current-password"
            required
            value={password}
            onValue={(password) => change({ password })}
          />
          <button type="submit" class="primary" disabled={isBusy}>
            {t('startEditing')}
          </button>
        </>
      )}
      <p class="fault" role="alert">
        {fault}
      </p>
    </form>
  );
}

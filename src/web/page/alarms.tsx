import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ListedAlarm } from '../../alarms/board.ts';
import { appendTo } from '../../common/collections.ts';
import type { TestResult } from '../../rpc/alarm-requests.ts';
import { SECOND_MS } from '../../time/clock.ts';
import type { AlarmsAnswer } from '../alarm-routes.ts';
import type { RoomsAnswer } from '../answers.ts';
import { Outcome, useAction } from './action.tsx';
import { ask, ownName, pathOf } from './client.ts';
import { usePoll } from './poll.ts';
import { RoomLinks } from './problems.tsx';
import { SignInToControl } from './sign-in.tsx';
import { LOCALE, t } from './translate.ts';
import { timeText } from './words.ts';

const POLL_MS = 5 * SECOND_MS;
/** This is longer than a channel is given to answer. */
const TEST_TIMEOUT_MS = 30 * SECOND_MS;

const { compare } = new Intl.Collator(LOCALE, { numeric: true });

type Group = [ListedAlarm, ...ListedAlarm[]];

/** Rooms that got the same alarm in the same minute share one entry, and one press. */
function groupsOf(alarms: ListedAlarm[]): Group[] {
  const minuteOf = (time: Date | null): string => String(time).slice(0, 'yyyy-mm-ddThh:mm'.length);
  const groups = new Map<string, Group>();
  for (const alarm of alarms) {
    const key = JSON.stringify([
      alarm.message,
      minuteOf(alarm.raised),
      minuteOf(alarm.cleared),
      alarm.acknowledgedBy,
    ]);
    appendTo(groups, key, alarm);
  }
  return [...groups.values()];
}

function leftOutNote(count: number): VNode | false {
  return count > 0 && <p class="muted">{t('alarmsLeftOut', { count })}</p>;
}

export function Alarms({ site, onSignIn }: { site: RoomsAnswer; onSignIn(): void }): VNode {
  const { answer, refresh } = usePoll<AlarmsAnswer>(pathOf('alarms'), POLL_MS);
  const [by, setBy] = useState(ownName.get);
  const action = useAction();
  if (!answer) return <p class="muted">{t('loading')}</p>;
  const { current, history, leftOut, labels, channels } = answer;
  const mayAct = site.right !== 'view';
  const time = (date: Date): string => timeText(String(date), site.timezone, 'moment');
  const acknowledge = async (group: Group): Promise<void> => {
    ownName.set(by);
    await ask(pathOf('acknowledge'), { ids: group.map(({ id }) => id), by: by.trim() || t('nameless') });
  };
  const entry = (group: Group, mayAcknowledge: boolean): VNode => {
    const [{ id, message, raised, cleared, acknowledged, acknowledgedBy }] = group;
    const names = new Set(group.map(({ room }) => room));
    const rooms = [...names]
      .map((name) => ({ name, label: labels[name] ?? name }))
      .sort((a, b) => compare(a.label, b.label));
    return (
      <div class="title" key={`${id}/${raised}`}>
        <div>
          <strong>
            <RoomLinks rooms={rooms} isEveryRoom={site.rooms.every(({ name }) => names.has(name))} />
          </strong>
          <p class={cleared ? undefined : 'fault'}>{message}</p>
          <p class="muted">
            {t('raisedAt', { time: time(raised) })} ·{' '}
            {cleared ? t('clearedAt', { time: time(cleared) }) : t('stillOn')}
            {acknowledged &&
              ` · ${t('acknowledgedBy', { name: acknowledgedBy ?? '', time: time(acknowledged) })}`}
          </p>
        </div>
        {mayAcknowledge && !acknowledged && (
          <button
            type="button"
            aria-busy={action.waitingFor === id}
            onClick={() => action.run(id, () => acknowledge(group).finally(refresh))}
          >
            {t('acknowledge')}
          </button>
        )}
      </div>
    );
  };

  return (
    <>
      <h1>{t('alarms')}</h1>
      <section class="card">
        <h2>{t('currentAlarms')}</h2>
        {current.length === 0 && <p>{t('noAlarms')}</p>}
        {mayAct && current.some(({ acknowledged }) => !acknowledged) && (
          <label>
            {t('yourName')}{' '}
            <input
              autocomplete="name"
              maxLength={64}
              value={by}
              onInput={({ currentTarget }) => setBy(currentTarget.value)}
            />
          </label>
        )}
        <Outcome action={action} />
        {groupsOf(current).map((group) => entry(group, mayAct))}
        {leftOutNote(leftOut.current)}
        {!mayAct && <SignInToControl site={site} onDone={onSignIn} />}
      </section>
      <AlertTest channels={channels} mayAct={mayAct} />
      <section class="card">
        <h2>{t('history')}</h2>
        {history.length === 0 && <p>{t('noClearedAlarms')}</p>}
        {groupsOf(history).map((group) => entry(group, false))}
        {leftOutNote(leftOut.history)}
      </section>
    </>
  );
}

function AlertTest({ channels, mayAct }: { channels: string[]; mayAct: boolean }): VNode {
  const action = useAction();
  const [results, setResults] = useState<TestResult[]>([]);
  const send = async (): Promise<void> => {
    setResults([]);
    setResults((await ask<{ channels: TestResult[] }>(pathOf('test-alerts'), {}, TEST_TIMEOUT_MS)).channels);
  };
  return (
    <section class="card">
      <div class="title">
        <h2>{t('alerts')}</h2>
        {mayAct && channels.length > 0 && (
          <button
            type="button"
            aria-busy={action.waitingFor !== undefined}
            onClick={() => action.run('test', send)}
          >
            {t('sendATest')}
          </button>
        )}
      </div>
      <div role="status">
        <p>{channels.length > 0 ? t('channels', { names: channels.join(', ') }) : t('noChannels')}</p>
        {results.map(({ name, error }) => (
          <p key={name} class={error === null ? undefined : 'fault'}>
            {t('labelled', { label: name, text: error ?? t('sent') })}
          </p>
        ))}
      </div>
      <Outcome action={action} />
    </section>
  );
}

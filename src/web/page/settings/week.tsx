import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Edit } from '../../../config/editor/edit-options.ts';
import type { Shared } from '../../../config/editor/settings.ts';
import type { Day, Use } from '../../../config/editor/week.ts';
import type { PreviewAnswer } from '../../editing/site-editor.ts';
import type { Failure } from '../client.ts';
import { t } from '../translate.ts';
import { addDays, dateText, dayText, roomsText, spanText } from './describe.ts';
import { askEditor, useEditor } from './editor.ts';

const MAX_OPEN = 2;

interface WeeksProps {
  /** Without this, the coming week is fetched. */
  first?: Shared<Day[]>[];
  /** The weeks are shown as this would leave them. */
  edit?: Edit;
  /** Weeks of other rooms are left out, unless they change. */
  rooms?: Set<string> | undefined;
}

/** Shows when rooms are in use, a week at a time. */
export function Weeks({ first, edit, rooms }: WeeksProps): VNode {
  const editor = useEditor();
  const [weeks, setWeeks] = useState(first ?? []);
  const [state, setState] = useState({ isBusy: false, fault: '' });
  const start = weeks[0]?.value[0]?.date ?? editor.today;
  const go = (days: number): void => {
    setState({ isBusy: true, fault: '' });
    askEditor<PreviewAnswer>('preview', { version: editor.version, edit, from: addDays(start, days) }).then(
      (answer) => {
        setWeeks(answer.weeks);
        setState({ isBusy: false, fault: '' });
      },
      (failure: Failure) => setState({ isBusy: false, fault: editor.onFailure(failure) }),
    );
  };
  useEffect(() => void (first ?? go(0)), []);
  const hasCalendars = edit?.kind === 'calendars' || Object.keys(editor.settings.calendars).length > 0;
  const changed = weeks.filter(({ value }) => value.some(({ before }) => before));
  const touched = weeks.map((week) => ({
    ...week,
    rooms: week.rooms.filter((room) => rooms?.has(room) ?? true),
  }));
  const shown = changed.length > 0 ? changed : touched.filter((week) => week.rooms.length > 0);
  return (
    <section class="card" aria-busy={state.isBusy}>
      <div class="week-head">
        <button
          type="button"
          aria-label={t('weekBefore')}
          disabled={state.isBusy || start <= editor.today}
          onClick={() => go(-7)}
        >
          ‹
        </button>
        <h2>{start === editor.today ? t('theComingWeek') : t('weekFrom', { date: dateText(start) })}</h2>
        <button type="button" aria-label={t('weekAfter')} disabled={state.isBusy} onClick={() => go(7)}>
          ›
        </button>
      </div>
      <p class="fault" role="alert">
        {state.fault}
      </p>
      {hasCalendars && addDays(start, 6) > addDays(editor.today, editor.calendarDaysAhead) && (
        <p class="notice stuffy">{t('calendarHorizon', { days: editor.calendarDaysAhead })}</p>
      )}
      {edit && changed.length === 0 && <p class="muted">{t('weekUnchanged')}</p>}
      {[...shown]
        .sort((a, b) => b.rooms.length - a.rooms.length)
        .map((week, index) => (
          <details key={week.rooms[0]} open={index < MAX_OPEN}>
            <summary>{roomsText(week.rooms, editor)}</summary>
            <ul class="week">{week.value.map(dayRow)}</ul>
          </details>
        ))}
    </section>
  );
}

function dayRow({ date, uses, before }: Day): VNode {
  const percentOf = (time: string): number => (Number(time.slice(0, 2)) + Number(time.slice(3)) / 60) / 0.24;
  return (
    <li key={date} class={before && 'changed'}>
      <strong>{dayText(date)}</strong>
      <div>
        <p class={uses.length > 0 ? undefined : 'muted'}>{usesText(uses)}</p>
        {before && <p class="muted">{t('labelled', { label: t('was'), text: usesText(before) })}</p>}
        <div class="day-bar">
          {uses.map(({ from, to, isExtra }, index) => (
            <span
              key={index}
              class={isExtra ? 'extra' : undefined}
              style={{ left: `${percentOf(from)}%`, right: `${100 - percentOf(to)}%` }}
            />
          ))}
        </div>
      </div>
    </li>
  );
}

function usesText(uses: Use[]): string {
  const texts = uses.map(({ from, to, label }) => {
    const hours = from === '00:00' && to === '24:00' ? t('allDay') : spanText(from, to);
    return label ? `${hours} (${label})` : hours;
  });
  return texts.join(', ') || t('notInUse');
}

import type { ComponentChildren, VNode } from 'preact';
import type { Difference } from '../../../config/editor/differences.ts';
import type { DatedKind, Shared } from '../../../config/editor/settings.ts';
import { linkTo } from '../route.ts';
import { t } from '../translate.ts';
import { timeText } from '../words.ts';
import { DatedForm, datedItemsOf } from './date-forms.tsx';
import {
  alertLines,
  calendarLines,
  datedText,
  KIND_TITLES,
  limitsLines,
  roomsText,
  scheduleLines,
} from './describe.ts';
import { type Editor, placeLink, useEditor } from './editor.ts';
import { AlertForm, CalendarForm } from './link-forms.tsx';
import { Differences, EditForm } from './review.tsx';
import { LabelsForm, LimitsForm, TimetableForm } from './room-forms.tsx';
import { Weeks } from './week.tsx';

interface Item {
  title: string;
  lines: string[];
  form: VNode;
  isPast?: boolean;
  fault?: string | undefined;
}

/** One line of the menu. It lists `items`, or shows a `view` of its own. */
interface Part {
  hint: string;
  items?(editor: Editor): Item[];
  addition?: Pick<Item, 'title' | 'form'>;
  view?(editor: Editor): ComponentChildren;
}

function datedPart(kind: DatedKind, hint: string, addTitle: string): Part {
  return {
    hint,
    addition: { title: addTitle, form: <DatedForm kind={kind} /> },
    items: (editor) =>
      datedItemsOf(kind, editor).map((item) => ({
        title: datedText(item.value),
        lines: kind === 'terms' ? [] : [roomsText(item.rooms, editor)],
        form: <DatedForm kind={kind} item={item} />,
        isPast: (item.value.date ?? item.value.to) < editor.today,
      })),
  };
}

function largestFirst<Value>(groups: Shared<Value>[]): Shared<Value>[] {
  return [...groups].sort((a, b) => b.rooms.length - a.rooms.length);
}

const TITLES = { ...KIND_TITLES, week: t('weekByWeek'), changes: t('changes') };

const PARTS: Record<Difference['kind'] | 'week' | 'changes', Part> = {
  week: { hint: t('weekHint'), view: () => <Weeks /> },
  holidays: datedPart('holidays', t('holidaysHint'), t('addAHoliday')),
  bookings: datedPart('bookings', t('bookingsHint'), t('addABooking')),
  schedule: {
    hint: t('scheduleHint'),
    items: (editor) =>
      largestFirst(editor.settings.schedule).map((group) => ({
        title: roomsText(group.rooms, editor),
        lines: scheduleLines(group.value),
        form: <TimetableForm group={group} />,
      })),
  },
  exceptions: datedPart('exceptions', t('exceptionsHint'), t('addADay')),
  terms: datedPart('terms', t('termsHint'), t('addATerm')),
  comfort: {
    hint: t('comfortHint'),
    items: (editor) =>
      largestFirst(editor.settings.comfort).map((group) => ({
        title: roomsText(group.rooms, editor),
        lines: limitsLines(group.value),
        form: <LimitsForm group={group} />,
      })),
  },
  label: { hint: t('labelsHint'), view: () => <LabelsForm /> },
  calendars: {
    hint: t('calendarsHint'),
    addition: { title: t('addACalendar'), form: <CalendarForm /> },
    items: (editor) =>
      Object.entries(editor.settings.calendars).map(([name, calendar]) => ({
        title: name,
        lines: calendarLines(calendar, editor),
        fault: editor.calendarFaults.find((each) => each.name === name)?.fault,
        form: <CalendarForm name={name} calendar={calendar} />,
      })),
  },
  alerts: {
    hint: t('alertsHint'),
    addition: { title: t('addAnAlert'), form: <AlertForm /> },
    items: ({ settings }) =>
      Object.entries(settings.alerts).map(([name, alert]) => ({
        title: name,
        lines: alertLines(alert),
        form: <AlertForm name={name} alert={alert} />,
      })),
    view: ({ settings }) =>
      Object.keys(settings.alerts).length > 0 && <a href={linkTo('alarms')}>{t('testFromAlarms')}</a>,
  },
  changes: { hint: t('changesHint'), view: () => <Changes /> },
};

function Row({ href, title, lines, fault }: Omit<Item, 'form'> & { href: string }): VNode {
  return (
    <li>
      <a href={href}>
        <strong>{title}</strong>
        {lines.map((line, index) => (
          <span class="muted" key={index}>
            {line}
          </span>
        ))}
        {fault && <span class="fault">{fault}</span>}
      </a>
    </li>
  );
}

/** Shows the menu, one of its parts, or the form of an item in that. `notice` goes under the heading. */
export function Place({ query, notice }: { query: URLSearchParams; notice: ComponentChildren }): VNode {
  const editor = useEditor();
  const name = query.get('part') as keyof typeof PARTS;
  const titled = (title: string, content: ComponentChildren, up?: [href: string, text: string]): VNode => (
    <>
      {up && (
        <a class="up" href={up[0]}>
          ‹ {up[1]}
        </a>
      )}
      <h1 tabIndex={-1}>{title}</h1>
      {notice}
      {content}
    </>
  );
  if (!Object.hasOwn(PARTS, name)) {
    const rows = (Object.keys(PARTS) as (typeof name)[]).map((part) => (
      <Row key={part} href={placeLink(part)} title={TITLES[part]} lines={[PARTS[part].hint]} />
    ));
    return titled(t('settings'), <ul class="menu">{rows}</ul>);
  }

  const { hint, addition, view, items: itemsOf } = PARTS[name];
  const items = itemsOf?.(editor) ?? [];
  const asked = query.get('item');
  const id = asked === null ? Number.NaN : Number(asked);
  const undo = name === 'changes' &&
    id > 0 && { title: t('undoAChange'), form: <EditForm isReady read={() => ({ kind: 'undo', id })} /> };
  const open = asked === 'new' ? addition : undo || items[id];
  if (open) return titled(open.title, open.form, [placeLink(name), TITLES[name]]);

  const rows = (isPast: boolean): VNode[] =>
    items.flatMap((item, index) =>
      (item.isPast ?? false) === isPast ? <Row key={index} href={placeLink(name, index)} {...item} /> : [],
    );
  const [present, past] = [rows(false), rows(true)];
  const content = (
    <>
      <p>{hint}</p>
      {addition && (
        <a class="primary" href={placeLink(name, 'new')}>
          {addition.title}
        </a>
      )}
      {present.length > 0 ? <ul class="menu">{present}</ul> : itemsOf && <p class="muted">{t('noItems')}</p>}
      {past.length > 0 && (
        <details>
          <summary>{t('pastItems', { count: past.length })}</summary>
          <ul class="menu">{past}</ul>
        </details>
      )}
      {view?.(editor)}
    </>
  );
  return titled(TITLES[name], content, [placeLink(), t('settings')]);
}

function Changes(): VNode {
  const { changes, timezone } = useEditor();
  if (changes.length === 0) return <p class="muted">{t('noChanges')}</p>;
  const entries = changes.map(({ id, time, by, undoes, differences, canUndo }) => (
    <section class="card" key={id}>
      <div class="title">
        <h2>{undoes === undefined ? by : t('undoneBy', { name: by })}</h2>
        <span class="muted">{timeText(time, timezone, 'moment')}</span>
      </div>
      <Differences differences={differences} />
      {canUndo ? (
        <a class="up" href={placeLink('changes', id)}>
          {t('undo')}
        </a>
      ) : (
        <p class="muted">{t('changedSince')}</p>
      )}
    </section>
  ));
  return <>{entries}</>;
}

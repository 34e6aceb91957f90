import type { VNode } from 'preact';
import type { Edit } from '../../../config/editor/edit-options.ts';
import type { DatedKind, Entry, Settings, Shared } from '../../../config/editor/settings.ts';
import { t } from '../translate.ts';
import { type Editor, useEditor } from './editor.ts';
import { Field, RoomPicker, slipIn, Times, useDraft } from './fields.tsx';
import { EditForm } from './review.tsx';

/** Lists each entry once, with all the rooms that have it, in the order of their dates. */
export function datedItemsOf(kind: DatedKind, { settings, labels }: Editor): Shared<Entry>[] {
  const items = new Map<string, Shared<Entry>>();
  const note = (value: Entry, rooms: string[]): void => {
    const key = JSON.stringify(value);
    items.set(key, { value, rooms: [...new Set([...(items.get(key)?.rooms ?? []), ...rooms])] });
  };
  if (kind === 'bookings' || kind === 'terms')
    for (const entry of settings[kind]) note(entry, entry.rooms ?? [...labels.keys()]);
  else for (const { rooms, value } of settings[kind]) for (const entry of value) note(entry, rooms);
  const startOf = ({ value: { date = '', from } }: Shared<Entry>): string => date + from;
  return [...items.values()].sort((a, b) => startOf(a).localeCompare(startOf(b)));
}

/** Holidays and other hours mean nothing to a room that is always in use. */
export function timetabledIn({ schedule }: Settings): string[] {
  return schedule.flatMap(({ rooms, value }) => (value ? rooms : []));
}

function isNeededTerm(name: string | undefined, { terms, schedule }: Settings): boolean {
  const isUsed = schedule.some(({ value }) => value?.some(({ during }) => name && during?.includes(name)));
  return isUsed && terms.filter((term) => term.name === name).length === 1;
}

function newItemOf(kind: DatedKind, { settings, labels }: Editor): Shared<Entry> {
  const all = [...labels.keys()];
  if (kind === 'bookings')
    return { rooms: all.length > 1 ? [] : all, value: { date: '', from: '18:00', to: '20:00' } };
  if (kind === 'exceptions')
    return { rooms: timetabledIn(settings), value: { date: '', from: '08:30', to: '12:00' } };
  return { rooms: kind === 'holidays' ? settings.holidayRooms : all, value: { from: '', to: '' } };
}

export function DatedForm({ kind, item }: { kind: DatedKind; item?: Shared<Entry> }): VNode {
  const editor = useEditor();
  const initial = item ?? newItemOf(kind, editor);
  const [{ rooms }, choose] = useDraft({ rooms: initial.rooms });
  const [entry, change] = useDraft(initial.value);
  const hasTimes = kind === 'bookings' || kind === 'exceptions';
  const editOf = (add?: Entry): Edit | string => {
    const remove = item?.value;
    if (remove?.name !== add?.name && isNeededTerm(remove?.name, editor.settings)) return t('slipTermInUse');
    return kind === 'bookings' || kind === 'terms' ? { kind, remove, add } : { kind, rooms, remove, add };
  };
  const read = (): Edit | string => {
    const add = {
      ...entry,
      to: entry.to || entry.from,
      name: entry.name?.trim(),
      label: entry.label?.trim() || undefined,
    };
    if (kind === 'bookings' && rooms !== item?.rooms)
      add.rooms = rooms.length < editor.labels.size ? rooms : undefined;
    if (!hasTimes && add.to < add.from) return t('slipBackwards');
    return slipIn(hasTimes ? [add] : [], rooms) ?? editOf(add);
  };
  return (
    <EditForm read={read} removal={item && editOf()} date={entry.date ?? entry.from}>
      {kind === 'terms' && (
        <Field
          label={t('termName')}
          required
          maxLength={100}
          value={entry.name}
          onValue={(name) => change({ name })}
        />
      )}
      {kind === 'bookings' && (
        <Field
          label={t('bookingLabel')}
          maxLength={100}
          value={entry.label}
          onValue={(label) => change({ label })}
        />
      )}
      {hasTimes ? (
        <>
          <Field
            label={t('day')}
            type="date"
            required
            value={entry.date}
            onValue={(date) => change({ date })}
          />
          <Times entry={entry} onChange={change} />
        </>
      ) : (
        <>
          <Field
            label={t('firstDay')}
            type="date"
            required
            value={entry.from}
            onValue={(from) => change({ from })}
          />
          <Field
            label={t('lastDay')}
            type="date"
            required={kind === 'terms'}
            hint={kind === 'holidays' ? t('singleDayHint') : undefined}
            value={entry.to}
            onValue={(to) => change({ to })}
          />
        </>
      )}
      {kind !== 'terms' && (
        <RoomPicker
          among={kind === 'bookings' ? undefined : timetabledIn(editor.settings)}
          rooms={rooms}
          onRooms={(rooms) => choose({ rooms })}
        />
      )}
    </EditForm>
  );
}

import type { ComponentChildren, JSX, VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Entry } from '../../../config/editor/settings.ts';
import { t } from '../translate.ts';
import { DAY_NAMES, limitsLines, roomsText } from './describe.ts';
import { useEditor } from './editor.ts';

/** With more rooms than this, a list of them gets a search box. */
const MAX_UNSEARCHED = 12;

export const SCHOOL_DAY: Entry = { days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:30', to: '16:00' };

/** Holds a form's values, and returns what changes some of them. */
export function useDraft<Draft>(initial: Draft): [Draft, (change: Partial<Draft>) => void] {
  const [draft, setDraft] = useState(initial);
  return [draft, (change) => setDraft((before) => ({ ...before, ...change }))];
}

type FieldProps = {
  label: string;
  hint?: string;
  value: string | undefined;
  onValue(value: string): void;
} & Pick<
  JSX.IntrinsicElements['input'],
  | 'required'
  | 'min'
  | 'max'
  | 'step'
  | 'maxLength'
  | 'placeholder'
  | 'autocomplete'
  | 'multiple'
  | 'pattern'
  | 'title'
> & { type?: 'date' | 'time' | 'number' | 'email' | 'password' | 'search' | 'url' };

export function Field({ label, hint, value = '', onValue, type, ...rest }: FieldProps): VNode {
  const id = useId();
  const input = { ...rest, type, id, value, 'aria-describedby': hint && `${id}-hint` } as object;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input {...input} id={id} onInput={({ currentTarget }) => onValue(currentTarget.value)} />
      {hint && (
        <p class="muted" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

interface TickProps {
  isOn: boolean;
  onToggle(isOn: boolean): void;
  children: ComponentChildren;
}

export function Tick({ isOn, onToggle, children }: TickProps): VNode {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={isOn}
        onChange={({ currentTarget }) => onToggle(currentTarget.checked)}
      />
      <span>{children}</span>
    </label>
  );
}

interface ChoiceProps<Value> {
  legend: string;
  options: [value: Value, text: string][];
  value: Value;
  onValue(value: Value): void;
}

export function Choice<Value extends string>({ legend, options, value, onValue }: ChoiceProps<Value>): VNode {
  const name = useId();
  return (
    <fieldset>
      <legend>{legend}</legend>
      {options.map(([option, text]) => (
        <label class="tick" key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onValue(option)} />
          <span>{text}</span>
        </label>
      ))}
    </fieldset>
  );
}

/** Keeps the order of `all`. */
function toggled(all: string[], chosen: string[], item: string, isOn: boolean): string[] {
  const before = new Set(chosen);
  return all.filter((each) => (each === item ? isOn : before.has(each)));
}

/** Returns a search box if the site is large enough for one, and the keys and labels of the rooms that it finds. */
export function useRoomSearch(): [VNode | false, [room: string, label: string][]] {
  const { labels } = useEditor();
  const [search, setSearch] = useState('');
  const wanted = search.trim().toLowerCase();
  return [
    labels.size > MAX_UNSEARCHED && (
      <Field label={t('findARoom')} type="search" value={search} onValue={setSearch} />
    ),
    [...labels].filter((names) => names.some((name) => name.toLowerCase().includes(wanted))),
  ];
}

interface RoomPickerProps {
  rooms: string[];
  /** Only these may be chosen. Default: all. */
  among?: string[] | undefined;
  onRooms(rooms: string[]): void;
}

export function RoomPicker({ rooms, among, onRooms }: RoomPickerProps): VNode {
  const editor = useEditor();
  const [search, found] = useRoomSearch();
  const [startsOpen] = useState(rooms.length === 0);
  const allowed = new Set(among ?? editor.labels.keys());
  const all = [...editor.labels.keys()].filter((room) => allowed.has(room));
  const chosen = new Set(rooms);
  const presets = [{ value: t('all'), rooms: all }, { value: t('none'), rooms: [] }, ...editor.settings.sets];
  return (
    <details class="picker" open={startsOpen}>
      <summary>
        {t('roomsLead')} <span>{roomsText(rooms, editor)}</span>
      </summary>
      <div class="chips">
        {presets.map((preset, index) => (
          <button
            type="button"
            key={index}
            onClick={() => onRooms(preset.rooms.filter((room) => allowed.has(room)))}
          >
            {preset.value}
          </button>
        ))}
      </div>
      {search}
      <div class="room-ticks">
        {found
          .filter(([room]) => allowed.has(room))
          .map(([room, label]) => (
            <Tick
              key={room}
              isOn={chosen.has(room)}
              onToggle={(isOn) => onRooms(toggled(all, rooms, room, isOn))}
            >
              {label}
            </Tick>
          ))}
      </div>
    </details>
  );
}

/** A clock input has no 24:00, so an end at midnight is shown as 00:00. */
export function Times({ entry, onChange }: { entry: Entry; onChange(change: Partial<Entry>): void }): VNode {
  return (
    <>
      <div class="two">
        <Field
          label={t('from')}
          type="time"
          required
          value={entry.from}
          onValue={(from) => onChange({ from })}
        />
        <Field
          label={t('until')}
          type="time"
          required
          value={entry.to === '24:00' ? '00:00' : entry.to}
          onValue={(to) => onChange({ to: to === '00:00' ? '24:00' : to })}
        />
      </div>
      {entry.to !== '' && entry.to < entry.from && <p class="muted">{t('overnight')}</p>}
      {entry.comfort && <p class="muted">{limitsLines(entry.comfort).join(' · ')}</p>}
    </>
  );
}

interface HoursProps {
  hours: Entry[];
  terms?: string[];
  onHours(hours: Entry[]): void;
}

export function WeeklyHours({ hours, terms = [], onHours }: HoursProps): VNode {
  const row = (entry: Entry, index: number): VNode => {
    const change = (part: Partial<Entry>): void =>
      onHours(hours.map((each) => (each === entry ? { ...entry, ...part } : each)));
    const { days = [], during = [] } = entry;
    const setTerm = (term: string, isOn: boolean): void => {
      const chosen = toggled(terms, during, term, isOn);
      change({ during: chosen.length > 0 ? chosen : undefined });
    };
    return (
      <fieldset class="hours" key={index}>
        <legend>{t('numberedHours', { number: index + 1 })}</legend>
        <div class="days">
          {Object.entries(DAY_NAMES).map(([day, name]) => (
            <Tick
              key={day}
              isOn={days.includes(day)}
              onToggle={(isOn) => change({ days: toggled(Object.keys(DAY_NAMES), days, day, isOn) })}
            >
              {name}
            </Tick>
          ))}
        </div>
        <Times entry={entry} onChange={change} />
        {terms.length > 0 && (
          <details class="picker">
            <summary>
              {t('termsLead')} <span>{during.length > 0 ? during.join(', ') : t('allYear')}</span>
            </summary>
            {terms.map((term) => (
              <Tick key={term} isOn={during.includes(term)} onToggle={(isOn) => setTerm(term, isOn)}>
                {term}
              </Tick>
            ))}
          </details>
        )}
        <button type="button" onClick={() => onHours(hours.filter((each) => each !== entry))}>
          {t('removeTheseHours')}
        </button>
      </fieldset>
    );
  };
  return (
    <>
      {hours.map(row)}
      <button type="button" onClick={() => onHours([...hours, { ...SCHOOL_DAY }])}>
        {t('addHours')}
      </button>
    </>
  );
}

/** The gateway judges every edit. These are the usual slips, caught first in a caretaker's words. */
export function slipIn(hours: Entry[], rooms?: string[]): string | undefined {
  if (rooms?.length === 0) return t('slipNoRoom');
  if (hours.some(({ days }) => days?.length === 0)) return t('slipNoDay');
  if (hours.some(({ from, to }) => from === to)) return t('slipNoLength');
  return undefined;
}

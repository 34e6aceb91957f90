import { FixedOffsetZone, IANAZone, type Zone } from 'luxon';
import { InputError } from '../common/errors.ts';
import { MAX_NAME_LENGTH, mentionsCo2, namesTime, namesTimeZone, namesValue } from './names.ts';
import { type Notes, quote, quoteAll } from './notes.ts';
import { NoRecording } from './sheet.ts';
import { isBareNumber, kindOfStamp, type StampKind, splitStamp } from './stamps.ts';
import type { CsvTable, TableColumn } from './table.ts';

interface TimeColumns {
  date: TableColumn;
  /** This is absent when the date's column holds the time of day too. */
  clock?: TableColumn | undefined;
  /** This is a column that holds only AM or PM. */
  half?: TableColumn | undefined;
  /** This is a column that holds each time's offset, such as +02:00 or CEST. */
  offset?: TableColumn | undefined;
  /** This is the zone that the header states, as HOBO's, Awair's and Netatmo's do, or that a column does. */
  zone?: Zone | undefined;
}

/** Chooses by what the cells hold, and prefers the times that leave least to guess. */
export function findTimeColumns(table: CsvTable, notes: Notes): TimeColumns {
  const found = table.columns.flatMap((column) => {
    const kind = kindOfColumn(column);
    return kind ? { column, kind } : [];
  });
  const ofKind = (...kinds: StampKind[]): TableColumn[] =>
    kinds
      .flatMap((wanted) => found.filter(({ kind }) => kind === wanted))
      .map(({ column }) => column)
      .sort((a, b) => Number(isLabelledTime(b)) - Number(isLabelledTime(a)));

  const [clock] = ofKind('clock');
  const whole = ofKind('instant', 'local');
  // Spreadsheets write a bare date as its midnight.
  const [day] = [...ofKind('date'), ...whole.filter(isAllMidnights)];
  const usesTwo = day && clock && ofKind('instant').every(isAllMidnights);
  const chosen = usesTwo ? [day, clock] : whole.slice(0, 1);
  const [date] = chosen;
  if (!date) throw noTimes(table, clock, day);
  if (found.length > chosen.length)
    notes.add(`Took the time from ${quoteAll(chosen.map(({ name }) => name))}.`);
  const half = table.columns.find(
    ({ sample }) => sample.length > 0 && sample.every((cell) => /^[ap]m$/i.test(cell)),
  );
  const zones = table.columns.find(({ name, sample }) => namesTimeZone(name) && sample.length > 0);
  const offset = zones?.sample.every((cell) => offsetMsIn(cell) !== undefined) ? zones : undefined;
  const labels = [...chosen.map(({ label }) => label), offset ? '' : (zones?.sample[0] ?? '')];
  return { date, clock: chosen[1], half, offset, zone: labels.map(zoneIn).find(Boolean) };
}

export function offsetMsIn(cell: string): number | undefined {
  return splitStamp(`00:00 ${cell}`).offsetMs;
}

/** Returns the usual kind of time in a column, if times fill at least half of it. */
export function kindOfColumn(column: TableColumn): StampKind | undefined {
  // A serial number or a pressure can pass for a time, so numbers need a label too.
  const cells = isLabelledTime(column) ? column.sample : column.sample.filter((cell) => !isBareNumber(cell));
  const kinds = cells.flatMap((cell) => kindOfStamp(cell) ?? []).sort();
  return kinds.length * 2 >= column.sample.length ? kinds[Math.floor(kinds.length / 2)] : undefined;
}

function isLabelledTime(column: TableColumn): boolean {
  return namesTime(column.label) || zoneIn(column.label) !== undefined;
}

function isAllMidnights({ sample }: TableColumn): boolean {
  return sample.every((cell) => !splitStamp(cell).clockMs);
}

function zoneIn(label: string): Zone | undefined {
  const place = label
    .slice(0, MAX_NAME_LENGTH)
    .match(/[A-Z][A-Za-z]+(\/[A-Z][\w+-]+)+/g)
    ?.find(IANAZone.isValidZone);
  if (place) return IANAZone.create(place);
  // Neither an offset that has lost its sign, as in "GMT 05:00", nor a pair such as "GMT/BST" states one.
  const fixed = /(?<![a-z]|ST\/)(?:UTC|GMT)(?![a-z]|[\s_]*\d|\/\w+ST\b)\s*(?:([+-]\d\d?):?(\d\d)?)?/i.exec(
    label.replace(/[−–]/g, '-'),
  );
  return fixed ? FixedOffsetZone.parseSpecifier(`UTC${fixed[1] ?? '+0'}:${fixed[2] ?? '00'}`) : undefined;
}

function noTimes(table: CsvTable, clock: TableColumn | undefined, date: TableColumn | undefined): InputError {
  const advice = 'Write times like 2024-01-31 08:30.';
  if (!table.columns.some(({ label }) => mentionsCo2(label) || namesValue(label)))
    return new NoRecording(`Line ${table.headerLine}: the file holds no CO2 column, and no column of times.`);
  if (date) return new InputError(`Column ${quote(date.name)} has dates but no time of day. ${advice}`);
  if (clock) return new InputError(`Column ${quote(clock.name)} has times of day but no date. ${advice}`);
  const named = table.columns.find(({ name, sample }) => namesTime(name) && sample.length > 0);
  return new InputError(
    named
      ? `Column ${quote(named.name)}, under line ${table.headerLine}, holds ${quote(named.sample[0] ?? '')}, which is not a date and time. ${advice}`
      : `No column under the header on line ${table.headerLine} holds a date and time. ${advice}`,
  );
}

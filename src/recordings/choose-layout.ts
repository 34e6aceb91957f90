import { InputError } from '../common/errors.ts';
import { columnLayout } from './column-layout.ts';
import { findIdentities, findLabels } from './label-columns.ts';
import type { TableLayout } from './layout.ts';
import { type LongColumns, longLayout } from './long-layout.ts';
import {
  maximaAmong,
  mayNameSeries,
  namesField,
  namesTime,
  namesUnit,
  namesValue,
  type Quantity,
  quantityIn,
} from './names.ts';
import { Notes, quote, quoteAll } from './notes.ts';
import { columnNamed, findQuantities, quantityOfColumn } from './quantity-columns.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';
import { kindOfColumn } from './time-columns.ts';
import type { Times } from './time-reader.ts';
import { holdsNumbers } from './values.ts';

/** A table is long if one column holds all its values and others say what they are. Otherwise each has its own. */
export async function chooseLayout(
  table: CsvTable,
  co2Column: string | undefined,
  times: Times,
  notes: Notes,
): Promise<TableLayout> {
  const labelsBeside = async (known: TableColumn[], values: TableColumn[]): Promise<TableColumn[]> => {
    // A first pass through the rows must not count what the second one will.
    const labels = await findLabels(table, [...new Set(known)], values, times.reader(new Notes()));
    if (labels.length > 0)
      notes.add(`Told rooms or sensors apart by ${quoteAll(namesOf(labels))}, ignoring case.`);
    return labels;
  };
  const identities = findIdentities(table, notes);
  const long = findValues(table, co2Column);
  if (long) {
    const said = table.columns.filter((column) => column !== long.value && describesValues(column));
    const labels = await labelsBeside([...identities, ...said], [long.value]);
    if (labels.length > 0) {
      const others = table.columns.filter(
        (one) => one !== long.value && /^(min|max|mean|state)$/i.test(one.name),
      );
      if (others.length > 0)
        notes.add(`Took the values from ${quote(long.value.name)}, not ${quoteAll(namesOf(others))}.`);
      return longLayout({ ...long, labels }, notes);
    }
  }
  const quantities = await findQuantities(table, co2Column, notes);
  const co2Columns = quantities.map(({ co2 }) => co2);
  checkOneClock(table, times.column, co2Columns);
  return columnLayout(table, quantities, await labelsBeside(identities, co2Columns), notes);
}

/** Trend logs set side by side each have their own times, and one's readings must not take another's. */
function checkOneClock(
  { columns, headerLine }: CsvTable,
  time: TableColumn,
  co2Columns: TableColumn[],
): void {
  const between = columns.slice(time.index + 1, Math.max(...co2Columns.map(({ index }) => index)));
  const rival = between.find(
    (column) =>
      (column.name === time.name || co2Columns.some(({ index }) => index < column.index)) &&
      kindOfColumn(column) === kindOfColumn(time) &&
      column.sample.some((cell, at) => cell !== time.sample[at]),
  );
  if (!rival) return;
  throw new InputError(
    `Line ${headerLine}: columns ${time.index + 1} and ${rival.index + 1} hold different times, so tables stand side by side. Save each as a file or a sheet of its own.`,
  );
}

function findValues(table: CsvTable, co2Column: string | undefined): Omit<LongColumns, 'labels'> | undefined {
  const { columns } = table;
  const chosen = co2Column === undefined ? undefined : columnNamed(table, co2Column);
  const holds = (quantity: Quantity): boolean =>
    columns.some(({ label }) => quantityOfColumn(label) === quantity);
  const listsSeries = columns.some(({ name }) => namesField(name) || mayNameSeries(name));
  const choosesSeveral = !chosen && co2Column?.split(',').every((one) => columnNamed(table, one));
  const hasChannels =
    columns.filter(({ name }) => namesValue(name)).length > 1 &&
    columns.filter(({ name }) => namesUnit(name)).length > 1;
  if (holds('co2') || (holds('temperature') && !listsSeries) || choosesSeveral || hasChannels)
    return undefined;
  const [only, ...more] = columns.filter(
    (column) => holdsNumbers(column) && !namesTime(column.name) && !quantityIn(column.name),
  );
  const named = columns.filter(({ name }) => namesValue(name));
  const value = chosen ?? named.find(holdsNumbers) ?? named[0] ?? (more.length === 0 ? only : undefined);
  const maximum = value && maximaAmong(columns)(value.name);
  return (
    value && { value, maximum, isChosen: chosen !== undefined, chosenSeries: chosen ? undefined : co2Column }
  );
}

function describesValues({ name, sample }: TableColumn): boolean {
  if (namesField(name) || mayNameSeries(name) || namesUnit(name)) return true;
  return sample.length > 0 && [...new Set(sample)].some(quantityIn);
}

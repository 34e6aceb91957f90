import { columnLayout } from './column-layout.ts';
import { findIdentities, findLabels } from './label-columns.ts';
import type { TableLayout } from './layout.ts';
import { type LongColumns, longLayout } from './long-layout.ts';
import { mayNameSeries, namesField, namesTime, namesValue, type Quantity, quantityIn } from './names.ts';
import { type Notes, quoteAll } from './notes.ts';
import { columnNamed, findQuantities } from './quantity-columns.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';
import type { TimeReader } from './time-reader.ts';
import { holdsNumbers } from './values.ts';

/** A table is long if one column holds all its values and others say what they are. Otherwise each has its own. */
export async function chooseLayout(
  table: CsvTable,
  co2Column: string | undefined,
  readTime: TimeReader,
  notes: Notes,
): Promise<TableLayout> {
  const labelsBeside = async (known: TableColumn[], values: TableColumn[]): Promise<TableColumn[]> => {
    const labels = await findLabels(table, [...new Set(known)], values, readTime);
    if (labels.length > 0)
      notes.add(`Told rooms or sensors apart by ${quoteAll(namesOf(labels))}, ignoring case.`);
    return labels;
  };
  const identities = findIdentities(table, notes);
  const long = findValues(table, co2Column);
  if (long) {
    const said = table.columns.filter((column) => column !== long.value && describesValues(column));
    const labels = await labelsBeside([...identities, ...said], [long.value]);
    if (labels.length > 0) return longLayout({ ...long, labels }, notes);
  }
  const quantities = findQuantities(table, co2Column, notes);
  return columnLayout(
    table,
    quantities,
    await labelsBeside(
      identities,
      quantities.map(({ co2 }) => co2),
    ),
    notes,
  );
}

function findValues(table: CsvTable, co2Column: string | undefined): Omit<LongColumns, 'labels'> | undefined {
  const { columns } = table;
  const chosen = co2Column === undefined ? undefined : columnNamed(table, co2Column);
  const holds = (quantity: Quantity): boolean => columns.some(({ label }) => quantityIn(label) === quantity);
  const listsSeries = columns.some(({ name }) => namesField(name) || mayNameSeries(name));
  const choosesSeveral = !chosen && co2Column?.split(',').every((one) => columnNamed(table, one));
  if (holds('co2') || (holds('temperature') && !listsSeries) || choosesSeveral) return undefined;
  const [only, ...more] = columns.filter(
    (column) => holdsNumbers(column) && !namesTime(column.name) && !quantityIn(column.name),
  );
  const named = columns.filter(({ name }) => namesValue(name));
  const value = chosen ?? named.find(holdsNumbers) ?? named[0] ?? (more.length === 0 ? only : undefined);
  return value && { value, isChosen: chosen !== undefined, chosenSeries: chosen ? undefined : co2Column };
}

function describesValues({ name, sample }: TableColumn): boolean {
  if (namesField(name) || mayNameSeries(name) || /^(unit|einheit)/i.test(name)) return true;
  return sample.length > 0 && [...new Set(sample)].some(quantityIn);
}

import { InputError } from '../common/errors.ts';
import { otherPlaceTest, StaleLevels } from './misnamed-rooms.ts';
import {
  mayBeCo2,
  mayBeTemperature,
  mentionsCo2,
  namesCo2,
  namesTime,
  namesValue,
  placeIn,
  preferCorrected,
  type Quantity,
  quantityIn,
  twinKeyOf,
  wordsOf,
} from './names.ts';
import { Notes, quote, quoteAll } from './notes.ts';
import { describe, deviceKeyOf, type Label, labelsIn, namesFor } from './series-labels.ts';
import { NoRecording } from './sheet.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';
import { co2Reader, holdsNumbers, looksLikeCo2, parseNumber } from './values.ts';

/** Other gases that are measured in ppm stay far below this. */
const MIN_AIR_PPM = 300;

/** Holds the columns of one room. */
export interface Quantities {
  /** This is empty unless the table has a column for each room. */
  place: string;
  co2: TableColumn;
  /** This stands in where a corrected column has no value, as for a sensor that was never calibrated. */
  rawCo2: TableColumn | undefined;
  temperature: TableColumn | undefined;
}

export async function findQuantities(
  table: CsvTable,
  co2Column: string | undefined,
  notes: Notes,
): Promise<Quantities[]> {
  const columns = co2Column === undefined ? await findCo2(table, notes) : findChosen(table, co2Column);
  const thermometers = findThermometers(table);
  const unused = co2Column === undefined ? table.columns.filter((column) => !columns.includes(column)) : [];
  const twins = new Map(unused.filter(holdsNumbers).map((column) => [twinKeyOf(column.name), column]));
  const withTwin = (co2: TableColumn): Pick<Quantities, 'co2' | 'rawCo2'> => ({
    co2,
    rawCo2: mentionsCo2(co2.name) ? twins.get(twinKeyOf(co2.name)) : undefined,
  });
  if (columns.length === 1)
    return columns.map((co2) => ({
      place: '',
      ...withTwin(co2),
      temperature: chooseTemperature(thermometers, notes),
    }));
  notes.add(`Took each of ${quoteAll(namesOf(columns))} for a room of its own.`);
  const thermometerIn = new Map(thermometers.toReversed().map((column) => [placeKeyOf(column), column]));
  const tagged = namesFor(columns.map(({ name }) => tagsIn(name)));
  return columns.map((co2, at) => ({
    place:
      (tagsIn(co2.name).length > 0 ? tagged[at]?.name : placeIn(co2.name)) ||
      co2.name ||
      `column ${co2.index + 1}`,
    ...withTwin(co2),
    temperature: thermometerIn.get(placeKeyOf(co2)),
  }));
}

/** A dashboard names a column as it does a series: `co2 {room="Art"}`. */
function tagsIn(name: string): Label[] {
  return labelsIn('', name).filter(({ key }) => key !== '' && key !== '__name__');
}

function placeKeyOf({ name }: TableColumn): string {
  return deviceKeyOf(tagsIn(name)) || wordsOf(placeIn(name));
}

export function quantityOfColumn(name: string): Quantity | undefined {
  return name.includes('{') ? describe(labelsIn('__name__', name)).quantity : quantityIn(name);
}

function correctedAmong(columns: TableColumn[]): TableColumn[] {
  return preferCorrected(columns, ({ name }) => name, holdsNumbers);
}

/** The unit may stand in the header, under it or in each cell. */
function withUnit({ label, sample }: TableColumn): string {
  return `${label} ${sample.find((cell) => /^\d/.test(cell))?.replace(/^[\d\s.,]+/, '') ?? ''}`;
}

function findThermometers({ columns }: CsvTable): TableColumn[] {
  const named = columns.filter(({ name }) => quantityOfColumn(name) === 'temperature');
  return named.length > 0 ? named : columns.filter((column) => mayBeTemperature(withUnit(column)));
}

/** Where no column mentions CO2, it is known by its unit, by the table's title, or as a dashboard's rooms. */
function findUnnamedCo2({ columns, titles }: CsvTable, notes: Notes): TableColumn[] {
  const numeric = columns.filter((column) => holdsNumbers(column) && !namesTime(column.label));
  const possible = numeric.filter((column) => mayBeCo2(withUnit(column)));
  const valuesOf = ({ sample }: TableColumn): Float64Array => Float64Array.from(sample, parseNumber);
  const areAllRooms =
    numeric.length > 1 && possible.length === numeric.length && looksLikeCo2(possible.map(valuesOf));
  const clues: [string, TableColumn[]][] = [
    [
      'its unit',
      possible.filter(
        (one) => /\bppm\b/.test(wordsOf(withUnit(one))) && valuesOf(one).some((ppm) => ppm >= MIN_AIR_PPM),
      ),
    ],
    ['the title', titles.some(namesCo2) ? possible.filter(({ name }) => namesValue(name)) : []],
    ['its size', areAllRooms ? possible : []],
  ];
  const [clue, found = []] = clues.find(([, some]) => some.length > 0) ?? [];
  if (clue) notes.add(`Took ${quoteAll(namesOf(found))} for CO2 in ppm by ${clue}, as no column names it.`);
  return found;
}

async function findCo2(table: CsvTable, notes: Notes): Promise<TableColumn[]> {
  const mentions = table.columns.filter(({ name, label }) => mentionsCo2(name) || mentionsCo2(label));
  const named = mentions.filter(
    ({ name, label }) => quantityOfColumn(label) === 'co2' || wordsOf(name) === 'ppm',
  );
  // A column of words, such as a rating, is no rival to one of numbers.
  const numeric = named.filter(({ sample }) => sample.length === 0 || sample.some((cell) => /\d/.test(cell)));
  const measured =
    mentions.length === 0
      ? findUnnamedCo2(table, notes)
      : correctedAmong(numeric.length > 0 ? numeric : named);
  const where = `Line ${table.headerLine}`;
  const places = new Set(measured.map(placeKeyOf).filter(Boolean));
  if (measured.length > 1 && places.size < measured.length) {
    throw new InputError(
      `${where}: more than one column could be the CO2: ${quoteAll(namesOf(measured))}. Choose with --co2-column, by name or number. If each is a room, list them with commas.`,
    );
  }
  if (measured.length === 0) {
    throw new NoRecording(
      mentions.length > 0
        ? `${where}: no column is the room's measured CO2 in ppm. To use ${quoteAll(namesOf(mentions))} anyway, name one with --co2-column.`
        : `${where}: the file holds no CO2 column, only ${quoteAll(namesOf(table.columns))}. If one is CO2, name it with --co2-column, or list several with commas.`,
    );
  }
  const isElsewhere = otherPlaceTest(namesOf(measured));
  const doubtful = mentions.filter((column) => !measured.includes(column) && isElsewhere(column.name));
  const rooms = [...measured, ...(await withStaleAir(table, correctedAmong(doubtful)))];
  noteChoice('CO2', rooms, mentions, notes);
  return rooms;
}

/** It reads the whole file, since the sample may be of a night. */
async function withStaleAir(table: CsvTable, columns: TableColumn[]): Promise<TableColumn[]> {
  if (columns.length === 0) return [];
  const found = columns.map((column) => ({
    column,
    read: co2Reader(column.sample, new Notes()),
    levels: new StaleLevels(),
  }));
  for await (const rows of table.batches())
    for (const { cells, line } of rows)
      for (const { column, read, levels } of found) levels.add(read(cells[column.index] ?? '', line));
  return found.filter(({ levels }) => levels.showPeople).map(({ column }) => column);
}

/** Finds a column by its name, however that is spelt, or by its number. */
export function columnNamed({ columns }: CsvTable, wanted: string): TableColumn | undefined {
  const exact = columns.filter(({ name }) => name === wanted);
  const alike = exact.length > 0 ? exact : columns.filter(({ name }) => wordsOf(name) === wordsOf(wanted));
  return alike.length === 1 ? alike[0] : columns[Number(wanted) - 1];
}

function findChosen(table: CsvTable, typed: string): TableColumn[] {
  const { columns, headerLine } = table;
  const find = (wanted: string): TableColumn | undefined => columnNamed(table, wanted);
  // A name may itself hold a comma, as HOBO's do.
  const chosen = (find(typed) ? [typed] : typed.split(',')).map(find);
  if (chosen.every((column) => column !== undefined)) return [...new Set(chosen)];
  throw new InputError(
    `Line ${headerLine}: --co2-column ${quote(typed)} names no single column. Give one of ${quoteAll(namesOf(columns))}, or its number.`,
  );
}

function chooseTemperature(thermometers: TableColumn[], notes: Notes): TableColumn | undefined {
  const temperature = correctedAmong(thermometers).find(({ sample }) => sample.length > 0) ?? thermometers[0];
  if (temperature) noteChoice('the temperature', [temperature], thermometers, notes);
  else notes.add('Found no column of room temperatures.');
  return temperature;
}

function noteChoice(quantity: string, chosen: TableColumn[], candidates: TableColumn[], notes: Notes): void {
  const others = namesOf(candidates.filter((column) => !chosen.includes(column)));
  if (others.length > 0)
    notes.add(`Took ${quantity} from ${quoteAll(namesOf(chosen))}, not ${quoteAll(others)}.`);
}

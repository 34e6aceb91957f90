import { InputError } from '../common/errors.ts';
import { mentionsCo2, namesCo2, namesTemperature, placeIn, wordsOf } from './names.ts';
import { type Notes, quote, quoteAll } from './notes.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';

/** Holds the columns of one room. */
export interface Quantities {
  /** This is empty unless the table has a column for each room. */
  place: string;
  co2: TableColumn;
  temperature: TableColumn | undefined;
}

export function findQuantities(table: CsvTable, co2Column: string | undefined, notes: Notes): Quantities[] {
  const columns = co2Column === undefined ? findCo2(table, notes) : findChosen(table, co2Column);
  const thermometers = table.columns.filter(({ name }) => namesTemperature(name));
  if (columns.length === 1)
    return columns.map((co2) => ({ place: '', co2, temperature: chooseTemperature(thermometers, notes) }));
  notes.add(`Took each of ${quoteAll(namesOf(columns))} for a room of its own.`);
  const thermometerIn = new Map(
    thermometers.toReversed().map((column) => [wordsOf(placeIn(column.name)), column]),
  );
  return columns.map((co2) => ({
    place: placeIn(co2.name) || co2.name || `column ${co2.index + 1}`,
    co2,
    temperature: thermometerIn.get(wordsOf(placeIn(co2.name))),
  }));
}

function findCo2(table: CsvTable, notes: Notes): TableColumn[] {
  const mentions = table.columns.filter(({ name }) => mentionsCo2(name));
  const named = mentions.filter(({ name, label }) => namesCo2(label) || wordsOf(name) === 'ppm');
  // A column of words, such as a rating, is no rival to one of numbers.
  const numeric = named.filter(({ sample }) => sample.length === 0 || sample.some((cell) => /\d/.test(cell)));
  const measured = numeric.length > 0 ? numeric : named;
  const where = `Line ${table.headerLine}`;
  const places = new Set(measured.map(({ name }) => wordsOf(placeIn(name))).filter(Boolean));
  if (measured.length > 1 && places.size < measured.length) {
    throw new InputError(
      `${where}: more than one column could be the CO2: ${quoteAll(namesOf(measured))}. Choose with --co2-column, by name or number. If each is a room, list them with commas.`,
    );
  }
  if (measured.length === 0) {
    throw new InputError(
      mentions.length > 0
        ? `${where}: no column is the room's measured CO2 in ppm. To use ${quoteAll(namesOf(mentions))} anyway, name one with --co2-column.`
        : `${where}: the file holds no CO2 column, only ${quoteAll(namesOf(table.columns))}. If one is CO2, name it with --co2-column, or list several with commas.`,
    );
  }
  noteChoice('CO2', measured, mentions, notes);
  return measured;
}

function findChosen({ columns, headerLine }: CsvTable, typed: string): TableColumn[] {
  const find = (wanted: string): TableColumn | undefined => {
    const exact = columns.filter(({ name }) => name === wanted);
    const alike = exact.length > 0 ? exact : columns.filter(({ name }) => wordsOf(name) === wordsOf(wanted));
    return alike.length === 1 ? alike[0] : columns[Number(wanted) - 1];
  };
  // A name may itself hold a comma, as HOBO's do.
  const chosen = (find(typed) ? [typed] : typed.split(',')).map(find);
  if (chosen.every((column) => column !== undefined)) return [...new Set(chosen)];
  throw new InputError(
    `Line ${headerLine}: --co2-column ${quote(typed)} names no single column. Give one of ${quoteAll(namesOf(columns))}, or its number.`,
  );
}

function chooseTemperature(thermometers: TableColumn[], notes: Notes): TableColumn | undefined {
  const temperature = thermometers.find(({ sample }) => sample.length > 0) ?? thermometers[0];
  if (temperature) noteChoice('the temperature', [temperature], thermometers, notes);
  else notes.add('Found no column of room temperatures.');
  return temperature;
}

function noteChoice(quantity: string, chosen: TableColumn[], candidates: TableColumn[], notes: Notes): void {
  const others = namesOf(candidates.filter((column) => !chosen.includes(column)));
  if (others.length > 0)
    notes.add(`Took ${quantity} from ${quoteAll(namesOf(chosen))}, not ${quoteAll(others)}.`);
}

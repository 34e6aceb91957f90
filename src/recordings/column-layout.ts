import { InputError } from '../common/errors.ts';
import { cached } from './cached.ts';
import { checkSeriesCount, type Layout } from './layout.ts';
import { mentionsCo2, namesCo2, namesIdentity, namesTemperature, spellingOf, wordsOf } from './names.ts';
import { type Notes, quote, quoteAll, rowCount } from './notes.ts';
import type { Column, Table } from './table.ts';
import { Track } from './track.ts';
import { co2Reader, temperatureReader } from './values.ts';

interface Source {
  ids: string[];
  track: Track;
}

/** The usual table: a column for each quantity, and perhaps some that say whose row it is. */
export function columnLayout(table: Table, co2Column: string | undefined, notes: Notes): Layout {
  const co2 = co2Column === undefined ? findCo2(table, notes) : findChosen(table, co2Column);
  const temperature = findTemperature(table, notes);
  const identities = findIdentities(table, notes);
  const readCo2 = co2Reader(co2.sample, notes);
  const readTemperature = temperatureReader(temperature?.label ?? '', temperature?.sample ?? [], notes);
  const sources = new Map<string, Source>();
  const keyOf = cached(spellingOf);

  return {
    add({ line, cells }, time) {
      const ids = identities.map(({ index }) => cells[index] ?? '');
      const key = ids.map(keyOf).join('\n');
      let source = sources.get(key);
      if (!source) {
        source = { ids, track: new Track() };
        sources.set(key, source);
        checkSeriesCount(sources.size, line, namesOf(identities));
      }
      const temperatureC = temperature ? readTemperature(cells[temperature.index] ?? '', line) : Number.NaN;
      source.track.add(time, readCo2(cells[co2.index] ?? '', line), temperatureC);
    },

    finish() {
      const all = [...sources.values()].sort((a, b) => b.track.readings - a.track.readings);
      const nameOf = ({ ids }: Source): string => {
        // An id that every row shares tells nothing apart.
        const telling = ids.filter((id, at) => all.some((other) => keyOf(other.ids[at] ?? '') !== keyOf(id)));
        return (all.length > 1 ? telling : ids).filter(Boolean).join(' ') || 'room';
      };
      const without = all.filter(({ track }) => track.readings === 0);
      if (without.length > 0) {
        const rows = without.reduce((sum, { track }) => sum + track.rows, 0);
        notes.add(`Dropped ${rowCount(rows)} from sources with no CO2: ${quoteAll(without.map(nameOf))}.`);
      }
      const taken = new Set<string>();
      return all
        .filter(({ track }) => track.readings > 0)
        .map((source) => source.track.toSeries(unusedName(nameOf(source), taken)));
    },
  };
}

/** Different ids can read alike once joined, as "a b" and "c" do with "a" and "b c". */
function unusedName(name: string, taken: Set<string>): string {
  let unused = name;
  for (let number = 2; taken.has(unused); number++) unused = `${name} (${number})`;
  taken.add(unused);
  return unused;
}

function findCo2(table: Table, notes: Notes): Column {
  const mentions = table.columns.filter(({ name }) => mentionsCo2(name));
  const named = mentions.filter(({ name, label }) => namesCo2(label) || wordsOf(name) === 'ppm');
  // A column of words, such as a rating, is no rival to one of numbers.
  const numeric = named.filter(({ sample }) => sample.length === 0 || sample.some((cell) => /\d/.test(cell)));
  const measured = numeric.length > 0 ? numeric : named;
  const [co2] = measured;
  const where = `Line ${table.headerLine}`;
  if (measured.length > 1) {
    throw new InputError(
      `${where}: more than one column could be the CO2: ${quoteAll(namesOf(measured))}. Choose with --co2-column, by name or number.`,
    );
  }
  if (!co2) {
    throw new InputError(
      mentions.length > 0
        ? `${where}: no column is the room's measured CO2 in ppm. To use ${quoteAll(namesOf(mentions))} anyway, name one with --co2-column.`
        : `${where}: the file holds no CO2 column, only ${quoteAll(namesOf(table.columns))}. If one is CO2, name it with --co2-column.`,
    );
  }
  noteChoice('CO2', co2, mentions, notes);
  return co2;
}

function findChosen({ columns, headerLine }: Table, typed: string): Column {
  const exact = columns.filter(({ name }) => name === typed);
  const alike = exact.length > 0 ? exact : columns.filter(({ name }) => wordsOf(name) === wordsOf(typed));
  const chosen = alike.length === 1 ? alike[0] : columns[Number(typed) - 1];
  if (chosen) return chosen;
  throw new InputError(
    `Line ${headerLine}: --co2-column ${quote(typed)} names no single column. Give one of ${quoteAll(namesOf(columns))}, or its number.`,
  );
}

function findTemperature({ columns }: Table, notes: Notes): Column | undefined {
  const named = columns.filter(({ name }) => namesTemperature(name));
  const temperature = named.find(({ sample }) => sample.length > 0) ?? named[0];
  if (temperature) noteChoice('the temperature', temperature, named, notes);
  else notes.add('Found no column of room temperatures.');
  return temperature;
}

function findIdentities({ columns }: Table, notes: Notes): Column[] {
  const named = columns.filter(({ name }) => namesIdentity(name));
  // A database's `id` numbers the rows, and never repeats.
  const identities = named.filter(
    ({ name, sample }) => wordsOf(name) !== 'id' || new Set(sample).size < sample.length,
  );
  if (identities.length < named.length) notes.add('Took "id" for a row number, as it does not repeat.');
  if (identities.length > 0)
    notes.add(`Told rooms or sensors apart by ${quoteAll(namesOf(identities))}, ignoring case.`);
  return identities;
}

function noteChoice(quantity: string, chosen: Column, candidates: Column[], notes: Notes): void {
  const others = namesOf(candidates.filter((column) => column !== chosen));
  if (others.length > 0) notes.add(`Took ${quantity} from ${quote(chosen.name)}, not ${quoteAll(others)}.`);
}

function namesOf(columns: Column[]): string[] {
  return columns.map(({ name }) => name).filter(Boolean);
}

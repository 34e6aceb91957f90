import { cached } from './cached.ts';
import { checkSeriesCount, checkValueCount, type TableLayout } from './layout.ts';
import { namesIdentity, spellingOf, wordsOf } from './names.ts';
import { type Notes, quoteAll, rowCount } from './notes.ts';
import { findQuantities } from './quantity-columns.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';
import { Track } from './track.ts';
import { co2Reader, temperatureReader } from './values.ts';

interface Source {
  ids: string[];
  track: Track;
}

/**
 * Reads the usual table: a column for each quantity, perhaps for each room, and perhaps some that say whose row it
 * is.
 */
export function columnLayout(table: CsvTable, co2Column: string | undefined, notes: Notes): TableLayout {
  const rooms = findQuantities(table, co2Column, notes).map(({ place, co2, temperature }) => ({
    place,
    co2,
    temperature,
    readCo2: co2Reader(co2.sample, notes),
    readTemperature: temperatureReader(temperature?.label ?? '', temperature?.sample ?? [], notes),
    sources: new Map<string, Source>(),
  }));
  const identities = findIdentities(table, notes);
  const keyOf = cached(spellingOf);
  let sourceCount = 0;
  let valueCount = 0;

  return {
    add({ line, cells }, time) {
      const ids = identities.map(({ index }) => cells[index] ?? '');
      const key = ids.map(keyOf).join('\n');
      valueCount += rooms.length;
      checkValueCount(valueCount, line);
      for (const { place, co2, temperature, readCo2, readTemperature, sources } of rooms) {
        let source = sources.get(key);
        if (!source) {
          source = { ids: [...ids, place], track: new Track() };
          sources.set(key, source);
          checkSeriesCount(++sourceCount, line, namesOf(identities));
        }
        const temperatureC = temperature ? readTemperature(cells[temperature.index] ?? '', line) : Number.NaN;
        source.track.add(time, readCo2(cells[co2.index] ?? '', line), temperatureC);
      }
    },

    finish() {
      const all = rooms
        .flatMap(({ sources }) => [...sources.values()])
        .sort((a, b) => b.track.readings - a.track.readings);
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

function findIdentities({ columns }: CsvTable, notes: Notes): TableColumn[] {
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

import { cached } from './cached.ts';
import { checkSeriesCount, checkValueCount, type TableLayout, unusedName } from './layout.ts';
import { namesOutdoorTemperature, namesRoom, spellingOf, wordsOf } from './names.ts';
import { type Notes, quoteAll, rowCount } from './notes.ts';
import type { Quantities } from './quantity-columns.ts';
import { labelsIn } from './series-labels.ts';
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
export function columnLayout(
  table: CsvTable,
  quantities: Quantities[],
  identities: TableColumn[],
  notes: Notes,
): TableLayout {
  const rooms = quantities.map(({ place, co2, temperature }) => ({
    place,
    co2,
    temperature,
    readCo2: co2Reader(co2.sample, notes),
    readTemperature: temperatureReader(temperature?.label ?? '', temperature?.sample ?? [], notes),
    sources: new Map<string, Source>(),
  }));
  const outdoorColumn = table.columns.find(({ name }) => namesOutdoorTemperature(name));
  const readOutdoorC = temperatureReader(outdoorColumn?.label ?? '', outdoorColumn?.sample ?? [], notes);
  const outdoorTrack = new Track();
  const keyOf = cached(spellingOf);
  let sourceCount = 0;
  let valueCount = 0;

  return {
    add({ line, cells }, time) {
      const ids = identities.map(({ index }) => cells[index] ?? '');
      const key = ids.map(keyOf).join('\n');
      if (outdoorColumn)
        outdoorTrack.add(time, Number.NaN, readOutdoorC(cells[outdoorColumn.index] ?? '', line));
      valueCount += rooms.length;
      checkValueCount(valueCount, line);
      for (const { place, co2, temperature, readCo2, readTemperature, sources } of rooms) {
        let source = sources.get(key);
        if (!source) {
          source = { ids: [...ids.map(withoutTagNames), place], track: new Track() };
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
      const nameAt = identities.findIndex(({ name }) => namesRoom(name) && / name$/.test(wordsOf(name)));
      const areNamesEnough = new Set(all.map(({ ids }) => ids[nameAt]).filter(Boolean)).size === all.length;
      const nameOf = ({ ids }: Source): string => {
        if (areNamesEnough) return ids[nameAt] as string;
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
      const isRoom =
        rooms.length > 1 || identities.some(({ name, sample }) => namesRoom(name) && sample.length > 0);
      const outdoor = outdoorColumn && outdoorTrack.toSeries(outdoorColumn.name);
      return all
        .filter(({ track }) => track.readings > 0)
        .map((source) => ({ ...source.track.toSeries(unusedName(nameOf(source), taken)), isRoom, outdoor }));
    },
  };
}

function withoutTagNames(cell: string): string {
  return labelsIn('', cell)
    .map(({ value }) => value)
    .join(' ');
}

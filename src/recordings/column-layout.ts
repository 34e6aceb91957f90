import { InputError } from '../common/errors.ts';
import { cached } from './cached.ts';
import type { CsvRow } from './csv-file.ts';
import { type TableLayout, unusedName } from './layout.ts';
import { LIMITS } from './limits.ts';
import { maximaAmong, namesOutdoorTemperature, namesRoom, spellingOf, wordsOf } from './names.ts';
import { type Notes, quoteAll, rowCount } from './notes.ts';
import type { Quantities } from './quantity-columns.ts';
import { labelsIn } from './series-labels.ts';
import { Sources } from './sources.ts';
import type { CsvTable, TableColumn } from './table.ts';
import { Track } from './track.ts';
import { co2Reader, parseNumber, temperatureReader } from './values.ts';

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
  const maximumOf = maximaAmong(table.columns);
  const rooms = quantities.map(({ place, co2, rawCo2, temperature }) => ({
    place,
    temperature,
    maximum: maximumOf(co2.name),
    readCo2: rowReader(co2, rawCo2, notes),
    readTemperature: temperatureReader(temperature?.label ?? '', temperature?.sample ?? [], notes),
  }));
  const outdoorColumn = table.columns.find(({ name }) => namesOutdoorTemperature(name));
  const readOutdoorC = temperatureReader(outdoorColumn?.label ?? '', outdoorColumn?.sample ?? [], notes);
  const outdoorTrack = new Track();
  const keyOf = cached(spellingOf);
  const open = (ids: string[]): Source[] =>
    rooms.map(({ place }) => ({ ids: [...ids.map(withoutTagNames), place], track: new Track() }));
  const sources = new Sources(identities, open, rooms.length);
  let valueCount = 0;

  return {
    add(row, time) {
      const { line, cells } = row;
      if (outdoorColumn)
        outdoorTrack.add(time, Number.NaN, readOutdoorC(cells[outdoorColumn.index] ?? '', line));
      valueCount += rooms.length;
      checkValueCount(valueCount, line);
      const ofRow = sources.of(row);
      rooms.forEach(({ temperature, maximum, readCo2, readTemperature }, at) => {
        const temperatureC = temperature ? readTemperature(cells[temperature.index] ?? '', line) : Number.NaN;
        ofRow[at]?.track.add(time, readCo2(row), temperatureC);
        if (maximum) ofRow[at]?.track.addMaximum(parseNumber(cells[maximum.index] ?? ''));
      });
    },

    finish() {
      const all = sources
        .all()
        .flat()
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

function rowReader(co2: TableColumn, raw: TableColumn | undefined, notes: Notes): (row: CsvRow) => number {
  const read = co2Reader(co2.sample, notes);
  return ({ line, cells }) => {
    const cell = cells[co2.index] ?? '';
    const rawCell = raw && !/\d/.test(cell) && cells[raw.index];
    if (rawCell) notes.count('Took the raw CO2 where there is no corrected one', line, rawCell);
    return read(rawCell || cell, line);
  };
}

/** A column for each room multiplies what a line holds. */
function checkValueCount(count: number, line: number): void {
  if (count <= LIMITS.lines) return;
  throw new InputError(
    `Line ${line}: the readings are over the limit of ${LIMITS.lines / 1e6} million. Export a shorter period, or choose rooms with --co2-column.`,
  );
}

function withoutTagNames(cell: string): string {
  return labelsIn('', cell)
    .map(({ value }) => value)
    .join(' ');
}

import { InputError } from '../common/errors.ts';
import { checkSeriesCount, type TableLayout } from './layout.ts';
import { deviceOf, namesCo2, namesTemperature, wordsOf } from './names.ts';
import { type Notes, quote, quoteAll, rowCount } from './notes.ts';
import type { CsvTable } from './table.ts';
import { type Series, Track } from './track.ts';
import { co2Reader, temperatureReader, type ValueReader } from './values.ts';

interface Entity {
  id: string;
  rows: number;
  /** This is absent for an entity of no use to us, whose rows are only counted. */
  kept?: { quantity: 'co2' | 'temperature'; read: ValueReader; track: Track } | undefined;
}

/** Reads Home Assistant's history, which has a row for each change of state. Gives nothing for other tables. */
export function entityLayout(
  table: CsvTable,
  co2Entity: string | undefined,
  notes: Notes,
): TableLayout | undefined {
  const idColumn = table.columns.find(({ name }) => wordsOf(name) === 'entity id');
  const stateColumn = table.columns.find(({ name }) => wordsOf(name) === 'state');
  if (!idColumn || !stateColumn) return undefined;
  const readCo2 = co2Reader(stateColumn.sample, notes);
  const entities = new Map<string, Entity>();

  function keep(id: string): Entity['kept'] {
    const isSensor = !/^(?!sensor\.)\w+\./.test(id);
    if (co2Entity === undefined ? isSensor && namesCo2(id) : id === co2Entity) {
      return { quantity: 'co2', read: readCo2, track: new Track() };
    }
    if (!isSensor || !namesTemperature(id)) return undefined;
    return { quantity: 'temperature', read: temperatureReader('', [], notes), track: new Track() };
  }

  return {
    add({ line, cells }, time) {
      const id = cells[idColumn.index] ?? '';
      let entity = entities.get(id);
      if (!entity) {
        entity = { id, rows: 0, kept: keep(id) };
        entities.set(id, entity);
        checkSeriesCount(entities.size, line, [idColumn.name]);
      }
      entity.rows++;
      if (!entity.kept) return;
      const value = entity.kept.read(cells[stateColumn.index] ?? '', line);
      if (entity.kept.quantity === 'co2') entity.kept.track.add(time, value, Number.NaN);
      else entity.kept.track.add(time, Number.NaN, value);
    },

    finish: () => pairByDevice([...entities.values()], co2Entity, notes),
  };
}

function pairByDevice(entities: Entity[], co2Entity: string | undefined, notes: Notes): Series[] {
  if (!entities.some(({ kept }) => kept?.quantity === 'co2')) {
    const missing = co2Entity === undefined ? 'CO2' : quote(co2Entity);
    throw new InputError(
      `The file holds no ${missing}, only ${quoteAll(entities.map(({ id }) => id))}. If one is CO2, name it with --co2-column.`,
    );
  }
  const thermometers = new Map(
    entities
      .filter(({ kept }) => kept?.quantity === 'temperature')
      .map((entity) => [deviceOf(entity.id), entity]),
  );
  const unused = new Set(entities);
  const paired: string[] = [];
  const series = entities
    .toSorted((a, b) => (b.kept?.track.readings ?? 0) - (a.kept?.track.readings ?? 0))
    .flatMap((entity) => {
      if (!entity.kept?.track.readings) return [];
      unused.delete(entity);
      const co2 = entity.kept.track.toSeries(entity.id);
      const thermometer = thermometers.get(deviceOf(entity.id));
      if (!thermometer?.kept) return co2;
      unused.delete(thermometer);
      paired.push(thermometer.id);
      return joined(co2, thermometer.kept.track.toSeries(thermometer.id));
    });
  if (paired.length > 0)
    notes.add(`Joined each of ${quoteAll(paired)} to the CO2 entity of the same device.`);
  if (unused.size > 0) {
    const rows = [...unused].reduce((sum, entity) => sum + entity.rows, 0);
    notes.add(`Dropped ${rowCount(rows)} of other entities: ${quoteAll([...unused].map(({ id }) => id))}.`);
  }
  return series;
}

/** Interleaves by time, so that two entities that are each in order need no sorting. */
function joined(co2: Series, thermometer: Series): Series {
  const length = co2.timesMs.length + thermometer.timesMs.length;
  const timesMs = new Float64Array(length);
  const co2Ppm = new Float64Array(length).fill(Number.NaN);
  const temperatureC = new Float64Array(length).fill(Number.NaN);
  let co2At = 0;
  for (let at = 0; at < length; at++) {
    const co2Ms = co2.timesMs[co2At] ?? Number.POSITIVE_INFINITY;
    const thermometerMs = thermometer.timesMs[at - co2At] ?? Number.POSITIVE_INFINITY;
    timesMs[at] = Math.min(co2Ms, thermometerMs);
    if (co2Ms <= thermometerMs) co2Ppm[at] = co2.co2Ppm[co2At++] as number;
    else temperatureC[at] = thermometer.temperatureC[at - co2At] as number;
  }
  return { name: co2.name, timesMs, co2Ppm, temperatureC };
}

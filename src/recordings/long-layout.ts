import { type TableLayout, unusedName } from './layout.ts';
import { otherPlaceTest, StaleLevels } from './misnamed-rooms.ts';
import { mayNameMeasuredCo2, namesOutdoors, preferCorrected, quantityIn } from './names.ts';
import { Notes, quote, quoteAll, rowCount } from './notes.ts';
import { type Described, describe, deviceKeyOf, labelsIn, namesFor } from './series-labels.ts';
import { NoRecording } from './sheet.ts';
import { Sources } from './sources.ts';
import type { TableColumn } from './table.ts';
import { type Series, Track } from './track.ts';
import { co2Reader, looksLikeCo2, parseNumber, temperatureReader, type ValueReader } from './values.ts';

interface Source extends Described {
  /** This is its labels as the file writes them. */
  id: string;
  rows: number;
  track: Track;
  /** This is absent for a source of no use to us, whose rows are only counted. */
  read: ValueReader | undefined;
}

export interface LongColumns {
  value: TableColumn;
  /** This holds each interval's highest reading, where the values are means. */
  maximum: TableColumn | undefined;
  labels: TableColumn[];
  /** The user has said that the column of values holds CO2. */
  isChosen: boolean;
  /** The user has named one series, such as a Home Assistant entity. */
  chosenSeries: string | undefined;
}

/** Reads a table with one value in each row, and labels that say what and whose it is, as databases export. */
export function longLayout(columns: LongColumns, notes: Notes): TableLayout {
  const { value, maximum, labels, chosenSeries } = columns;
  const readCo2 = co2Reader(value.sample, notes);
  const readUnnamed = co2Reader(value.sample, new Notes());
  const sources = new Sources(labels, open);

  function open(ids: string[]): Source {
    const id = ids.filter(Boolean).join(' ');
    const described = describe(labels.flatMap(({ name }, at) => labelsIn(name, ids[at] ?? '')));
    let { quantity } = described;
    if (chosenSeries !== undefined && ids.includes(chosenSeries)) quantity = 'co2';
    else if (chosenSeries !== undefined && quantity !== 'temperature') quantity = 'other';
    const readers = {
      co2: readCo2,
      temperature: temperatureReader(unitIn(ids), [], notes),
      other:
        chosenSeries === undefined && (mayNameMeasuredCo2(id) || namesOutdoorsAlone(id))
          ? readUnnamed
          : undefined,
    };
    const read = quantity ? readers[quantity] : readUnnamed;
    return { ...described, quantity, id, rows: 0, track: new Track(), read };
  }

  return {
    add(row, time) {
      const source = sources.of(row);
      source.rows++;
      if (!source.read) return;
      const read = source.read(row.cells[value.index] ?? '', row.line);
      if (source.quantity === 'temperature') source.track.add(time, Number.NaN, read);
      else source.track.add(time, read, Number.NaN);
      if (maximum) source.track.addMaximum(parseNumber(row.cells[maximum.index] ?? ''));
    },

    finish() {
      const all = sources.all();
      const used = preferCorrected(
        all,
        ({ id }) => id,
        ({ quantity, track }) => quantity !== 'co2' || track.readings > 0,
      );
      const series = pairByDevice(chooseCo2(used, columns, notes), used, notes);
      if (used.length < all.length) notes.add('Took the corrected series, and not their raw twins.');
      return series;
    },
  };
}

/** A lone letter is no unit here, since it may be a room's name. */
function unitIn(ids: string[]): string {
  return /(°|deg ?)[CF]\b|celsius|fahrenheit/i.exec(ids.join(' '))?.[0] ?? '';
}

/** A dashboard may name its series after the rooms alone. They are CO2 if the user says so, or if they all look it. */
function chooseCo2(all: Source[], { value, isChosen, chosenSeries }: LongColumns, notes: Notes): Source[] {
  const named = all.filter(({ quantity }) => quantity === 'co2');
  if (named.length > 0) return [...named, ...misnamedBeside(named, all)];
  const unnamed = all.filter(({ quantity, id, track }) =>
    quantity
      ? namesOutdoorsAlone(id) && showsPeople(track) && looksLikeCo2([track.co2Ppm])
      : track.readings > 0,
  );
  if (unnamed.length > 0 && isChosen) return unnamed;
  if (unnamed.length > 0 && looksLikeCo2(unnamed.map(({ track }) => track.co2Ppm))) {
    notes.add(`Took ${quote(value.name)} for CO2 in ppm by its size, as nothing names the quantity.`);
    return unnamed;
  }
  const missing = chosenSeries === undefined ? 'CO2' : quote(chosenSeries);
  throw new NoRecording(
    `The file holds no ${missing}, only ${quoteAll(all.map(({ id }) => id))}. If one is CO2, name it with --co2-column. If all are, name ${quote(value.name)}.`,
  );
}

function misnamedBeside(named: Source[], all: Source[]): Source[] {
  const isElsewhere = otherPlaceTest(named.map(({ id }) => id));
  return all.filter(
    ({ quantity, id, track }) => quantity === 'other' && isElsewhere(id) && showsPeople(track),
  );
}

function namesOutdoorsAlone(id: string): boolean {
  return namesOutdoors(id) && !quantityIn(id);
}

function showsPeople({ co2Ppm }: Track): boolean {
  const levels = new StaleLevels();
  for (const ppm of co2Ppm) levels.add(ppm);
  return levels.showPeople;
}

function pairByDevice(co2Sources: Source[], all: Source[], notes: Notes): Series[] {
  const thermometers = new Map(
    all.filter(({ quantity }) => quantity === 'temperature').map((one) => [deviceKeyOf(one.owner), one]),
  );
  const measured = co2Sources
    .filter(({ track }) => track.readings > 0)
    .sort((a, b) => b.track.readings - a.track.readings);
  const names = namesFor(measured.map(({ owner }) => owner));
  const unused = new Set(all);
  const paired: string[] = [];
  const taken = new Set<string>();
  const series = measured.map((source, at) => {
    const { name = '', isRoom } = names[at] ?? {};
    const co2 = { ...source.track.toSeries(unusedName(name, taken)), isRoom };
    const thermometer = thermometers.get(deviceKeyOf(source.owner));
    unused.delete(source);
    if (!thermometer) return co2;
    unused.delete(thermometer);
    paired.push(thermometer.id);
    return joined(co2, thermometer.track.toSeries(thermometer.id));
  });
  if (paired.length > 0) notes.add(`Joined each of ${quoteAll(paired)} to the CO2 of the same device.`);
  if (unused.size > 0) {
    const rows = [...unused].reduce((sum, source) => sum + source.rows, 0);
    notes.add(`Dropped ${rowCount(rows)} of other series: ${quoteAll([...unused].map(({ id }) => id))}.`);
  }
  return series;
}

/** Interleaves by time, so that two series that are each in order need no sorting. */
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
  return { ...co2, timesMs, co2Ppm, temperatureC };
}

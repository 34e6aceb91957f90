import { HOUR_MS } from '../time/clock.ts';
import { LIMITS } from './limits.ts';
import {
  mayNameSeries,
  namesClass,
  namesIdentity,
  namesRemark,
  namesTimeZone,
  quantityIn,
  wordsOf,
} from './names.ts';
import { type Notes, quoteAll } from './notes.ts';
import { Sources } from './sources.ts';
import { kindOfStamp } from './stamps.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';
import type { TimeReader } from './time-reader.ts';
import { holdsNumbers } from './values.ts';

/** Each is found by a pass through the file. */
const MAX_UNNAMED_LABELS = 3;
/** Fewer changes than this may be chance. */
const MIN_TURNS = 3;
/** Sensors that take turns change in nearly every row, and a noisy measurement in half of them. */
const MIN_TURN_SHARE = 0.6;
/** A logger stays longer than this in a room that it is to judge. */
const MIN_STAY_MS = HOUR_MS;
/** A shorter count may be that of rooms 1, 2 and 3. */
const MIN_COUNTED_ROWS = 100;

/**
 * Finds the columns that say whose row it is. Most are known by name. Any other column counts if its values take
 * turns, if time starts again when it changes, or if each has one long stay, which a remark or a rating does not do.
 */
export async function findLabels(
  table: CsvTable,
  known: TableColumn[],
  values: TableColumn[],
  readTime: TimeReader,
): Promise<TableColumn[]> {
  const labels = [...known];
  const times = table.columns.filter(({ sample }) => sample.slice(0, 5).some(kindOfStamp));
  const taken = new Set([...known, ...values]);
  const timeCount = Math.max(...times.map(({ sample }) => new Set(sample).size));
  let candidates = table.columns.filter(
    (column) =>
      !taken.has(column) &&
      (mayNameSeries(column.name) || (!times.includes(column) && mayBeLabel(column, timeCount))),
  );
  while (candidates.length > 0 && labels.length < known.length + MAX_UNNAMED_LABELS) {
    const changes = await countChanges(table, labels, candidates, readTime);
    const telling = changes.filter((change) => change.tellsApart).sort((a, b) => b.rank - a.rank);
    const [best, ...others] = telling.map(({ column }) => column);
    if (best) labels.push(best);
    candidates = others;
  }
  return labels.sort((a, b) => a.index - b.index);
}

export function findIdentities({ columns }: CsvTable, notes: Notes): TableColumn[] {
  const named = columns.filter(({ name }) => namesIdentity(name));
  const counters = named.filter(numbersRows);
  if (counters.length > 0)
    notes.add(`Took ${quoteAll(namesOf(counters))} for a row number, as it does not repeat.`);
  return named.filter((column) => !counters.includes(column));
}

/** A database's `id` never repeats, and some meters count their rows under "Place". */
function numbersRows({ name, sample }: TableColumn): boolean {
  if (wordsOf(name) === 'id') return new Set(sample).size === sample.length;
  return sample.length >= MIN_COUNTED_ROWS && sample.every((cell, at) => Number(cell) === at + 1);
}

function mayBeLabel(column: TableColumn, timeCount: number): boolean {
  const { name, sample } = column;
  const valueCount = new Set(sample).size;
  // What never repeats is a remark, or the id of a row.
  if (valueCount === sample.length || namesTimeZone(name)) return false;
  if (!holdsNumbers(column) || namesClass(name)) return true;
  // A room's number stays the same, comes once with each time, or comes round in turn.
  const isRegular = valueCount * (timeCount - 1) <= sample.length || comesInTurn(sample);
  // InfluxDB's `table` numbers the series.
  return isRegular && !quantityIn(name) && name !== 'table';
}

/** A first look, which spares a pass through the file for each column of measurements. The first round cannot count. */
function comesInTurn(sample: string[]): boolean {
  const turns = sample.filter((cell, at) => {
    const first = sample.indexOf(cell);
    return first < at && cell !== sample[at + 1] && sample[first + 1] === sample[at + 1];
  });
  return turns.length > (MIN_TURN_SHARE * sample.length) / 2;
}

/** How one column changes from each row to the next of the same known labels. */
class Changes {
  private readonly isNumeric: boolean;
  private readonly isClass: boolean;
  private steps = 0;
  private changes = 0;
  private turns = 0;
  /** Each is the steps forward in time, less those back. */
  private drift = 0;
  private driftAtChanges = 0;
  /** Holds what last came after each value. */
  private readonly successors = new Map<string, string>();
  private stayMs = 0;
  /** So far one logger may have gone from room to room. */
  private mayBeTour: boolean;

  constructor(readonly column: TableColumn) {
    this.isNumeric = holdsNumbers(column);
    this.isClass = namesClass(column.name);
    this.mayBeTour = this.isClass || (!this.isNumeric && !namesRemark(column.name));
  }

  add(before: string[], cells: string[], stepMs: number): void {
    const [from, to] = [before[this.column.index], cells[this.column.index]];
    if (!from || !to) {
      this.mayBeTour = false;
      return;
    }
    this.steps++;
    this.drift += Math.sign(stepMs);
    if (from === to) this.stayMs += Math.abs(stepMs);
    else this.addChange(from, to, stepMs);
  }

  private addChange(from: string, to: string, stepMs: number): void {
    const { successors } = this;
    this.changes++;
    this.driftAtChanges += Math.sign(stepMs);
    // A measurement may change in every row too, but neither within one moment nor in a fixed round.
    if (!this.isNumeric || stepMs === 0 || successors.get(from) === to) this.turns++;
    this.mayBeTour &&= this.stayMs >= MIN_STAY_MS && (this.isClass || !successors.has(to));
    this.stayMs = 0;
    if (successors.size < LIMITS.series) successors.set(from, to);
  }

  get tellsApart(): boolean {
    const { steps, changes, turns, drift, driftAtChanges } = this;
    if (changes === 0) return false;
    const takesTurns = turns >= MIN_TURNS && turns > MIN_TURN_SHARE * steps;
    const startsAgain = -Math.sign(drift - driftAtChanges) * driftAtChanges >= 0.9 * changes;
    const isTour = this.mayBeTour && this.stayMs >= MIN_STAY_MS;
    return takesTurns || startsAgain || isTour || mayNameSeries(this.column.name);
  }

  get rank(): number {
    return this.changes / this.steps + Number(mayNameSeries(this.column.name));
  }
}

async function countChanges(
  table: CsvTable,
  labels: TableColumn[],
  candidates: TableColumn[],
  readTime: TimeReader,
): Promise<Changes[]> {
  const changes = candidates.map((column) => new Changes(column));
  const lastRows = new Sources(labels, (): { cells?: string[]; timeMs: number } => ({ timeMs: 0 }));
  for await (const rows of table.batches()) {
    for (const row of rows) {
      const time = readTime(row);
      // The hour that the clocks repeat would look like a fresh start.
      if (!time || time.repeatMs > 0) continue;
      const last = lastRows.of(row);
      if (last.cells)
        for (const change of changes) change.add(last.cells, row.cells, time.timeMs - last.timeMs);
      last.cells = row.cells;
      last.timeMs = time.timeMs;
    }
  }
  return changes;
}

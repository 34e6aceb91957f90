import { cached } from './cached.ts';
import { checkSeriesCount } from './layout.ts';
import { mayNameSeries, namesIdentity, quantityIn, spellingOf, wordsOf } from './names.ts';
import type { Notes } from './notes.ts';
import { kindOfStamp } from './stamps.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';
import type { TimeReader } from './time-reader.ts';
import { holdsNumbers } from './values.ts';

/** Each is found by a pass through the file. */
const MAX_UNNAMED_LABELS = 3;
/** Fewer changes than this may be chance. */
const MIN_TURNS = 3;

/**
 * Finds the columns that say whose row it is. Most are known by name. Any other column counts if its
 * values take turns, or if time starts again when it changes, which a remark or a rating does not do.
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
  // A database's `id` numbers the rows, and never repeats.
  const identities = named.filter(
    ({ name, sample }) => wordsOf(name) !== 'id' || new Set(sample).size < sample.length,
  );
  if (identities.length < named.length) notes.add('Took "id" for a row number, as it does not repeat.');
  return identities;
}

function mayBeLabel(column: TableColumn, timeCount: number): boolean {
  const { name, sample } = column;
  const valueCount = new Set(sample).size;
  // What never repeats is a remark, or the id of a row.
  if (valueCount === sample.length) return false;
  if (!holdsNumbers(column)) return true;
  // A room's number stays the same, or else comes once with each time. InfluxDB's `table` numbers the series.
  const isRegular = valueCount * (timeCount - 1) <= sample.length;
  return isRegular && !quantityIn(name) && name !== 'table';
}

/** How one column changes from each row to the next of the same known labels. */
class Changes {
  private steps = 0;
  private changes = 0;
  /** Each is the steps forward in time, less those back. */
  private drift = 0;
  private driftAtChanges = 0;

  constructor(readonly column: TableColumn) {}

  add(before: string[], cells: string[], stepMs: number): void {
    const [from, to] = [before[this.column.index], cells[this.column.index]];
    if (!from || !to) return;
    this.steps++;
    this.drift += Math.sign(stepMs);
    if (from === to) return;
    this.changes++;
    this.driftAtChanges += Math.sign(stepMs);
  }

  get tellsApart(): boolean {
    const { steps, changes, drift, driftAtChanges } = this;
    if (changes === 0) return false;
    const takesTurns = changes >= MIN_TURNS && changes > 0.6 * steps;
    const startsAgain = -Math.sign(drift - driftAtChanges) * driftAtChanges >= 0.9 * changes;
    return takesTurns || startsAgain || mayNameSeries(this.column.name);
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
  const keyOf = cached(spellingOf);
  const lastRows = new Map<string, { cells: string[]; timeMs: number }>();
  for await (const rows of table.batches()) {
    for (const row of rows) {
      const time = readTime(row);
      // The hour that the clocks repeat would look like a fresh start.
      if (!time || time.repeatMs > 0) continue;
      const key = labels.map(({ index }) => keyOf(row.cells[index] ?? '')).join('\n');
      const last = lastRows.get(key);
      if (last) for (const change of changes) change.add(last.cells, row.cells, time.timeMs - last.timeMs);
      lastRows.set(key, { cells: row.cells, timeMs: time.timeMs });
      if (!last) checkSeriesCount(lastRows.size, row.line, namesOf(labels));
    }
  }
  return changes;
}

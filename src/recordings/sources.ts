import { InputError } from '../common/errors.ts';
import { cached } from './cached.ts';
import type { CsvRow } from './csv-file.ts';
import { LIMITS } from './limits.ts';
import { spellingOf } from './names.ts';
import { quoteAll } from './notes.ts';
import { namesOf, type TableColumn } from './table.ts';

/** Keeps one thing for each room, sensor or series that some columns of labels tell apart. */
export class Sources<Source> {
  private readonly byKey = new Map<string, Source>();
  private readonly keyOf = cached(spellingOf);
  /** A logger's serial number or a room's name may stand in its first row alone, as merged cells leave it. */
  private readonly fillsDown: boolean[];
  private ids: string[] = [];
  private last: Source | undefined;

  constructor(
    private readonly labels: TableColumn[],
    private readonly open: (ids: string[]) => Source,
    private readonly seriesInEach = 1,
  ) {
    this.fillsDown = labels.map(({ sample }) => new Set(sample).size === sample.length);
  }

  all(): Source[] {
    return [...this.byKey.values()];
  }

  of({ line, cells }: CsvRow): Source {
    const { labels, ids, fillsDown } = this;
    if (this.last && labels.every(({ index }, at) => cells[index] === ids[at])) return this.last;
    this.ids = labels.map(({ index }, at) => cells[index] || (fillsDown[at] && ids[at]) || '');
    const key = this.ids.map(this.keyOf).join('\n');
    this.last = this.byKey.get(key) ?? this.add(key, line);
    return this.last;
  }

  private add(key: string, line: number): Source {
    if ((this.byKey.size + 1) * this.seriesInEach > LIMITS.series) {
      throw new InputError(
        `Line ${line}: the rooms or sensors in ${quoteAll(namesOf(this.labels))} are over the limit of ${LIMITS.series}. Export fewer.`,
      );
    }
    const source = this.open(this.ids);
    this.byKey.set(key, source);
    return source;
  }
}

import { HOUR_MS, MINUTE_MS } from '../../time/clock.ts';
import { Budget, bytesOf, type Limits } from '../containers/budget.ts';
import { checkEntry, type Entry, type Kind } from '../containers/entries.ts';
import { matcherFor, type Selector } from '../containers/selector.ts';
import { announce, columnsOf, lock, type SqlQuery } from './query.ts';
import {
  AMONG,
  among,
  entryIn,
  findEntry,
  type QueuedEntry,
  sequencesOf,
  topicOfQueue,
} from './queue-rows.ts';

/** A subscriber with no name lasts while its process renews it. */
export const RENEWAL_MS = MINUTE_MS / 4;
const MAX_SILENCE_MS = HOUR_MS;
const MAX_SILENCE_IF_FULL_MS = MINUTE_MS;

export interface SavedSelector extends Selector<unknown> {
  kinds: readonly Kind[];
}

interface QueueRow {
  name: string;
  lastSequence: number;
  entries: number;
  bytes: number;
  selector: SavedSelector | null;
  silentMs: number | null;
}

interface Queue {
  budget: Budget;
  silentMs: number;
  selects(kind: Kind, value: unknown): boolean;
}

interface NewRow {
  queue: string;
  sequence: number;
  id: string;
  kind: Kind | null;
  json: string;
}

/** A transaction's changes to one container. Its lock makes sequences commit in order, and the limits exact. */
export class ContainerTransaction {
  private readonly queues = new Map<string, Queue>();
  private readonly touched = new Set<string>();
  private readonly added: NewRow[] = [];
  private lastSequence = 0;

  private constructor(
    readonly query: SqlQuery,
    private readonly container: string,
  ) {}

  static async make<Result>(
    query: SqlQuery,
    container: string,
    limits: Limits,
    work: (change: ContainerTransaction) => Promise<Result>,
  ): Promise<Result> {
    await lock(query, `container:${container}`);
    const change = new ContainerTransaction(query, container);
    await change.load(limits);
    const result = await work(change);
    await change.save();
    return result;
  }

  /** Writes an entry, or replaces the one with that id. */
  async put<Value extends NonNullable<unknown>>(value: Value, id?: string): Promise<Entry<Value>> {
    const { query, container } = this;
    const bytes = checkEntry(value, id);
    const old = id === undefined ? undefined : await findEntry(query, container, id);
    if (old) await this.forget(container, [old]);
    let sequence = ++this.lastSequence;
    while (id === undefined && (await findEntry(query, container, `#${sequence}`)))
      sequence = ++this.lastSequence;
    const entry = { id: id ?? `#${sequence}`, sequence, value };
    this.queues.get(container)?.budget.check(bytes);
    this.add(container, entry, null);
    await this.raise(old ? 'update' : 'write', entry);
    return entryIn(entry);
  }

  /** Removing an entry is an event. Removing an event is not. */
  async remove(queue: string, rows: QueuedEntry[]): Promise<void> {
    await this.forget(queue, rows);
    if (queue !== this.container) return;
    for (const { id, value } of rows) await this.raise('take', { id, value, sequence: ++this.lastSequence });
  }

  /** Ends a subscription, with all that it had yet to hear. */
  async drop(queue: string): Promise<void> {
    this.queues.delete(queue);
    await this.query('DELETE FROM casement.queues WHERE name = $1', [queue]);
  }

  private async load(limits: Limits): Promise<void> {
    const { query, container } = this;
    const rows = await query<QueueRow>(
      `SELECT name, last_sequence AS "lastSequence", entries, bytes, selector,
              casement.now_ms() - renewed_ms AS "silentMs"
       FROM casement.queues WHERE container = $1`,
      [container],
    );
    if (rows.length === 0) {
      await query('INSERT INTO casement.queues (name, container) VALUES ($1, $1)', [container]);
      return this.load(limits);
    }
    for (const { name, lastSequence, entries, bytes, selector, silentMs } of rows) {
      const { kinds = [], ...conditions } = selector ?? {};
      const matches = matcherFor(conditions);
      const holder = selector
        ? `Subscriber ${name.slice(container.length + 1)} of container ${container}`
        : `Container ${container}`;
      this.lastSequence = Math.max(this.lastSequence, lastSequence);
      this.queues.set(name, {
        budget: new Budget(holder, limits, entries, bytes),
        silentMs: silentMs ?? 0,
        selects: (kind, value) => kinds.includes(kind) && matches(value),
      });
      if ((silentMs ?? 0) > MAX_SILENCE_MS) await this.drop(name);
    }
  }

  /** A subscriber that has fallen too far behind stops writes, unless its process seems to be gone. */
  private async raise(kind: Kind, entry: Entry<unknown>): Promise<void> {
    for (const [name, { selects, budget, silentMs }] of this.queues) {
      if (!selects(kind, entry.value)) continue;
      try {
        if (kind !== 'take') budget.check(bytesOf(entry.value));
        this.add(name, entry, kind);
      } catch (error) {
        if (silentMs <= MAX_SILENCE_IF_FULL_MS) throw error;
        await this.drop(name);
      }
    }
  }

  private add(queue: string, { id, sequence, value }: Entry<unknown>, kind: Kind | null): void {
    this.queues.get(queue)?.budget.add(bytesOf(value));
    this.touched.add(queue);
    this.added.push({ queue, sequence, id, kind, json: JSON.stringify(value) });
  }

  private async forget(queue: string, rows: QueuedEntry[]): Promise<void> {
    if (rows.length === 0) return;
    await this.query(`DELETE FROM casement.entries WHERE ${AMONG}`, among(queue, sequencesOf(rows)));
    for (const { value } of rows) this.queues.get(queue)?.budget.remove(bytesOf(value));
    this.touched.add(queue);
  }

  private async save(): Promise<void> {
    const added = this.added.filter(({ queue }) => this.queues.has(queue));
    if (added.length > 0) {
      await this.query(
        `INSERT INTO casement.entries (queue, sequence, id, kind, value)
         SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::json[])`,
        columnsOf(added, 'queue', 'sequence', 'id', 'kind', 'json'),
      );
    }
    for (const [name, { budget }] of this.queues) {
      if (!this.touched.has(name)) continue;
      await this.query(
        'UPDATE casement.queues SET last_sequence = $2, entries = $3, bytes = $4 WHERE name = $1',
        [name, this.lastSequence, budget.entries, budget.bytes],
      );
      await announce(this.query, topicOfQueue(name));
    }
  }
}

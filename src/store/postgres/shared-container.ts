import { oneAtATime } from '../../common/one-at-a-time.ts';
import { type ContainerLimits, checkedLimits } from '../containers/budget.ts';
import { Consumable, SINK_PACING, type Subscribing, type Worker } from '../containers/consumable.ts';
import type { Sink } from '../containers/consumer.ts';
import { checkContainerName, checkEntry, type Entry, updated } from '../containers/entries.ts';
import { type Matcher, matcherFor, type Selector } from '../containers/selector.ts';
import { frozen } from '../frozen.ts';
import { checkId } from '../ids.ts';
import { ContainerTransaction } from './change.ts';
import {
  AMONG,
  among,
  entryIn,
  findEntry,
  IS_FREE,
  pagesOf,
  type QueuedEntry,
  ROW,
  sequencesOf,
} from './queue-rows.ts';
import type { PostgresSession } from './session.ts';
import {
  type ConsumerContext,
  type SharedConsumer,
  startSubscriber,
  startWorker,
} from './shared-consumers.ts';
import { type MakeChange, SharedPump } from './shared-pump.ts';

/** A container in the database alone, which many processes use at once. A call resolves when it is committed. */
export class SharedContainer<Value extends object> extends Consumable<Value, Promise<SharedConsumer>> {
  private readonly place: ConsumerContext;
  private readonly consumers = new Set<SharedConsumer>();

  constructor(
    private readonly name: string,
    private readonly session: PostgresSession,
    wantedLimits?: ContainerLimits,
  ) {
    super();
    checkContainerName(name);
    const limits = checkedLimits(wantedLimits);
    // Changes queue here. In the server, each would take the lock in turn even after this process had frozen.
    const inTurn = oneAtATime();
    const change: MakeChange = (work) =>
      inTurn(() =>
        session.database.transaction((query) => ContainerTransaction.make(query, name, limits, work)),
      );
    this.place = { session, container: name, change };
  }

  get size(): Promise<number> {
    const sql = 'SELECT entries FROM casement.queues WHERE name = $1';
    return this.session.query<{ entries: number }>(sql, [this.name]).then(([row]) => row?.entries ?? 0);
  }

  async write(value: Value, id?: string): Promise<Entry<Value>> {
    checkEntry(value, id);
    return this.change((change) => change.put(value, id));
  }

  /** Writes all of them, or none. */
  async writeAll(values: readonly Value[]): Promise<Entry<Value>[]> {
    frozen(values);
    return this.change(async (change) => {
      const entries: Entry<Value>[] = [];
      for (const value of values) entries.push(await change.put(value));
      return entries;
    });
  }

  /** Two processes that set different fields at once lose neither. */
  async update(id: string, changes: Partial<Value>): Promise<Entry<Value>> {
    checkId("An entry's id", id);
    frozen(changes);
    return this.change(async (change) => {
      const old = await findEntry(change.query, this.name, id);
      return change.put(updated(this.name, id, old as Entry<Value> | undefined, changes), id);
    });
  }

  async get(id: string): Promise<Entry<Value> | undefined> {
    checkId("An entry's id", id);
    const row = await findEntry(this.session.query, this.name, id);
    return row && entryIn(row);
  }

  /** Returns the oldest first. An entry that is updated during the search comes in its newer version. */
  async read(selector: Selector<Value> = {}, limit = Number.POSITIVE_INFINITY): Promise<Entry<Value>[]> {
    const matches = matcherFor(selector);
    return this.session.inTurn(async () => {
      const found = new Map<string, Entry<Value>>();
      for await (const rows of pagesOf(this.session.database.query, this.name)) {
        for (const row of rows) {
          found.delete(row.id);
          if (found.size < limit && matches(row.value)) found.set(row.id, entryIn(row));
        }
        if (found.size >= limit) break;
      }
      return [...found.values()];
    });
  }

  /** Removes the oldest match, or the `limit` oldest. It passes over those that a consumer holds. */
  async take(selector: Selector<Value> = {}, limit = 1): Promise<Entry<Value>[]> {
    const matches = matcherFor(selector);
    return this.change(async (change) => {
      const taken: QueuedEntry[] = [];
      for await (const rows of pagesOf(change.query, this.name)) {
        const free = await change.query<QueuedEntry>(
          `SELECT ${ROW} FROM casement.entries WHERE ${AMONG} AND ${IS_FREE}
           ORDER BY sequence LIMIT $3 FOR UPDATE SKIP LOCKED`,
          [
            ...among(this.name, sequencesOf(rows.filter(({ value }) => matches(value)))),
            Math.min(rows.length, limit - taken.length),
          ],
        );
        if (taken.push(...free) >= limit) break;
      }
      await change.remove(this.name, taken);
      return taken.map((row) => entryIn(row));
    });
  }

  /** Ends a named subscription for good. Until then its events gather, even while no process listens. */
  async unsubscribe(name: string): Promise<void> {
    checkId("A subscriber's name", name);
    await this.change((change) => change.drop(`${this.name}/${name}`));
  }

  /** Closes this process's consumers. The entries stay. */
  async close(): Promise<void> {
    await Promise.all([...this.consumers].map((consumer) => consumer.close()));
  }

  protected subscribe(subscribing: Subscribing): Promise<SharedConsumer> {
    const selector = structuredClone({ ...subscribing.selector, kinds: subscribing.kinds });
    return this.start(() => startSubscriber(this.place, { ...subscribing, selector }));
  }

  protected startWorker(worker: Worker): Promise<SharedConsumer> {
    return this.start(() => startWorker(this.place, worker));
  }

  protected startArchive(matches: Matcher, batchSize: number, sink: Sink): Promise<SharedConsumer> {
    const name = `The archive of container ${this.name}`;
    const work = (rows: QueuedEntry[]): Promise<unknown> => sink.write(rows.map(entryIn));
    const task = { name, queue: this.name, matches, pacing: SINK_PACING, batchSize, work };
    return this.start(() => new SharedPump(this.session, this.place.change, task));
  }

  private start(open: () => SharedConsumer | Promise<SharedConsumer>): Promise<SharedConsumer> {
    return this.session.inTurn(async () => {
      const started = await open();
      let closing: Promise<void> | undefined;
      const consumer = {
        close: () => {
          closing ??= started.close().finally(() => this.consumers.delete(consumer));
          return closing;
        },
      };
      this.consumers.add(consumer);
      return consumer;
    });
  }

  private change<Result>(work: (change: ContainerTransaction) => Promise<Result>): Promise<Result> {
    return this.session.inTurn(() => this.place.change(work));
  }
}

import type { Clock } from '../../time/clock.ts';
import { orLogged, type UndeliveredHandler } from '../retries.ts';
import type { Store } from '../store.ts';
import { type ContainerLimits, checkedLimits } from './budget.ts';
import { Consumable, SINK_PACING, type Subscribing, type Worker } from './consumable.ts';
import type { Consumer, Sink } from './consumer.ts';
import { checkContainerName, Entries, type Entry, type Slot, updated } from './entries.ts';
import { type Matcher, matcherFor, type Selector } from './selector.ts';
import { ContainerSubscriber } from './subscriber.ts';
import { polling, Taker } from './taker.ts';

interface ContainerHost {
  store: Store;
  clock: Clock;
  onUndelivered?: UndeliveredHandler | undefined;
}

/** A bounded set of JSON objects, whose changes are events. Nobody hears of a change until it is committed. */
export class Container<Value extends object> extends Consumable<Value, Consumer> {
  private readonly entries: Entries;

  constructor(name: string, { store, clock, onUndelivered }: ContainerHost, limits?: ContainerLimits) {
    super();
    checkContainerName(name);
    if (!store.hasLoaded) throw new Error('No container can open until the saved entries have been read.');
    this.entries = new Entries(name, store, checkedLimits(limits), clock, orLogged(store.log, onUndelivered));
  }

  get size(): number {
    return this.entries.slots.size;
  }

  /** Freezes the value. With the id of an entry that exists, it is an update. Throws if there is no room. */
  write(value: Value, id?: string): Entry<Value> {
    return this.entries.put(value, id) as Entry<Value>;
  }

  /** Writes all of them, or takes back those that it had written. */
  writeAll(values: readonly Value[]): Entry<Value>[] {
    const written: Entry<Value>[] = [];
    try {
      for (const value of values) written.push(this.write(value));
    } catch (error) {
      for (const { id } of written) this.entries.remove(this.entries.slots.get(id) as Slot);
      throw error;
    }
    return written;
  }

  /** Sets some fields. The entry goes to the back of every queue. */
  update(id: string, changes: Partial<Value>): Entry<Value> {
    return this.write(updated(this.entries.name, id, this.get(id), changes), id);
  }

  get(id: string): Entry<Value> | undefined {
    return this.entries.slots.get(id)?.entry as Entry<Value> | undefined;
  }

  /** Returns the oldest first. */
  read(selector: Selector<Value> = {}, limit?: number): Entry<Value>[] {
    const matches = matcherFor(selector);
    return entriesIn(this.entries.slots.filter(({ entry }) => matches(entry.value), limit));
  }

  /** Removes the oldest match, or the `limit` oldest. It passes over those that a consumer holds. */
  take(selector: Selector<Value> = {}, limit = 1): Entry<Value>[] {
    const matches = matcherFor(selector);
    const slots = this.entries.slots.filter(({ entry, isHeld }) => !isHeld && matches(entry.value), limit);
    for (const slot of slots) this.entries.remove(slot);
    return entriesIn(slots);
  }

  /** Closes every consumer. The entries stay. */
  close(): void {
    for (const observer of this.entries.observers) observer.close();
  }

  protected subscribe(subscribing: Subscribing): Consumer {
    return new ContainerSubscriber(this.entries, subscribing);
  }

  protected startWorker(worker: Worker): Consumer {
    return new Taker(this.entries, polling(this.entries, worker));
  }

  protected startArchive(matches: Matcher, batchSize: number, sink: Sink): Consumer {
    return new Taker(this.entries, {
      name: `The archive of container ${this.entries.name}`,
      batchSize,
      pacing: SINK_PACING,
      matches,
      wants: () => true,
      work: (slots) => sink.write(entriesIn(slots)),
      finish: (slots) => {
        for (const slot of slots) this.entries.remove(slot);
      },
      giveUp() {},
    });
  }
}

function entriesIn<Value>(slots: Slot[]): Entry<Value>[] {
  return slots.map(({ entry }) => entry as Entry<Value>);
}

import { InputError } from '../../common/errors.ts';
import { type Clock, MINUTE_MS } from '../../time/clock.ts';
import { checkId } from '../ids.ts';
import { orLogged, type UndeliveredHandler } from '../retries.ts';
import type { Store } from '../store.ts';
import { checkCounts } from './budget.ts';
import type { Consumer, ConsumerParts, Sink } from './consumer.ts';
import { Entries, type Entry, KINDS, type Kind, type Slot } from './entries.ts';
import { isObject } from './fields.ts';
import { polling, type Worker } from './polling.ts';
import type { Pacing } from './pump.ts';
import { matcherFor, type Selector } from './selector.ts';
import { type ContainerEvent, Subscriber, type Subscription } from './subscriber.ts';
import { Taker } from './taker.ts';

const USUAL_BATCH_SIZE = 100;
/** A sink gets its batches in order, and is never given up on. */
const SINK_PACING: Pacing = { fifo: true, leaseMs: 5 * MINUTE_MS, mostAttempts: Number.POSITIVE_INFINITY };

export interface ContainerLimits {
  /** Default: 100,000. */
  mostEntries?: number | undefined;
  /** Of the entries' JSON. Default: 64 MB. */
  mostBytes?: number | undefined;
}

export interface EventSelector<Value> extends Selector<Value> {
  /** With a name, events that it has not yet heard survive a restart. */
  name?: string | undefined;
  /** Default: all three. */
  kinds?: readonly Kind[] | undefined;
}

export interface PollOptions<Value> extends Selector<Value>, Pacing {
  /** After the last attempt, its result replaces the entry. Without it, the entry is set aside. */
  onGiveUp?(entry: Entry<Value>, reason: string): Value | undefined;
}

/** An object that it returns is written back to the container. */
export type Listener<Item, Value> = (
  item: Item,
  signal: AbortSignal,
  // biome-ignore lint/suspicious/noConfusingVoidType: a listener need not return anything.
) => Value | void | Promise<Value | void>;

/** A bounded set of JSON objects, whose changes are events. Nobody hears of a change until it is committed. */
export class Container<Value extends object> {
  private readonly entries: Entries;
  private readonly parts: ConsumerParts;

  constructor(
    name: string,
    {
      store,
      clock,
      onUndelivered,
    }: { store: Store; clock: Clock; onUndelivered?: UndeliveredHandler | undefined },
    { mostEntries = 100_000, mostBytes = 64_000_000 }: ContainerLimits = {},
  ) {
    checkId("A container's name", name);
    if (name.includes('/')) throw new InputError('A container\'s name cannot hold a "/".');
    if (!store.hasLoaded) throw new Error('No container can open until the saved entries have been read.');
    checkCounts({ mostEntries, mostBytes });
    this.entries = new Entries(name, store, { mostEntries, mostBytes });
    this.parts = { entries: this.entries, clock, onUndelivered: orLogged(store.log, onUndelivered) };
  }

  get size(): number {
    return this.entries.slots.size;
  }

  /** Freezes the value. With the id of an entry that exists, it is an update. Throws if there is no room. */
  write(value: Value, id?: string): Entry<Value> {
    return this.entries.put(value, id) as Entry<Value>;
  }

  /** Sets some fields. The entry goes to the back of every queue. */
  update(id: string, changes: Partial<Value>): Entry<Value> {
    const old = this.get(id);
    if (!old) throw new InputError(`Container ${this.entries.name} has no entry ${id}.`);
    if (!isObject(changes)) throw new InputError('The changes to an entry are a JSON object.');
    return this.write({ ...old.value, ...changes } as Value, id);
  }

  get(id: string): Entry<Value> | undefined {
    return this.entries.slots.get(id)?.entry as Entry<Value> | undefined;
  }

  /** Oldest first. */
  read(selector: Selector<Value> = {}, most?: number): Entry<Value>[] {
    const matches = matcherFor(selector);
    return entriesIn(this.entries.slots.filter(({ entry }) => matches(entry.value), most));
  }

  /** Removes the oldest match, or the `most` oldest. It passes over those that a consumer holds. */
  take(selector: Selector<Value> = {}, most = 1): Entry<Value>[] {
    const matches = matcherFor(selector);
    const slots = this.entries.slots.filter(({ entry, isHeld }) => !isHeld && matches(entry.value), most);
    for (const slot of slots) this.entries.remove(slot);
    return entriesIn(slots);
  }

  /** Every subscriber hears every event that it selects. */
  notify(options: EventSelector<Value> & Pacing, listener: Listener<ContainerEvent<Value>, Value>): Consumer {
    const { workers, fifo, leaseMs, mostAttempts, ...selector } = options;
    return this.subscribe(selector, {
      pacing: { workers, fifo, leaseMs, mostAttempts },
      batchSize: 1,
      work: ([event], signal) => listener(event as ContainerEvent<Value>, signal),
      onResult: (result) => isObject(result) && this.entries.put(result),
    });
  }

  /** Notifies a sink, in batches. */
  forward(
    { batchSize = USUAL_BATCH_SIZE, ...selector }: EventSelector<Value> & { batchSize?: number },
    sink: Sink,
  ): Consumer {
    const work = (events: unknown[]): Promise<unknown> => sink.write(events);
    return this.subscribe(selector, { pacing: SINK_PACING, batchSize, work, onResult() {} });
  }

  /** Exactly one worker holds each entry. When it returns, its result replaces the entry, in one commit. */
  poll(options: PollOptions<Value>, work: Listener<Entry<Value>, Value>): Consumer {
    const { workers, fifo, leaseMs, mostAttempts, onGiveUp, ...selector } = options;
    return new Taker(this.parts, {
      ...polling(this.parts, { work, onGiveUp } as Worker),
      matches: matcherFor(selector),
      pacing: { workers, fifo, leaseMs, mostAttempts },
    });
  }

  /** Moves entries to a sink in batches. Each is removed once the sink has confirmed it. */
  archive(
    { batchSize = USUAL_BATCH_SIZE, ...selector }: Selector<Value> & { batchSize?: number },
    sink: Sink,
  ): Consumer {
    return new Taker(this.parts, {
      name: `The archive of container ${this.entries.name}`,
      batchSize,
      pacing: SINK_PACING,
      matches: matcherFor(selector),
      wants: () => true,
      work: (slots) => sink.write(entriesIn(slots)),
      finish: (slots) => {
        for (const slot of slots) this.entries.remove(slot);
      },
      giveUp() {},
    });
  }

  /** Closes every consumer. The entries stay. */
  close(): void {
    for (const observer of this.entries.observers) observer.close();
  }

  private subscribe(
    { name, kinds = KINDS, ...selector }: EventSelector<Value>,
    delivery: Omit<Subscription, 'name' | 'kinds' | 'matches'>,
  ): Consumer {
    return new Subscriber(this.parts, { ...delivery, name, kinds, matches: matcherFor(selector) });
  }
}

function entriesIn<Value>(slots: Slot[]): Entry<Value>[] {
  return slots.map(({ entry }) => entry as Entry<Value>);
}

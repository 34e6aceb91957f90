import { MINUTE_MS } from '../../time/clock.ts';
import { checkId } from '../ids.ts';
import type { Sink } from './consumer.ts';
import { type Entry, KINDS, type Kind } from './entries.ts';
import type { Pacing } from './pacing.ts';
import { type Matcher, matcherFor, type Selector } from './selector.ts';

const DEFAULT_BATCH_SIZE = 100;
/** A sink gets its batches in order, and is never given up on. */
export const SINK_PACING: Pacing = {
  fifo: true,
  leaseMs: 5 * MINUTE_MS,
  mostAttempts: Number.POSITIVE_INFINITY,
};

export interface ContainerEvent<Value> extends Entry<Value> {
  readonly kind: Kind;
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

export interface Worker extends Pick<PollOptions<unknown>, 'onGiveUp'> {
  matches: Matcher;
  pacing: Pacing;
  work(entry: Entry<unknown>, signal: AbortSignal): unknown;
}

export interface Subscribing {
  name: string | undefined;
  kinds: readonly Kind[];
  selector: Selector<unknown>;
  matches: Matcher;
  pacing: Pacing;
  batchSize: number;
  work(events: ContainerEvent<unknown>[], signal: AbortSignal): unknown;
  /** Whether an object that `work` returns becomes an entry. */
  writesBack: boolean;
}

/** The four ways to consume a container, wherever it is kept. `Handle` is what closes a consumer. */
export abstract class Consumable<Value extends object, Handle> {
  /** Every subscriber hears every event that it selects. */
  notify(options: EventSelector<Value> & Pacing, listener: Listener<ContainerEvent<Value>, Value>): Handle {
    const { workers, fifo, leaseMs, mostAttempts, ...selector } = options;
    return this.subscribe({
      ...checked(selector),
      pacing: { workers, fifo, leaseMs, mostAttempts },
      batchSize: 1,
      work: ([event], signal) => listener(event as ContainerEvent<Value>, signal),
      writesBack: true,
    });
  }

  /** Notifies a sink, in batches. */
  forward(
    { batchSize = DEFAULT_BATCH_SIZE, ...selector }: EventSelector<Value> & { batchSize?: number },
    sink: Sink,
  ): Handle {
    const work = (events: unknown[]): Promise<unknown> => sink.write(events);
    return this.subscribe({ ...checked(selector), pacing: SINK_PACING, batchSize, work, writesBack: false });
  }

  /** Exactly one worker holds each entry. When it returns, its result replaces the entry, in one commit. */
  poll(options: PollOptions<Value>, work: Listener<Entry<Value>, Value>): Handle {
    const { workers, fifo, leaseMs, mostAttempts, onGiveUp, ...selector } = options;
    const pacing = { workers, fifo, leaseMs, mostAttempts };
    return this.startWorker({ matches: matcherFor(selector), pacing, work, onGiveUp } as Worker);
  }

  /** Moves entries to a sink in batches. Each is removed once the sink has confirmed it. */
  archive(
    { batchSize = DEFAULT_BATCH_SIZE, ...selector }: Selector<Value> & { batchSize?: number },
    sink: Sink,
  ): Handle {
    return this.startArchive(matcherFor(selector), batchSize, sink);
  }

  protected abstract subscribe(subscribing: Subscribing): Handle;
  protected abstract startWorker(worker: Worker): Handle;
  protected abstract startArchive(matches: Matcher, batchSize: number, sink: Sink): Handle;
}

function checked<Value>({
  name,
  kinds = KINDS,
  ...selector
}: EventSelector<Value>): Pick<Subscribing, 'name' | 'kinds' | 'selector' | 'matches'> {
  if (!Array.isArray(kinds) || kinds.some((kind) => !KINDS.includes(kind)))
    throw new TypeError(`kinds is a list of some of ${KINDS.join(', ')}.`);
  if (name !== undefined) checkId("A subscriber's name", name);
  return { name, kinds, selector, matches: matcherFor(selector) };
}

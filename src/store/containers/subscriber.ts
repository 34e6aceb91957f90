import { frozen } from '../frozen.ts';
import { checkId } from '../ids.ts';
import { Budget, bytesOf } from './budget.ts';
import type { Consumer, ConsumerParts } from './consumer.ts';
import { type Entry, KINDS, type Kind, type Observer, type Slot } from './entries.ts';
import { type Duty, type Pacing, Pump } from './pump.ts';
import type { Matcher } from './selector.ts';

export interface ContainerEvent<Value> extends Entry<Value> {
  readonly kind: Kind;
}

export interface Subscription extends Pick<Duty<Event>, 'batchSize' | 'work'> {
  name: string | undefined;
  kinds: readonly Kind[];
  matches: Matcher;
  pacing: Pacing;
  onResult(result: unknown): void;
}

type Event = ContainerEvent<unknown>;

/** Hears each event that it selects. With a name, what it has yet to hear is saved as deliveries. */
export class Subscriber implements Observer, Consumer {
  readonly consumer: string | undefined;
  private readonly backlog: Budget;
  private readonly pump: Pump<Event>;

  constructor(
    private readonly parts: ConsumerParts,
    private readonly subscription: Subscription,
  ) {
    const { entries, clock, onUndelivered } = parts;
    const { name, kinds, pacing, batchSize, work, onResult } = subscription;
    if (!Array.isArray(kinds) || kinds.some((kind) => !KINDS.includes(kind)))
      throw new TypeError(`kinds is a list of some of ${KINDS.join(', ')}.`);
    if (name !== undefined) checkId("A subscriber's name", name);
    const label = `Subscriber ${name === undefined ? '' : `${name} `}of container ${entries.name}`;
    this.consumer = name === undefined ? undefined : `${entries.storeKey}/${name}`;
    for (const other of entries.observers) {
      if (this.consumer && other instanceof Subscriber && other.consumer === this.consumer)
        throw new Error(`${label} already exists.`);
    }
    this.backlog = new Budget(label, entries.limits);
    this.pump = new Pump(entries.store, clock, pacing, {
      name: label,
      batchSize,
      work,
      finish: (events, result) => {
        onResult(result);
        for (const event of events) this.settle(event);
      },
      giveUp: (event, reason) => {
        this.settle(event);
        onUndelivered({ to: entries.storeKey, event, reason });
      },
    });
    const saved = this.consumer ? entries.store.deliveries.owedTo(this.consumer) : [];
    for (const event of saved.map(({ body }) => body as Event).sort((a, b) => a.sequence - b.sequence)) {
      frozen(event.value);
      this.queue(Object.freeze(event), bytesOf(event.value));
    }
    entries.observers.add(this);
  }

  /** A subscriber that has fallen too far behind stops writes, since the alternative is to lose its events. */
  admit(kind: Kind, value: unknown, bytes: number): void {
    if (this.selects(kind, value)) this.backlog.check(bytes);
  }

  hear(kind: Kind, { entry: { id, value }, bytes }: Slot, sequence: number): void {
    if (!this.selects(kind, value)) return;
    const { consumer } = this;
    const event = Object.freeze({ kind, id, sequence, value });
    if (consumer)
      this.parts.entries.store.deliveries.schedule({ consumer, key: String(sequence), body: event });
    this.queue(event, bytes);
  }

  close(): void {
    this.parts.entries.observers.delete(this);
    this.pump.close();
  }

  private selects(kind: Kind, value: unknown): boolean {
    return this.subscription.kinds.includes(kind) && this.subscription.matches(value);
  }

  private queue(event: Event, bytes: number): void {
    const commitNumber = this.parts.entries.store.commitCovering();
    this.backlog.add(bytes);
    this.pump.add({ key: String(event.sequence), value: event.value, commitNumber, item: event });
  }

  private settle({ sequence, value }: Event): void {
    this.backlog.remove(bytesOf(value));
    if (this.consumer) this.parts.entries.store.deliveries.settle(this.consumer, String(sequence));
  }
}

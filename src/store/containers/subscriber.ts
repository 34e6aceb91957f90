import { isObject } from '../../common/is-object.ts';
import { frozen } from '../frozen.ts';
import { Budget, bytesOf } from './budget.ts';
import type { ContainerEvent, Subscribing } from './consumable.ts';
import type { Consumer } from './consumer.ts';
import type { Entries, Kind, Observer, Slot } from './entries.ts';
import { Pump } from './pump.ts';

type Event = ContainerEvent<unknown>;

/** Hears each event that it selects. With a name, what it has yet to hear is saved as deliveries. */
export class ContainerSubscriber implements Observer, Consumer {
  readonly consumer: string | undefined;
  private readonly backlog: Budget;
  private readonly pump: Pump<Event>;

  constructor(
    private readonly entries: Entries,
    private readonly subscription: Subscribing,
  ) {
    const { name, pacing, batchSize, work, writesBack } = subscription;
    const label = `Subscriber ${name === undefined ? '' : `${name} `}of container ${entries.name}`;
    this.consumer = name === undefined ? undefined : `${entries.storeKey}/${name}`;
    for (const other of entries.observers) {
      if (this.consumer && other instanceof ContainerSubscriber && other.consumer === this.consumer)
        throw new Error(`${label} already exists.`);
    }
    this.backlog = new Budget(label, entries.limits);
    this.pump = new Pump(entries, {
      name: label,
      pacing,
      batchSize,
      work,
      finish: (events, result) => {
        if (writesBack && isObject(result)) entries.put(result);
        for (const event of events) this.settle(event);
      },
      giveUp: (event, reason) => {
        this.settle(event);
        entries.onUndelivered({ to: entries.storeKey, event, reason });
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
    if (consumer) this.entries.store.deliveries.schedule({ consumer, key: String(sequence), body: event });
    this.queue(event, bytes);
  }

  close(): void {
    this.entries.observers.delete(this);
    this.pump.close();
  }

  private selects(kind: Kind, value: unknown): boolean {
    return this.subscription.kinds.includes(kind) && this.subscription.matches(value);
  }

  private queue(event: Event, bytes: number): void {
    const commitNumber = this.entries.store.coveringCommitNumber;
    this.backlog.add(bytes);
    this.pump.add({ key: String(event.sequence), value: event.value, commitNumber, item: event });
  }

  private settle({ sequence, value }: Event): void {
    this.backlog.remove(bytesOf(value));
    if (this.consumer) this.entries.store.deliveries.settle(this.consumer, String(sequence));
  }
}

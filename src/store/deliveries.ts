import { Listeners } from '../common/listeners.ts';
import type { Batch, Delivery } from './storage.ts';
import type { Timeline } from './timeline.ts';

export interface NewDelivery extends Pick<Delivery, 'consumer' | 'key' | 'body'> {
  afterMs?: number;
  attempts?: number;
}

/** The work that a store owes. One that is scheduled and settled between two commits never touches the disk. */
export class Deliveries {
  /** They hear that some due times have come forward. */
  readonly hastenListeners = new Listeners();
  private readonly byConsumer = new Map<string, Map<string, Delivery>>();
  private readonly unsaved = new Set<Delivery>();
  private settled: Batch['settled'] = [];

  constructor(
    private readonly timeline: Timeline,
    private readonly onChange: () => void,
  ) {}

  get isEmpty(): boolean {
    return this.byConsumer.size === 0;
  }

  consumers(prefix: string): string[] {
    return [...this.byConsumer.keys()].filter((consumer) => consumer.startsWith(prefix));
  }

  /** Returns a consumer's deliveries in no set order. */
  owedTo(consumer: string): Delivery[] {
    return [...(this.byConsumer.get(consumer)?.values() ?? [])];
  }

  count(consumer: string): number {
    return this.byConsumer.get(consumer)?.size ?? 0;
  }

  find(consumer: string, key: string): Delivery | undefined {
    return this.byConsumer.get(consumer)?.get(key);
  }

  /** Negative once it is overdue. */
  leftMs({ dueMs }: Delivery): number {
    return dueMs - this.timeline.nowMs;
  }

  /** Gives the due time by the date as it is now, for display. */
  dueWallMs({ dueMs }: Delivery): number {
    return dueMs + this.timeline.offsetMs;
  }

  /** Replaces any delivery with the same consumer and key. With no `afterMs`, it is due from the first. */
  schedule({ consumer, key, body, afterMs, attempts = 0 }: NewDelivery): Delivery {
    const dueMs = afterMs === undefined ? 0 : this.timeline.nowMs + afterMs;
    return this.put({ consumer, key, dueMs, epoch: this.timeline.epoch, attempts, body });
  }

  put(delivery: Delivery): Delivery {
    this.settle(delivery.consumer, delivery.key);
    this.hold(delivery);
    this.unsaved.add(delivery);
    this.onChange();
    return delivery;
  }

  settle(consumer: string, key: string): void {
    const owed = this.byConsumer.get(consumer);
    const delivery = owed?.get(key);
    if (!owed || !delivery) return;
    if (owed.size === 1) this.byConsumer.delete(consumer);
    else owed.delete(key);
    if (!this.unsaved.delete(delivery)) this.settled.push({ consumer, key });
    this.onChange();
  }

  /** Waits that began before this start also ran while we were down, however long that turns out to be. */
  allowForMissedTime(): void {
    const missedMs = this.timeline.takeMissedMs();
    if (missedMs === 0) return;
    for (const delivery of this.all()) {
      if (delivery.epoch < this.timeline.epoch && this.leftMs(delivery) > 0)
        this.put({ ...delivery, dueMs: delivery.dueMs - missedMs });
    }
    this.hastenListeners.tell();
  }

  /** Takes in what was saved. Those scheduled meanwhile win, and move with the timeline by `shiftMs`. */
  restore(saved: Delivery[], shiftMs: number): void {
    const early = this.all();
    for (const { consumer, key } of early) this.settle(consumer, key);
    for (const delivery of saved) this.hold(delivery);
    for (const delivery of early)
      this.put({ ...delivery, dueMs: delivery.dueMs + shiftMs, epoch: this.timeline.epoch });
  }

  /** Has the next commit replace what is saved with what is held here. */
  overwrite(saved: Delivery[]): void {
    this.settled = [...saved];
    for (const delivery of this.all()) this.unsaved.add(delivery);
  }

  takeChanges(): Pick<Batch, 'settled' | 'scheduled'> {
    const changes = { settled: this.settled, scheduled: [...this.unsaved] };
    this.settled = [];
    this.unsaved.clear();
    return changes;
  }

  private hold(delivery: Delivery): void {
    const owed = this.byConsumer.get(delivery.consumer);
    if (owed) owed.set(delivery.key, delivery);
    else this.byConsumer.set(delivery.consumer, new Map().set(delivery.key, delivery));
  }

  private all(): Delivery[] {
    return [...this.byConsumer.values()].flatMap((owed) => [...owed.values()]);
  }
}

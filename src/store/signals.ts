import { appendTo } from '../common/collections.ts';
import type { Clock } from '../time/clock.ts';
import { TimerSet } from '../time/timer-set.ts';
import { classNameIn, type Signal } from './state-class.ts';
import type { Delivery } from './storage.ts';
import type { Store } from './store.ts';

const CONSUMER = 'signals';
export const MAX_WAITING_SIGNALS = 250_000;
/** Objects that signal each other for ever must leave the process time for other work. */
const SIGNALS_PER_TURN = 5000;

/** Keeps signals in the order they were sent. One that must be tried again holds up its own receiver alone. */
export class Signals {
  private queue: Delivery[] = [];
  private readonly heldUp = new Map<string, Delivery[]>();
  /** By class name: receivers of the last run's signals, which wait until their class is known. */
  private readonly restored = new Map<string, string[]>();
  private readonly timers: TimerSet;
  private isTurnDue = false;
  private isClosed = false;
  private nextNumber = 0;

  constructor(
    private readonly store: Store,
    clock: Clock,
    /** Tries a delivery, and settles it or schedules it again. Returns it if it is still owed. */
    private readonly attempt: (delivery: Delivery, signal: Signal) => Delivery | undefined,
  ) {
    this.timers = new TimerSet(clock);
  }

  restore(): void {
    for (const delivery of this.store.deliveries.owedTo(CONSUMER).sort((a, b) => +a.key - +b.key)) {
      const { to } = delivery.body as Signal;
      if (!this.heldUp.has(to)) appendTo(this.restored, classNameIn(to), to);
      appendTo(this.heldUp, to, delivery);
      this.nextNumber = +delivery.key + 1;
    }
  }

  resume(className: string): void {
    const addresses = this.restored.get(className);
    if (!addresses) return;
    this.restored.delete(className);
    this.timers.after(0, () => {
      for (const address of addresses) this.release(address);
    });
  }

  /** Throws unless `count` more signals can be sent. */
  checkRoomFor(count: number): void {
    if (!this.store.hasLoaded) throw new Error('No signal can be sent until the saved ones have been read.');
    if (this.store.deliveries.count(CONSUMER) + count > MAX_WAITING_SIGNALS) throw noRoomForSignals();
  }

  send({ to, event }: Signal): void {
    const key = String(this.nextNumber++);
    this.queue.push(this.store.deliveries.schedule({ consumer: CONSUMER, key, body: { to, event } }));
    this.askForTurn();
  }

  close(): void {
    this.isClosed = true;
    this.timers.cancelAll();
  }

  private askForTurn(): void {
    if (this.isClosed || this.isTurnDue || this.queue.length === 0) return;
    this.isTurnDue = true;
    this.timers.after(0, () => {
      for (let count = 0; count < SIGNALS_PER_TURN && this.queue.length > 0; ) {
        const deliveries = this.queue;
        this.queue = [];
        count += deliveries.length;
        for (const delivery of deliveries) this.deliver(delivery);
      }
      this.isTurnDue = false;
      this.askForTurn();
    });
  }

  private deliver(delivery: Delivery): void {
    const signal = delivery.body as Signal;
    if (this.isClosed || this.heldUp.get(signal.to)?.push(delivery)) return;
    const retry = this.attempt(delivery, signal);
    if (!retry) return;
    this.heldUp.set(signal.to, [retry]);
    this.timers.after(this.store.deliveries.leftMs(retry), () => this.release(signal.to));
  }

  private release(address: string): void {
    const deliveries = this.heldUp.get(address) ?? [];
    this.heldUp.delete(address);
    for (const delivery of deliveries) this.deliver(delivery);
  }
}

export function noRoomForSignals(): Error {
  return new Error(`No more than ${MAX_WAITING_SIGNALS} signals can wait.`);
}

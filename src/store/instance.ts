import type { Clock, Timer } from '../time/clock.ts';
import { frozen } from './frozen.ts';
import type { Signals } from './signals.ts';
import { runToCompletion, type StateClass, type Step } from './state-class.ts';
import type { Delivery } from './storage.ts';
import type { DeletableCell, Store } from './store.ts';

const MAX_EVENTS_REPLAYED = 1000;

export interface StateObject<State, Event> {
  /** The state is frozen all the way down. After the final step, it is the final state. */
  readonly state: Readonly<State>;
  /** Takes an event now, or straight after the step that is running. A step that throws throws here. */
  send(event: Event): void;
  /** When a running timer will fire, by the date as it is now. */
  dueWallMs(timer: string): number | undefined;
}

export interface Runtime {
  store: Store;
  clock: Clock;
  signals: Signals;
  send(instance: ObjectInstance, event: unknown): void;
  /** Delivers a time event. Returns its delivery if it must be tried again. */
  fire(instance: ObjectInstance, delivery: Delivery): Delivery | undefined;
  forget(instance: ObjectInstance): void;
}

/** One object: applies its pure steps to the store, and runs its timers. */
export class ObjectInstance {
  state: unknown;
  isGone = false;
  readonly address: string;
  private readonly cell: DeletableCell<unknown>;
  private isStopped = false;
  private timers: Map<string, Timer> | undefined;
  /** Kept only while the store has not loaded, to be run again on top of what it holds. */
  private earlyEvents: unknown[] | undefined;

  constructor(
    readonly stateClass: StateClass<unknown, unknown>,
    readonly id: string,
    private readonly runtime: Runtime,
    public onChange: (id: string, state: unknown) => void,
  ) {
    this.address = `${stateClass.name}/${id}`;
    this.cell = runtime.store.cell(this.address);
    const saved = this.cell.get();
    this.state = saved === undefined ? stateClass.initial : frozen(saved);
    this.earlyEvents = runtime.store.hasLoaded ? undefined : [];
  }

  send(event: unknown): void {
    this.runtime.send(this, event);
  }

  dueWallMs(timer: string): number | undefined {
    const { deliveries } = this.runtime.store;
    const delivery = deliveries.find(this.address, timer);
    return delivery && deliveries.dueWallMs(delivery);
  }

  /** Works out what an event does. Throws if it cannot be done whole. */
  plan(event: unknown): Step<unknown, unknown> | undefined {
    const step = runToCompletion(this.stateClass, this.state, event, this.id);
    if (step?.signals?.length) this.runtime.signals.checkRoomFor(step.signals.length);
    if ((this.earlyEvents?.push(event) ?? 0) > MAX_EVENTS_REPLAYED) this.earlyEvents?.shift();
    return step;
  }

  apply({ state, timers, signals, isFinal }: Step<unknown, unknown>): void {
    this.cell.set(state);
    this.state = state;
    if (signals) for (const signal of signals) this.runtime.signals.send(signal);
    for (const key in timers) {
      this.cancel(key);
      const timer = timers[key];
      if (!timer) continue;
      const delivery = { consumer: this.address, key, afterMs: timer.afterMs, body: timer.event };
      this.arm(this.runtime.store.deliveries.schedule(delivery), timer.afterMs);
    }
    if (!isFinal) return;
    this.cancelAll();
    this.cell.delete();
    this.isGone = true;
    this.runtime.forget(this);
  }

  /** Runs the timers that the store holds, earliest first. `firesOverdue` fires those before returning. */
  resume(firesOverdue: boolean): void {
    const { deliveries } = this.runtime.store;
    for (const delivery of deliveries.owedTo(this.address).sort((a, b) => a.dueMs - b.dueMs)) {
      // An earlier one may have cancelled it.
      if (deliveries.find(this.address, delivery.key) !== delivery) continue;
      if (firesOverdue && deliveries.leftMs(delivery) <= 0) this.fire(delivery);
      else this.arm(delivery);
    }
  }

  /** Takes in what was saved on a disk that came up after the object had started from nothing. */
  catchUp(savedState: unknown, savedTimers: Delivery[]): void {
    const events = this.earlyEvents ?? [];
    this.earlyEvents = undefined;
    if (savedState === undefined) return;
    this.cancelAll();
    this.apply({ state: frozen(savedState) });
    for (const delivery of savedTimers) this.runtime.store.deliveries.put(delivery);
    this.resume(true);
    for (const event of events) {
      const step = this.isGone ? undefined : this.plan(event);
      if (step) this.apply(step);
    }
    this.onChange(this.id, this.state);
  }

  stop(): void {
    this.isStopped = true;
    for (const timer of this.timers?.values() ?? []) timer.cancel();
  }

  private arm(delivery: Delivery, leftMs = this.runtime.store.deliveries.leftMs(delivery)): void {
    if (this.isStopped) return;
    this.timers ??= new Map();
    this.timers.get(delivery.key)?.cancel();
    this.timers.set(
      delivery.key,
      this.runtime.clock.after(leftMs, () => this.fire(delivery)),
    );
  }

  private fire(delivery: Delivery): void {
    this.timers?.get(delivery.key)?.cancel();
    this.timers?.delete(delivery.key);
    const retry = this.runtime.fire(this, delivery);
    if (retry) this.arm(retry);
  }

  private cancel(key: string): void {
    this.timers?.get(key)?.cancel();
    this.timers?.delete(key);
    this.runtime.store.deliveries.settle(this.address, key);
  }

  private cancelAll(): void {
    for (const { key } of this.runtime.store.deliveries.owedTo(this.address)) this.cancel(key);
  }
}

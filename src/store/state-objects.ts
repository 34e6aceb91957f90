import type { Clock, Timer } from '../time/clock.ts';
import type { Delivery } from './storage.ts';
import type { Cell, Store } from './store.ts';

export interface TimeEvent<Event> {
  afterMs: number;
  event: Event;
}

export interface Step<State, Event> {
  state: State;
  /** Timers to start or restart, by name. `null` cancels one, and those not named run on. */
  timers?: Record<string, TimeEvent<Event> | null>;
}

/** A state machine whose states and events are plain JSON data. */
export interface StateClass<State, Event> {
  name: string;
  initial: State;
  /** Pure. Returns nothing for an event that the state ignores. */
  step(state: Readonly<State>, event: Event): Step<State, Event> | undefined;
}

export interface StateObject<State, Event> {
  readonly state: Readonly<State>;
  send(event: Event): void;
}

/**
 * Runs persistent state objects. Only events change them, one at a time and to completion. A step's new
 * state and timers go into the same commit, so a crash keeps both or neither.
 */
export class StateObjects {
  private readonly mailbox: (() => void)[] = [];
  private readonly timers = new Map<string, Timer>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Restores an object, or creates it. Timers that ran out while we were down fire before this returns. */
  open<State, Event>(
    stateClass: StateClass<State, Event>,
    id: string,
    onChange: () => void,
  ): StateObject<State, Event> {
    const address = `${stateClass.name}/${id}`;
    const cell: Cell<State> = this.store.cell(address);
    let isRestored = false;
    const object = {
      state: cell.get() ?? stateClass.initial,
      send: (event: Event): void => this.post(() => take(event)),
    };
    const take = (event: Event): void => {
      const step = stateClass.step(object.state, event);
      if (!step) return;
      object.state = step.state;
      cell.set(step.state);
      for (const [name, timer] of Object.entries(step.timers ?? {})) {
        this.cancel(address, name);
        if (timer) this.start(address, name, timer, object.send);
      }
      if (isRestored) onChange();
    };
    for (const delivery of this.store.owedTo(address)) this.resume(delivery, object.send);
    isRestored = true;
    return object;
  }

  /** Stops the timers in this process. They stay on disk, to resume at the next start. */
  close(): void {
    for (const timer of this.timers.values()) timer.cancel();
    this.timers.clear();
  }

  private post(work: () => void): void {
    if (this.mailbox.push(work) > 1) return;
    const errors: unknown[] = [];
    for (const next of this.mailbox) {
      try {
        next();
      } catch (error) {
        errors.push(error);
      }
    }
    this.mailbox.length = 0;
    if (errors.length > 0) throw errors[0];
  }

  private start<Event>(
    consumer: string,
    key: string,
    timer: TimeEvent<Event>,
    send: (event: Event) => void,
  ): void {
    const dueWallMs = this.clock.wallMs() + timer.afterMs;
    const delivery = { consumer, key, dueWallMs, delayMs: timer.afterMs, body: timer.event };
    this.store.schedule(delivery);
    this.resume(delivery, send);
  }

  private resume<Event>(delivery: Delivery, send: (event: Event) => void): void {
    const deliver = (): void => {
      this.cancel(delivery.consumer, delivery.key);
      send(delivery.body as Event);
    };
    const leftMs = Math.min(delivery.delayMs, delivery.dueWallMs - this.clock.wallMs());
    if (leftMs <= 0) deliver();
    else this.timers.set(`${delivery.consumer}#${delivery.key}`, this.clock.after(leftMs, deliver));
  }

  private cancel(consumer: string, key: string): void {
    this.timers.get(`${consumer}#${key}`)?.cancel();
    this.timers.delete(`${consumer}#${key}`);
    this.store.settle(consumer, key);
  }
}

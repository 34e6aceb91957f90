import type { Clock, Timer } from '../time/clock.ts';
import type { Delivery, Snapshot } from './storage.ts';
import type { Cell, Store } from './store.ts';

const MOST_EVENTS_REPLAYED = 1000;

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

interface Runtime {
  store: Store;
  clock: Clock;
  post(work: () => void): void;
}

class Instance<State, Event> implements StateObject<State, Event> {
  state: State;
  private readonly cell: Cell<State>;
  private readonly timers = new Map<string, Timer>();
  /** Kept only while the store has not loaded, to be run again on top of what it holds. */
  private earlyEvents: Event[] | undefined;

  constructor(
    private readonly stateClass: StateClass<State, Event>,
    private readonly address: string,
    private readonly runtime: Runtime,
    private readonly onChange: () => void,
  ) {
    const { store } = runtime;
    this.cell = store.cell(address);
    this.state = this.cell.get() ?? stateClass.initial;
    this.earlyEvents = store.hasLoaded ? undefined : [];
    for (const delivery of store.owedTo(address)) this.resume(delivery);
  }

  send(event: Event): void {
    this.runtime.post(() => {
      if ((this.earlyEvents?.push(event) ?? 0) > MOST_EVENTS_REPLAYED) this.earlyEvents?.shift();
      if (this.take(event)) this.onChange();
    });
  }

  /** For a disk that came up after the object had started from nothing. */
  catchUp(state: Map<string, unknown>, deliveries: Delivery[]): void {
    const events = this.earlyEvents ?? [];
    this.earlyEvents = undefined;
    if (!state.has(this.address)) return;
    for (const key of [...this.timers.keys()]) this.cancel(key);
    this.state = state.get(this.address) as State;
    this.cell.set(this.state);
    for (const delivery of deliveries.filter(({ consumer }) => consumer === this.address))
      this.start(delivery);
    for (const event of events) this.take(event);
    this.onChange();
  }

  close(): void {
    for (const timer of this.timers.values()) timer.cancel();
  }

  private take(event: Event): boolean {
    const step = this.stateClass.step(this.state, event);
    if (!step) return false;
    this.state = step.state;
    this.cell.set(step.state);
    for (const [key, timer] of Object.entries(step.timers ?? {})) {
      this.cancel(key);
      if (!timer) continue;
      const dueWallMs = this.runtime.clock.wallMs() + timer.afterMs;
      this.start({ consumer: this.address, key, dueWallMs, delayMs: timer.afterMs, body: timer.event });
    }
    return true;
  }

  private start(delivery: Delivery): void {
    this.runtime.store.schedule(delivery);
    this.resume(delivery);
  }

  private resume({ key, dueWallMs, delayMs, body }: Delivery): void {
    const { clock } = this.runtime;
    const leftMs = Math.min(delayMs, dueWallMs - clock.wallMs());
    if (leftMs <= 0) {
      this.cancel(key);
      this.take(body as Event);
      return;
    }
    const deliver = (): void => {
      this.cancel(key);
      this.send(body as Event);
    };
    this.timers.set(key, clock.after(leftMs, deliver));
  }

  private cancel(key: string): void {
    this.timers.get(key)?.cancel();
    this.timers.delete(key);
    this.runtime.store.settle(this.address, key);
  }
}

/**
 * Runs persistent state objects. Only events change them, one at a time and to completion. A step's new
 * state and timers go into the same commit, so a crash keeps both or neither.
 */
export class StateObjects implements Runtime {
  private readonly mailbox: (() => void)[] = [];
  private readonly instances: Pick<Instance<unknown, unknown>, 'catchUp' | 'close'>[] = [];

  constructor(
    readonly store: Store,
    readonly clock: Clock,
  ) {
    store.onLateLoad((snapshot) => this.catchUp(snapshot));
  }

  /** Restores an object, or creates it. Timers that ran out while we were down fire before this returns. */
  open<State, Event>(
    stateClass: StateClass<State, Event>,
    id: string,
    onChange: () => void,
  ): StateObject<State, Event> {
    const instance = new Instance(stateClass, `${stateClass.name}/${id}`, this, onChange);
    this.instances.push(instance);
    return instance;
  }

  /** Stops the timers in this process. They stay on disk, to resume at the next start. */
  close(): void {
    for (const instance of this.instances.splice(0)) instance.close();
  }

  post(work: () => void): void {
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

  private catchUp(snapshot: Snapshot): void {
    const state = new Map(snapshot.state);
    for (const instance of this.instances) this.post(() => instance.catchUp(state, snapshot.deliveries));
  }
}

import { appendTo } from '../common/collections.ts';
import { messageOf } from '../common/errors.ts';
import { backoffMs } from '../time/backoff.ts';
import type { Clock } from '../time/clock.ts';
import { frozen } from './frozen.ts';
import { checkId } from './ids.ts';
import { ObjectInstance, type Runtime, type StateObject } from './instance.ts';
import { DEFAULT_ATTEMPTS, GONE, orLogged, RETRY_BACKOFF, type UndeliveredHandler } from './retries.ts';
import { Signals } from './signals.ts';
import { checkClass, checkSignal, classNameIn, type StateClass, type Step } from './state-class.ts';
import type { Delivery, Snapshot } from './storage.ts';
import type { Store } from './store.ts';

export type { StateClass, StateObject, Step };

/** All the objects of one class. */
export interface Population<State, Event> {
  /** Throws if the id is taken. */
  create(id: string, state?: State): StateObject<State, Event>;
  get(id: string): StateObject<State, Event> | undefined;
  ids(): string[];
  /** Queues an event. It survives a crash once the store has committed. */
  signal(id: string, event: Event): void;
}

interface Known {
  stateClass: StateClass<unknown, unknown>;
  onChange: ObjectInstance['onChange'];
}

function ignore(): void {}

/**
 * Runs persistent state objects. Only events change them, one at a time and to completion. The event that a
 * step used, and its new state, timers and signals, go into the same commit: a crash keeps all or none.
 */
export class StateObjects {
  private readonly classes = new Map<string, Known>();
  private readonly instances = new Map<string, ObjectInstance>();
  private readonly runtime: Runtime;
  private readonly onUndelivered: UndeliveredHandler;
  private readonly stopListening: () => void;
  private readonly mailbox: (() => void)[] = [];
  private isStepping = false;

  constructor(
    private readonly store: Store,
    clock: Clock,
    onUndelivered?: UndeliveredHandler,
  ) {
    const signals = new Signals(store, clock, (delivery, { to, event }) => this.attempt(delivery, to, event));
    this.runtime = {
      store,
      clock,
      signals,
      send: (instance, event) => this.send(instance, event),
      fire: ({ address }, delivery) => this.attempt(delivery, address, delivery.body),
      forget: ({ address }) => this.instances.delete(address),
    };
    this.onUndelivered = orLogged(store.log, onUndelivered);
    signals.restore();
    store.onLateLoad((snapshot) => this.catchUp(snapshot));
    this.stopListening = store.deliveries.hastenListeners.add(() => {
      for (const instance of this.instances.values()) instance.resume(false);
    });
  }

  /** Takes up a class, with its saved objects' timers and signals. `onChange` hears each step as it ends. */
  define<State, Event>(
    stateClass: StateClass<State, Event>,
    onChange: (id: string, state: Readonly<State>) => void = ignore,
  ): Population<State, Event> {
    const prefix = `${stateClass.name}/`;
    if (this.classes.has(stateClass.name)) throw new Error(`Class ${stateClass.name} is already defined.`);
    const known = this.learn(stateClass, onChange as Known['onChange']);
    for (const address of this.store.deliveries.consumers(prefix)) this.find(address);
    return {
      create: (id, state = stateClass.initial) => {
        checkId("An object's id", id);
        if (this.find(prefix + id)) throw new Error(`${prefix}${id} already exists.`);
        this.store.cell(prefix + id).set(frozen(state));
        return this.start(known, id) as StateObject<State, Event>;
      },
      get: (id) => this.find(prefix + id) as StateObject<State, Event> | undefined,
      ids: () => this.store.keys(prefix).map((address) => address.slice(prefix.length)),
      signal: (id, event) => {
        const signal = { to: prefix + id, event };
        checkSignal(signal);
        this.runtime.signals.checkRoomFor(1);
        this.runtime.signals.send(signal);
      },
    };
  }

  /** Restores one object, or creates it. Timers that ran out while we were down fire before this returns. */
  open<State, Event>(
    stateClass: StateClass<State, Event>,
    id: string,
    onChange: () => void,
  ): StateObject<State, Event> {
    const known = this.classes.get(stateClass.name) ?? this.learn(stateClass, ignore);
    const instance = this.instances.get(`${stateClass.name}/${id}`) ?? this.start(known, id);
    instance.onChange = ignore;
    instance.resume(true);
    instance.onChange = onChange;
    return instance as StateObject<State, Event>;
  }

  /** Stops the timers and signals in this process. They stay on disk, to resume at the next start. */
  close(): void {
    this.stopListening();
    this.runtime.signals.close();
    for (const instance of this.instances.values()) instance.stop();
    this.instances.clear();
    this.classes.clear();
  }

  private learn(stateClass: Known['stateClass'], onChange: Known['onChange']): Known {
    checkClass(stateClass);
    const known = { stateClass, onChange };
    this.classes.set(stateClass.name, known);
    this.runtime.signals.resume(stateClass.name);
    return known;
  }

  private start({ stateClass, onChange }: Known, id: string): ObjectInstance {
    const instance = new ObjectInstance(stateClass, id, this.runtime, onChange);
    this.instances.set(instance.address, instance);
    return instance;
  }

  /** A saved object is started only when something needs it. */
  private find(address: string): ObjectInstance | undefined {
    const running = this.instances.get(address);
    if (running) return running;
    const known = this.classes.get(classNameIn(address));
    if (!known || this.store.cell(address).get() === undefined) return undefined;
    const instance = this.start(known, address.slice(known.stateClass.name.length + 1));
    instance.resume(false);
    return instance;
  }

  private send(instance: ObjectInstance, event: unknown): void {
    this.exclusively(() => {
      if (instance.isGone) return this.onUndelivered({ to: instance.address, event, reason: GONE });
      const step = instance.plan(event);
      if (!step) return;
      instance.apply(step);
      instance.onChange(instance.id, instance.state);
    });
  }

  /** Uses up a signal or time event, or else returns its delivery, scheduled again. */
  private attempt(delivery: Delivery, to: string, event: unknown): Delivery | undefined {
    const { deliveries, log } = this.store;
    const instance = this.find(to);
    let step: Step<unknown, unknown> | undefined;
    let reason = instance ? undefined : GONE;
    try {
      if (!instance && !this.classes.has(classNameIn(to))) throw new Error('its class is not defined');
      step = instance?.plan(event);
    } catch (error) {
      const attempts = delivery.attempts + 1;
      if (attempts < (instance?.stateClass.mostAttempts ?? DEFAULT_ATTEMPTS))
        return deliveries.schedule({ ...delivery, attempts, afterMs: backoffMs(attempts, RETRY_BACKOFF) });
      reason = messageOf(error);
    }
    deliveries.settle(delivery.consumer, delivery.key);
    if (reason !== undefined) this.onUndelivered({ to, event, reason });
    if (!instance || !step) return undefined;
    instance.apply(step);
    try {
      this.exclusively(() => instance.onChange(instance.id, instance.state));
    } catch (error) {
      log.warn(`A listener of ${to} failed: ${messageOf(error)}`);
    }
    return undefined;
  }

  /** Work that arrives during other work waits for it. One failure stops no other, and the first is thrown. */
  private exclusively(work: () => void): void {
    if (this.isStepping) {
      this.mailbox.push(work);
      return;
    }
    this.isStepping = true;
    let errors: unknown[] | undefined;
    let taken = 0;
    for (let next: (() => void) | undefined = work; next; next = this.mailbox[taken++]) {
      try {
        next();
      } catch (error) {
        errors ??= [error];
      }
    }
    if (taken > 1) this.mailbox.length = 0;
    this.isStepping = false;
    if (errors) throw errors[0];
  }

  private catchUp({ state, deliveries }: Snapshot): void {
    const states = new Map(state);
    const timers = new Map<string, Delivery[]>();
    for (const delivery of deliveries) appendTo(timers, delivery.consumer, delivery);
    this.runtime.signals.restore();
    for (const name of this.classes.keys()) this.runtime.signals.resume(name);
    for (const [address, instance] of [...this.instances])
      this.exclusively(() => instance.catchUp(states.get(address), timers.get(address) ?? []));
  }
}

import { frozen } from './frozen.ts';

const MAX_COMPLETIONS = 1000;

export interface TimeEvent<Event> {
  afterMs: number;
  event: Event;
}

export interface Signal {
  /** The receiver's address: its class's name, a slash, and its id. */
  to: string;
  event: unknown;
}

export interface Step<State, Event> {
  state: State;
  /** Timers to start or restart, by name. `null` cancels one, and those not named run on. */
  timers?: Record<string, TimeEvent<Event> | null>;
  signals?: readonly Signal[];
  /** Says that the new state's work is done. The object takes this event next, ahead of any other. */
  completion?: Event;
  /** Deletes the object, and its timers. */
  isFinal?: boolean;
}

/** A state machine whose states and events are plain JSON data. */
export interface StateClass<State, Event> {
  name: string;
  initial: State;
  /** How often a signal or time event is tried while `step` throws. */
  mostAttempts?: number;
  /** Pure. Returns nothing for an event that the state ignores. */
  step(state: Readonly<State>, event: Event, id: string): Step<State, Event> | undefined;
}

/** All that follows from one event, completions included, as one checked step. It changes nothing itself. */
export function runToCompletion<State, Event>(
  stateClass: StateClass<State, Event>,
  state: State,
  event: Event,
  id: string,
): Step<State, Event> | undefined {
  let whole = checked(stateClass.step(state, event, id), state);
  for (let count = 0; whole && !whole.isFinal; count += 1) {
    const { completion, timers, signals } = whole;
    const instant = completion === undefined ? instantTimerIn(timers) : undefined;
    if (completion === undefined && !instant) break;
    if (count === MAX_COMPLETIONS) throw new Error(`${count} completion events in a row: this is a loop.`);
    const nextEvent = instant ? instant.event : (completion as Event);
    const next = checked(stateClass.step(whole.state, nextEvent, id), whole.state) ?? { state: whole.state };
    whole = {
      ...next,
      timers: { ...timers, ...(instant && { [instant.name]: null }), ...next.timers },
      signals: [...(signals ?? []), ...(next.signals ?? [])],
    };
  }
  return whole;
}

/** A timer of no length ends within the step that starts it. */
function instantTimerIn<Event>(
  timers: Step<unknown, Event>['timers'],
): { name: string; event: Event } | undefined {
  for (const name in timers) {
    const timer = timers[name];
    if (timer && timer.afterMs <= 0) return { name, event: timer.event };
  }
  return undefined;
}

export function classNameIn(address: string): string {
  return address.slice(0, address.indexOf('/'));
}

export function checkClass({ name, initial }: Pick<StateClass<unknown, unknown>, 'name' | 'initial'>): void {
  if (!/^[\w.-]+$/.test(name ?? ''))
    throw new TypeError(`A class needs a name of letters, digits, "_", "." and "-", not "${name}".`);
  frozen(initial);
}

export function checkSignal({ to, event }: Signal): void {
  if (typeof to !== 'string' || !to.includes('/'))
    throw new TypeError(`A signal goes to an address such as "lamp/hall", not to ${String(to)}.`);
  frozen(event);
}

function checked<State, Event>(
  step: Step<State, Event> | undefined,
  before: State,
): Step<State, Event> | undefined {
  if (!step) return undefined;
  if (step.state === undefined) throw new TypeError('A step returns { state }, or nothing. It is not async.');
  frozen(step.state, before);
  if (step.signals) for (const signal of step.signals) checkSignal(signal);
  for (const name in step.timers) {
    const timer = step.timers[name];
    if (!timer) continue;
    if (!Number.isFinite(timer.afterMs)) throw new TypeError(`Timer "${name}" needs a number as afterMs.`);
    frozen(timer.event);
  }
  return step;
}

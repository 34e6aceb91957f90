import { InputError } from '../../common/errors.ts';
import { isObject } from '../../common/is-object.ts';
import type { Clock } from '../../time/clock.ts';
import { frozen } from '../frozen.ts';
import { checkId } from '../ids.ts';
import type { UndeliveredHandler } from '../retries.ts';
import type { Cell, Store } from '../store.ts';
import { Budget, bytesOf, type Limits } from './budget.ts';
import { KeyedQueue } from './keyed-queue.ts';

export const KINDS = ['write', 'update', 'take'] as const;
export type Kind = (typeof KINDS)[number];

export interface Entry<Value> {
  readonly id: string;
  /** Rises with each change in the container, and is never used again: it tells a repeat from news. */
  readonly sequence: number;
  readonly value: Readonly<Value>;
}

/** One version of an entry, as this process holds it. */
export interface Slot {
  readonly entry: Entry<unknown>;
  readonly bytes: number;
  /** The store's commit that saves it. Nobody is told of it before. */
  readonly commitNumber: number;
  /** A worker or an archive holds the entry, and nobody else may take it. */
  isHeld: boolean;
}

export interface Observer {
  close(): void;
  /** Throws to refuse a change, before anything has changed. */
  admit?(kind: Kind, value: unknown, bytes: number): void;
  hear(kind: Kind, slot: Slot, sequence: number): void;
  /** Hears that an entry has been claimed, or let go. */
  noteHold?(slot: Slot): void;
}

export function checkContainerName(name: string): void {
  checkId("A container's name", name);
  if (name.includes('/')) throw new InputError('A container\'s name cannot hold a "/".');
}

/** Freezes the value, and returns its size in bytes. */
export function checkEntry(value: unknown, id: string | undefined): number {
  if (!isObject(value)) throw new InputError('An entry is a JSON object.');
  if (id !== undefined) checkId("An entry's id", id);
  return bytesOf(frozen(value));
}

export function updated<Value>(
  container: string,
  id: string,
  old: Entry<Value> | undefined,
  changes: Partial<Value>,
): Value {
  if (!old) throw new InputError(`Container ${container} has no entry ${id}.`);
  if (!isObject(changes)) throw new InputError('The changes to an entry are a JSON object.');
  return { ...old.value, ...changes } as Value;
}

/** A container's entries, oldest first. Each is one value of the store's state. */
export class Entries {
  /** Starts the name of everything that the container keeps in the store. */
  readonly storeKey: string;
  readonly slots = new KeyedQueue<Slot>();
  readonly observers = new Set<Observer>();
  private readonly lastSequence: Cell<number>;
  private readonly budget: Budget;

  constructor(
    readonly name: string,
    readonly store: Store,
    readonly limits: Limits,
    readonly clock: Clock,
    readonly onUndelivered: UndeliveredHandler,
  ) {
    this.storeKey = `container:${name}`;
    this.lastSequence = store.cell(this.storeKey);
    this.budget = new Budget(`Container ${name}`, limits);
    const saved = store.keys(`${this.storeKey}/`).map((key) => store.cell(key).get() as Entry<unknown>);
    for (const entry of saved.sort((a, b) => a.sequence - b.sequence)) {
      frozen(entry.value);
      this.keep(entry, bytesOf(entry.value));
    }
  }

  /** Writes or updates an entry. With `taken`, removes that one too, or else does neither. */
  put(value: unknown, id?: string, taken?: Slot): Entry<unknown> {
    const bytes = checkEntry(value, id);
    const old = id === undefined ? undefined : this.slots.get(id);
    const kind = old ? 'update' : 'write';
    this.budget.check(bytes, (old ?? taken)?.bytes);
    for (const observer of this.observers) observer.admit?.(kind, value, bytes);

    if (taken) this.remove(taken);
    let sequence = this.nextSequence();
    while (id === undefined && this.slots.get(`#${sequence}`)) sequence = this.nextSequence();
    if (old) this.forget(old);
    const slot = this.keep({ id: id ?? `#${sequence}`, sequence, value: value as object }, bytes);
    this.store.cell(`${this.storeKey}/${slot.entry.id}`).set(slot.entry);
    for (const observer of this.observers) observer.hear(kind, slot, sequence);
    return slot.entry;
  }

  remove(slot: Slot): void {
    const sequence = this.nextSequence();
    this.forget(slot);
    this.store.cell(`${this.storeKey}/${slot.entry.id}`).delete();
    for (const observer of this.observers) observer.hear('take', slot, sequence);
  }

  hold(slot: Slot, isHeld: boolean): void {
    slot.isHeld = isHeld;
    for (const observer of this.observers) observer.noteHold?.(slot);
  }

  isCurrent(slot: Slot): boolean {
    return this.slots.get(slot.entry.id) === slot;
  }

  private nextSequence(): number {
    const sequence = (this.lastSequence.get() ?? 0) + 1;
    this.lastSequence.set(sequence);
    return sequence;
  }

  private keep(entry: Entry<unknown>, bytes: number): Slot {
    const commitNumber = this.store.coveringCommitNumber;
    const slot = { entry: Object.freeze(entry), bytes, commitNumber, isHeld: false };
    this.slots.push(entry.id, slot);
    this.budget.add(bytes);
    return slot;
  }

  private forget({ entry, bytes }: Slot): void {
    this.slots.delete(entry.id);
    this.budget.remove(bytes);
    this.store.deliveries.settle(this.storeKey, entry.id);
  }
}

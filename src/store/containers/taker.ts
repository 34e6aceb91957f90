import { messageOf } from '../../common/errors.ts';
import type { Worker } from './consumable.ts';
import type { Consumer } from './consumer.ts';
import type { Entries, Kind, Observer, Slot } from './entries.ts';
import { Pump, type PumpTask } from './pump.ts';
import type { Matcher } from './selector.ts';

interface Taking extends Omit<PumpTask<Slot>, 'claim'> {
  wants(slot: Slot): boolean;
  matches: Matcher;
  /** Hears of each entry that it held as it closed. */
  onRelease?(slot: Slot): void;
}

/** Consumes entries that it holds alone: a polling worker, or an archive. */
export class Taker implements Observer, Consumer {
  private readonly pump: Pump<Slot>;

  constructor(
    private readonly entries: Entries,
    private readonly taking: Taking,
  ) {
    const current = (slots: Slot[]): Slot[] => slots.filter((slot) => entries.isCurrent(slot));
    this.pump = new Pump(entries, {
      ...taking,
      claim(slots) {
        const wanted = current(slots);
        for (const slot of wanted) entries.hold(slot, true);
        return wanted;
      },
      // An entry that was updated meanwhile is new work.
      finish: (slots, result) => taking.finish(current(slots), result),
      giveUp(slot, reason) {
        if (entries.isCurrent(slot)) taking.giveUp(slot, reason);
      },
    });
    for (const slot of entries.slots.filter(() => true)) this.offer(slot);
    entries.observers.add(this);
  }

  hear(kind: Kind, slot: Slot): void {
    this.pump.remove(slot.entry.id);
    if (kind !== 'take') this.offer(slot);
  }

  noteHold(slot: Slot): void {
    this.pump.remove(slot.entry.id);
    if (this.offer(slot)) this.pump.wake();
  }

  close(): void {
    const { entries } = this;
    entries.observers.delete(this);
    for (const slot of this.pump.close()) {
      if (!entries.isCurrent(slot)) continue;
      this.taking.onRelease?.(slot);
      entries.hold(slot, false);
    }
  }

  private offer(slot: Slot): boolean {
    const { id, value } = slot.entry;
    if (slot.isHeld || !this.taking.matches(value) || !this.taking.wants(slot)) return false;
    this.pump.add({ key: id, value, commitNumber: slot.commitNumber, item: slot });
    return true;
  }
}

/** A lease is a delivery, keyed by its entry. It outlives the last attempt as the mark of one set aside. */
type Lease = 'held' | 'set aside';

export function polling(entries: Entries, { matches, pacing, work, onGiveUp }: Worker): Taking {
  const { store, onUndelivered, storeKey: consumer } = entries;
  const attemptsAt = ({ entry }: Slot): number => store.deliveries.find(consumer, entry.id)?.attempts ?? 0;
  const saveLease = ({ entry }: Slot, body: Lease, attempts: number): void => {
    store.deliveries.schedule({ consumer, key: entry.id, body, attempts });
  };
  const replace = (slot: Slot, result: unknown): void => {
    if (result === undefined || result === null) entries.remove(slot);
    else entries.put(result, undefined, slot);
  };
  return {
    name: `A worker of container ${entries.name}`,
    matches,
    pacing,
    batchSize: 1,
    wants: ({ entry }) => store.deliveries.find(consumer, entry.id)?.body !== 'set aside',
    async countAttempt(slot) {
      const attempts = attemptsAt(slot) + 1;
      saveLease(slot, 'held', attempts);
      // A failing disk is the store's to report, and no fault of the entry's.
      await store.commit().catch(() => {});
      return attempts;
    },
    work: ([slot], signal) => slot && work(slot.entry, signal),
    finish: ([slot], result) => slot && replace(slot, result),
    giveUp(slot, failure) {
      let reason = failure;
      try {
        if (onGiveUp) return replace(slot, onGiveUp(slot.entry, failure));
      } catch (error) {
        reason += `, and then ${messageOf(error)}`;
      }
      saveLease(slot, 'set aside', attemptsAt(slot));
      entries.hold(slot, false);
      onUndelivered({ to: consumer, event: slot.entry, reason });
    },
    // A clean stop is not a failure.
    onRelease: (slot) => saveLease(slot, 'held', attemptsAt(slot) - 1),
  };
}

import type { Consumer, ConsumerParts } from './consumer.ts';
import type { Kind, Observer, Slot } from './entries.ts';
import { Pump, type PumpTask } from './pump.ts';
import type { Matcher } from './selector.ts';

export interface Taking extends Omit<PumpTask<Slot>, 'claim'> {
  wants(slot: Slot): boolean;
  matches: Matcher;
  /** Hears of each entry that it held as it closed. */
  onRelease?(slot: Slot): void;
}

/** Consumes entries that it holds alone: a polling worker, or an archive. */
export class Taker implements Observer, Consumer {
  private readonly pump: Pump<Slot>;

  constructor(
    private readonly parts: ConsumerParts,
    private readonly taking: Taking,
  ) {
    const { entries, clock } = parts;
    const current = (slots: Slot[]): Slot[] => slots.filter((slot) => entries.isCurrent(slot));
    this.pump = new Pump(entries.store, clock, {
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
    const { entries } = this.parts;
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

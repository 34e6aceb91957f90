import { messageOf } from '../../common/errors.ts';
import type { ConsumerParts } from './consumer.ts';
import type { Entry, Slot } from './entries.ts';
import type { Taking } from './taker.ts';

export interface Worker {
  work(entry: Entry<unknown>, signal: AbortSignal): unknown;
  onGiveUp?: ((entry: Entry<unknown>, reason: string) => unknown) | undefined;
}

/** A lease is a delivery, keyed by its entry. It outlives the last attempt as the mark of one set aside. */
type Lease = 'held' | 'set aside';

export function polling(
  { entries, onUndelivered }: ConsumerParts,
  { work, onGiveUp }: Worker,
): Omit<Taking, 'matches' | 'pacing'> {
  const { store, storeKey: consumer } = entries;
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

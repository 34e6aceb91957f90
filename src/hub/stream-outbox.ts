import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import type { Broker } from '../mqtt/broker.ts';
import { Archive, type ArchiveSink } from '../store/archive.ts';
import type { StoredRecord } from '../store/storage.ts';
import type { Store } from '../store/store.ts';
import { type Clock, SECOND_MS, type Timer } from '../time/clock.ts';

/** A broker that has just restarted has no subscribers yet, and would confirm the backlog to nobody. */
const SETTLE_MS = 2 * SECOND_MS;

export interface StreamOutbox extends Pick<ArchiveSink, 'name' | 'stream' | 'batchSize'> {
  /** What the log calls these records. */
  label: string;
  messagesOf(record: StoredRecord): { topic: string; payload: string }[];
}

/**
 * Publishes a stream's committed records in order, and moves on only when the broker has confirmed them.
 * Returns a function that ends it.
 */
export function publishStream(
  { store, broker, clock, log }: { store: Store; broker: Broker; clock: Clock; log: Log },
  outbox: StreamOutbox,
): () => void {
  const { name, stream, label, messagesOf } = outbox;
  let isSettled = false;
  let settling: Timer | undefined;
  const archive = new Archive(store, {
    name,
    stream,
    get batchSize() {
      return outbox.batchSize;
    },
    isReady: () => isSettled,
    async send(records) {
      await Promise.all(
        records.flatMap(messagesOf).map((each) => broker.deliver({ ...each, retain: false })),
      );
    },
    onFailure(error) {
      if (isSettled)
        log.warn(`${label} could not be published, and will be tried again: ${messageOf(error)}.`);
    },
  });
  const onLink = (isUp: boolean): void => {
    settling?.cancel();
    isSettled = false;
    if (!isUp) return;
    settling = clock.after(SETTLE_MS, () => {
      isSettled = true;
      archive.wake();
    });
  };
  const stopListening = broker.onLink(onLink);
  onLink(broker.isConnected);
  return () => {
    stopListening();
    onLink(false);
    void archive.close();
  };
}

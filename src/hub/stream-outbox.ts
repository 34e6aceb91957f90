import { messageOf } from '../common/errors.ts';
import { Archive, type ArchiveSink } from '../store/archive.ts';
import type { StoredRecord } from '../store/storage.ts';
import type { Store } from '../store/store.ts';
import { SettledLink } from './settled-link.ts';
import type { BrokerLink } from './topics.ts';

interface StreamOutbox extends Pick<ArchiveSink, 'name' | 'stream' | 'batchSize'> {
  /** The log calls the records by this name. */
  label: string;
  messagesOf(record: StoredRecord): { topic: string; payload: string }[];
}

/**
 * Publishes a stream's committed records in order, and moves on only when the broker has confirmed them.
 * Returns a function that ends it.
 */
export function publishStream(
  store: Store,
  { broker, clock, log }: BrokerLink,
  outbox: StreamOutbox,
): () => void {
  const { name, stream, label, messagesOf } = outbox;
  const link = new SettledLink(broker, clock, () => archive.wake());
  const archive = new Archive(store, {
    name,
    stream,
    get batchSize() {
      return outbox.batchSize;
    },
    isReady: () => link.connected,
    async send(records) {
      await Promise.all(
        records.flatMap(messagesOf).map(({ topic, payload }) => link.publishAsync(topic, payload)),
      );
    },
    onFailure(error) {
      if (link.connected)
        log.warn(`${label} could not be published, and will be tried again: ${messageOf(error)}.`);
    },
  });
  archive.wake();
  return () => {
    link.close();
    void archive.close();
  };
}

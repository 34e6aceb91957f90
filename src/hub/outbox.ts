import { messageOf } from '../common/errors.ts';
import { CYCLE_STREAM, type CycleRecord } from '../gateway/gateway.ts';
import { HUB_DESTINATION } from '../gateway/history/destinations.ts';
import { Archive } from '../store/archive.ts';
import type { StoredRecord } from '../store/storage.ts';
import { SECOND_MS, type Timer } from '../time/clock.ts';
import type { HubParts } from './hub.ts';
import { historyPayload } from './payloads.ts';

const MESSAGES_PER_BATCH = 240;
/** A broker that has just restarted has no subscribers yet, and would confirm the backlog to nobody. */
const SETTLE_MS = 2 * SECOND_MS;

/** Publishes committed history in order, and moves on only when the broker has confirmed it. */
export function startOutbox({ gateway, broker, topics, clock, log }: HubParts): void {
  let isSettled = false;
  let settling: Timer | undefined;

  const deliveriesOf = ({ sequence, body }: StoredRecord): Promise<void>[] => {
    const cycle = body as CycleRecord;
    return cycle.rooms.map((entry) => {
      const payload = JSON.stringify(historyPayload(sequence, cycle, entry));
      return broker.deliver({ topic: topics.room(entry.room, 'history'), payload, retain: false });
    });
  };
  const archive = new Archive(gateway.store, {
    name: HUB_DESTINATION,
    stream: CYCLE_STREAM,
    // A reload may change the number of rooms.
    get batchSize() {
      return Math.ceil(MESSAGES_PER_BATCH / gateway.roomNames.length);
    },
    isReady: () => isSettled,
    async send(records) {
      await Promise.all(records.flatMap(deliveriesOf));
    },
    onFailure(error) {
      if (isSettled)
        log.warn(`History could not be published, and will be tried again: ${messageOf(error)}.`);
    },
  });

  broker.onLink((isUp) => {
    settling?.cancel();
    isSettled = false;
    if (!isUp) return;
    settling = clock.after(SETTLE_MS, () => {
      isSettled = true;
      archive.wake();
    });
  });
}

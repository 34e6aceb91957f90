import { CYCLE_STREAM, type CycleRecord } from '../history/cycle-record.ts';
import { HUB_DESTINATION } from '../history/destinations.ts';
import type { HubParts } from './hub.ts';
import { historyPayload } from './payloads.ts';
import { publishStream } from './stream-outbox.ts';

const MESSAGES_PER_BATCH = 240;

/** Publishes each room's history. */
export function startOutbox({ gateway, topics, ...link }: HubParts): { close(): void } {
  const close = publishStream(
    { ...link, store: gateway.store },
    {
      name: HUB_DESTINATION,
      label: 'History',
      stream: CYCLE_STREAM,
      // A reload may change the number of rooms.
      get batchSize() {
        return Math.ceil(MESSAGES_PER_BATCH / gateway.roomNames.length);
      },
      messagesOf({ sequence, body }) {
        const cycle = body as CycleRecord;
        return cycle.rooms.map((entry) => ({
          topic: topics.room(entry.room, 'history'),
          payload: JSON.stringify(historyPayload(sequence, cycle, entry)),
        }));
      },
    },
  );
  return { close };
}

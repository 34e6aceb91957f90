import { quota } from '../automation/quota.ts';
import type { LifeCycleService } from '../automation/service.ts';
import { eventOf, LIFECYCLE_STREAM } from '../lifecycle/journal.ts';
import type { Store } from '../store/store.ts';
import { SECOND_MS } from '../time/clock.ts';
import { publishStream } from './stream-outbox.ts';
import { namedCommands } from './time-sliced.ts';
import type { BrokerLink } from './topics.ts';

const ACTIONS = ['publish', 'show', 'watch'] as const;
const MAX_READS_PER_SECOND = 20;
const MAX_UNANSWERED = 500;
const EVENTS_PER_BATCH = 100;

type LifeCycleLink = BrokerLink & { store: Store };

/** Serves life cycles on MQTT. Returns a function that ends it. */
export function linkLifeCycles(service: LifeCycleService, link: LifeCycleLink): () => void {
  const stops = [...acceptRequests(service, link), publishEvents(link)];
  return () => {
    for (const stop of stops) stop();
  };
}

function acceptRequests(service: LifeCycleService, link: LifeCycleLink): (() => void)[] {
  const accept = namedCommands(link, `${link.topics.root}/lifecycle/clients`, MAX_UNANSWERED);
  const spendRead = quota(link.clock, MAX_READS_PER_SECOND, SECOND_MS, 'queries');
  return ACTIONS.map((action) =>
    accept(action, (name, json) => {
      if (action !== 'publish') spendRead();
      return service.answer(action, json, { name });
    }),
  );
}

function publishEvents(link: LifeCycleLink): () => void {
  return publishStream(link.store, link, {
    name: 'lifecycle-mqtt',
    label: 'Life-cycle events',
    stream: LIFECYCLE_STREAM,
    batchSize: EVENTS_PER_BATCH,
    messagesOf(record) {
      const event = eventOf(record);
      const levels = [event.system, event.transition, event.item].map(encodeURIComponent).join('/');
      return [{ topic: `${link.topics.root}/lifecycle/events/${levels}`, payload: JSON.stringify(event) }];
    },
  });
}

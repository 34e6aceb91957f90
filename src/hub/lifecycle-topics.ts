import * as v from 'valibot';
import { quota } from '../automation/quota.ts';
import type { LifeCycleService } from '../automation/service.ts';
import type { Log } from '../common/log.ts';
import { eventOf, LIFECYCLE_STREAM } from '../lifecycle/journal.ts';
import type { Broker } from '../mqtt/broker.ts';
import { topicLevel } from '../mqtt/options.ts';
import type { Store } from '../store/store.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { answering } from './answering.ts';
import { publishStream } from './stream-outbox.ts';
import { timeSliced } from './time-sliced.ts';
import type { Topics } from './topics.ts';

const ACTIONS = ['publish', 'show', 'watch'] as const;
const MAX_READS_PER_SECOND = 20;
const MAX_UNANSWERED = 500;
const EVENTS_PER_BATCH = 100;

interface LifeCycleLink {
  store: Store;
  broker: Broker;
  topics: Topics;
  clock: Clock;
  log: Log;
}

/** Serves life cycles on MQTT. Returns a function that ends it. */
export function linkLifeCycles(service: LifeCycleService, link: LifeCycleLink): () => void {
  const stops = [...acceptRequests(service, link), publishEvents(link)];
  return () => {
    for (const stop of stops) stop();
  };
}

function acceptRequests(service: LifeCycleService, link: LifeCycleLink): (() => void)[] {
  const root = `${link.topics.root}/lifecycle/clients`;
  const answer = timeSliced(link, answering(link, MAX_UNANSWERED));
  const spendRead = quota(link.clock, MAX_READS_PER_SECOND, SECOND_MS, 'queries');
  return ACTIONS.map((action) =>
    link.broker.listen(`${root}/+/${action}`, 'commands', (payload, topic) => {
      const name = topic.split('/').at(-2);
      // An unsafe name in the answer's topic would make the broker hang up.
      if (!v.is(topicLevel, name)) return;
      answer(`${root}/${name}/result`, payload, (json) => {
        if (action !== 'publish') spendRead();
        return service.answer(action, json, { name });
      });
    }),
  );
}

function publishEvents(link: LifeCycleLink): () => void {
  return publishStream(link, {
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

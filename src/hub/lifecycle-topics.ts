import * as v from 'valibot';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { commandId } from '../gateway/command.ts';
import { allowance } from '../gateway/lifecycle-allowance.ts';
import type { LifeCycleService } from '../gateway/lifecycle-service.ts';
import { eventOf, LIFECYCLE_STREAM } from '../lifecycle/journal.ts';
import type { Broker } from '../mqtt/broker.ts';
import { topicLevel } from '../mqtt/options.ts';
import type { Store } from '../store/store.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { publishStream } from './stream-outbox.ts';
import type { Topics } from './topics.ts';

const ACTIONS = ['publish', 'show', 'watch'] as const;
const MOST_READS_PER_SECOND = 20;
/** Past this, a flood gets no answers, so that they cannot pile up behind a slow broker. */
const MOST_UNANSWERED = 500;
const EVENTS_PER_BATCH = 100;

const withId = v.object({ id: commandId });

export interface LifeCycleLink {
  store: Store;
  broker: Broker;
  topics: Topics;
  clock: Clock;
  log: Log;
}

/** Life cycles on MQTT. Returns a function that ends it. */
export function linkLifeCycles(service: LifeCycleService, link: LifeCycleLink): () => void {
  const stops = [...acceptRequests(service, link), publishEvents(link)];
  return () => {
    for (const stop of stops) stop();
  };
}

function acceptRequests(service: LifeCycleService, link: LifeCycleLink): (() => void)[] {
  const { broker, topics, clock, log } = link;
  const root = `${topics.root}/lifecycle/clients`;
  const spendRead = allowance(clock, MOST_READS_PER_SECOND, SECOND_MS, 'queries');
  let unanswered = 0;

  const perform = async (
    action: (typeof ACTIONS)[number],
    name: string,
    payload: string,
  ): Promise<object> => {
    let id = null;
    try {
      const json: unknown = JSON.parse(payload);
      if (v.is(withId, json)) id = json.id;
      if (action !== 'publish') spendRead();
      return { id, ok: true, ...(await service.answer(action, json, { name })) };
    } catch (error) {
      return {
        id,
        ok: false,
        error: error instanceof SyntaxError ? 'It is not valid JSON.' : messageOf(error),
      };
    }
  };
  const reply = async (name: string, result: Promise<object>): Promise<void> => {
    unanswered += 1;
    const payload = JSON.stringify(await result);
    // A sender that hears nothing repeats its id, and is answered then.
    await broker.deliver({ topic: `${root}/${name}/result`, payload, retain: false }).catch(() => {});
    unanswered -= 1;
  };

  return ACTIONS.map((action) =>
    broker.listen(`${root}/+/${action}`, 'commands', (payload, topic) => {
      const name = topic.split('/').at(-2);
      // An empty message is how people clear a retained one, and an unsafe name would break the link.
      if (payload === '' || !v.is(topicLevel, name)) return;
      if (unanswered < MOST_UNANSWERED) void reply(name, perform(action, name, payload));
      else
        log.warn('Life-cycle requests are arriving faster than they can be answered, so some are dropped.');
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

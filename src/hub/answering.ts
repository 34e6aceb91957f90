import * as v from 'valibot';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { commandId } from '../gateway/command.ts';
import type { Broker } from '../mqtt/broker.ts';
import { logRefusal } from '../room/command-log.ts';
import type { ResultPayload } from './payloads.ts';
import { TopicShares } from './topic-shares.ts';

const withId = v.object({ id: commandId });

/** The fields of what it resolves to join the answer. */
export type Perform = (json: unknown) => Promise<unknown>;

/**
 * Makes a function that runs a JSON command and publishes its result. Past `maxUnanswered`, a flood gets no
 * answers, so that they cannot pile up behind a slow broker.
 */
export function answering(
  { broker, log }: { broker: Broker; log: Log },
  maxUnanswered: number,
  maxPerTopic = maxUnanswered,
): (resultTopic: string, payload: string, perform: Perform) => void {
  const shares = new TopicShares(maxPerTopic);
  let unanswered = 0;

  const answer = async (topic: string, payload: string, perform: Perform): Promise<void> => {
    unanswered += 1;
    const result = JSON.stringify(await run(topic, payload, perform, log));
    // A sender that hears nothing repeats its id, and is answered then.
    await broker.deliver({ topic, payload: result, retain: false }).catch(() => {});
    unanswered -= 1;
    shares.release(topic);
  };

  return (resultTopic, payload, perform) => {
    // An empty message is how people clear a retained one.
    if (payload === '') return;
    if (unanswered < maxUnanswered && shares.take(resultTopic)) void answer(resultTopic, payload, perform);
    else log.warn('Commands are arriving faster than they can be answered, so some are being dropped.');
  };
}

async function run(resultTopic: string, payload: string, perform: Perform, log: Log): Promise<ResultPayload> {
  let json: unknown;
  try {
    json = JSON.parse(payload);
  } catch {
    const error = 'The command is not valid JSON.';
    logRefusal(
      log,
      { target: resultTopic.replace(/\/result$/, ''), command: payload, source: 'MQTT' },
      error,
    );
    return { id: null, ok: false, error };
  }
  const id = v.is(withId, json) ? json.id : null;
  try {
    return Object.assign({ id, ok: true as const }, await perform(json));
  } catch (error) {
    return { id, ok: false, error: messageOf(error) };
  }
}

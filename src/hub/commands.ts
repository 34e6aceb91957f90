import * as v from 'valibot';
import { messageOf } from '../common/errors.ts';
import { commandId, parseCommand } from '../gateway/command.ts';
import type { HubParts } from './hub.ts';
import type { ResultPayload } from './payloads.ts';

/** Past this, a flood gets no answers, so that they cannot pile up behind a slow broker. */
const MOST_UNANSWERED = 2000;

const withId = v.object({ id: commandId });

export function acceptCommands({ gateway, broker, topics, log }: HubParts): void {
  let unanswered = 0;

  const run = async (room: string, payload: string): Promise<ResultPayload> => {
    let json: unknown;
    try {
      json = JSON.parse(payload);
    } catch {
      return { id: null, ok: false, error: 'The command is not valid JSON.' };
    }
    const id = v.is(withId, json) ? json.id : null;
    try {
      await gateway.command(room, parseCommand(json));
      return { id, ok: true };
    } catch (error) {
      return { id, ok: false, error: messageOf(error) };
    }
  };

  const answer = async (room: string, payload: string): Promise<void> => {
    unanswered += 1;
    const result = JSON.stringify(await run(room, payload));
    // A sender that hears nothing repeats its id, and is answered then.
    await broker
      .deliver({ topic: topics.room(room, 'result'), payload: result, retain: false })
      .catch(() => {});
    unanswered -= 1;
  };

  for (const room of gateway.roomNames) {
    broker.listen(topics.room(room, 'set'), 'commands', (payload) => {
      // An empty message is how people clear a retained one.
      if (payload === '') return;
      if (unanswered < MOST_UNANSWERED) void answer(room, payload);
      else log.warn('Commands are arriving faster than they can be answered, so some are being dropped.');
    });
  }
}

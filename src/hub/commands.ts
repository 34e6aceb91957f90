import * as v from 'valibot';
import { messageOf } from '../common/errors.ts';
import { commandId, parseBuildingCommand, parseCommand } from '../gateway/command.ts';
import type { HubParts } from './hub.ts';
import type { ResultPayload } from './payloads.ts';

/** Past this, a flood gets no answers, so that they cannot pile up behind a slow broker. */
const MOST_UNANSWERED = 2000;

const withId = v.object({ id: commandId });

type Perform = (json: unknown) => Promise<void>;

export type TakeCommand = (resultTopic: string, payload: string, perform: Perform) => void;

/** Returns the way in for commands on other topics. */
export function acceptCommands({ gateway, broker, topics, log }: HubParts): TakeCommand {
  let unanswered = 0;

  const answer = async (topic: string, payload: string, perform: Perform): Promise<void> => {
    unanswered += 1;
    const result = JSON.stringify(await run(payload, perform));
    // A sender that hears nothing repeats its id, and is answered then.
    await broker.deliver({ topic, payload: result, retain: false }).catch(() => {});
    unanswered -= 1;
  };

  const take: TakeCommand = (resultTopic, payload, perform) => {
    // An empty message is how people clear a retained one.
    if (payload === '') return;
    if (unanswered < MOST_UNANSWERED) void answer(resultTopic, payload, perform);
    else log.warn('Commands are arriving faster than they can be answered, so some are being dropped.');
  };

  broker.listen(topics.building('set'), 'commands', (payload) =>
    take(topics.building('result'), payload, (json) => gateway.commandBuilding(parseBuildingCommand(json))),
  );
  broker.listen(topics.room('+', 'set'), 'commands', (payload, topic) => {
    const room = topic.split('/').at(-2) ?? '';
    take(topics.room(room, 'result'), payload, (json) => gateway.command(room, parseCommand(json)));
  });
  return take;
}

async function run(payload: string, perform: Perform): Promise<ResultPayload> {
  let json: unknown;
  try {
    json = JSON.parse(payload);
  } catch {
    return { id: null, ok: false, error: 'The command is not valid JSON.' };
  }
  const id = v.is(withId, json) ? json.id : null;
  try {
    await perform(json);
    return { id, ok: true };
  } catch (error) {
    return { id, ok: false, error: messageOf(error) };
  }
}

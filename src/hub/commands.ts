import { answering } from './answering.ts';
import type { HubParts } from './hub.ts';
import { timeSliced } from './time-sliced.ts';

const MAX_UNANSWERED = 2000;
/** This is well short of every queue on the way to the disk, so a flood on one room's topic shuts out no other. */
const MAX_PER_ROOM = 250;

export function acceptCommands({ gateway, broker, topics, clock, log }: HubParts): void {
  const take = timeSliced(
    { clock, log },
    answering({ broker, log }, MAX_UNANSWERED, MAX_PER_ROOM),
    MAX_PER_ROOM,
  );
  broker.listen(topics.building('set'), 'commands', (payload) =>
    take(topics.building('result'), payload, (json) => gateway.commandBuildingFromJson(json, 'MQTT')),
  );
  broker.listen(topics.room('+', 'set'), 'commands', (payload, topic) => {
    const room = topic.split('/').at(-2) ?? '';
    take(topics.room(room, 'result'), payload, (json) => gateway.commandFromJson(room, json, 'MQTT'));
  });
}

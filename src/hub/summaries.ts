import { HOUR_MS } from '../time/clock.ts';
import type { HubParts } from './hub.ts';
import { buildingPayload, statePayload } from './payloads.ts';

export function publishState(
  { gateway, broker, topics }: Pick<HubParts, 'gateway' | 'broker' | 'topics'>,
  room: string,
): void {
  const state = gateway.stateOf(room);
  if (!state) return;
  broker.publish({
    topic: topics.room(room, 'state'),
    payload: JSON.stringify(statePayload(state)),
    retain: true,
  });
}

/** Keeps the building's state, and what each room has learned, retained on the broker. */
export function publishSummaries({ gateway, broker, topics, clock }: HubParts): void {
  const retain = (topic: string, value: unknown): void =>
    broker.publish({ topic, payload: JSON.stringify(value), retain: true });
  const publishBuilding = (): void =>
    retain(topics.building('state'), buildingPayload(gateway.building, gateway.plant.boiler, clock.wallMs()));
  let learnedDueMs = 0;

  gateway.building.awayListeners.add(publishBuilding);
  gateway.plant.boiler.demandListeners.add(publishBuilding);
  gateway.onCycle(() => {
    publishBuilding();
    if (clock.monotonicMs() < learnedDueMs) return;
    learnedDueMs = clock.monotonicMs() + HOUR_MS;
    for (const room of gateway.roomNames) retain(topics.room(room, 'learned'), gateway.learnedBy(room));
  });
  broker.onLink(() => {
    learnedDueMs = 0;
    publishBuilding();
  });
}

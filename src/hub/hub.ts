import { isDeepStrictEqual } from 'node:util';
import type { Gateway } from '../gateway/gateway.ts';
import { CYCLE_STREAM, wordedCycle } from '../history/cycle-record.ts';
import { HUB_DESTINATION } from '../history/destinations.ts';
import { wordedState } from '../room/room-state.ts';
import { Batcher, type BatchRate } from '../time/batcher.ts';
import { HOUR_MS, SECOND_MS, waitAtMost } from '../time/clock.ts';
import { answering } from './answering.ts';
import { OnlineStatus } from './online-status.ts';
import { buildingPayload, historyPayload, statePayload } from './payloads.ts';
import { publishStream } from './stream-outbox.ts';
import { timeSliced } from './time-sliced.ts';
import type { BrokerLink } from './topics.ts';

/** States go out together, since a write to the socket costs more than several decisions. */
const PUBLISH_RATE: BatchRate = { periodMs: 100, maxSingly: 0 };

const MAX_UNANSWERED = 2000;
/** This is well short of every queue on the way to the disk, so a flood on one room's topic shuts out no other. */
const MAX_PER_ROOM = 250;

const MESSAGES_PER_BATCH = 240;

export interface HubParts extends BrokerLink {
  gateway: Gateway;
}

/** Links the gateway to MQTT: status, room states, history and commands. */
export class Hub {
  private readonly unpublished: Batcher<string>;
  private readonly status: OnlineStatus;

  constructor(private readonly parts: HubParts) {
    const { gateway, broker, clock } = parts;
    this.status = new OnlineStatus(parts);
    acceptCommands(parts);
    publishHistory(parts);
    publishSummaries(parts);
    clearGoneRooms(parts);
    this.unpublished = new Batcher(clock, PUBLISH_RATE, (room) => publishState(parts, room));
    gateway.onState((room) => broker.isConnected && this.unpublished.add(room));
    broker.onLink((isUp) => {
      if (!isUp) return;
      for (const room of gateway.roomNames) publishState(parts, room);
    });
    broker.connect();
  }

  async close(): Promise<void> {
    const { broker, clock } = this.parts;
    this.unpublished.flush();
    await waitAtMost(clock, SECOND_MS, this.status.close());
    broker.disconnect();
  }
}

function acceptCommands({ gateway, broker, topics, clock, log }: HubParts): void {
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

/** Clears what the broker retains of rooms that have left the site file, even during a stop or an outage. */
function clearGoneRooms({ gateway, broker, topics }: HubParts): void {
  const retained = gateway.store.cell<string[]>('retained-rooms');
  const clear = (): void => {
    const { roomNames } = gateway;
    const gone = (retained.get() ?? []).filter((room) => !Object.hasOwn(gateway.site.rooms, room));
    if (!isDeepStrictEqual(retained.get(), [...roomNames, ...gone])) retained.set([...roomNames, ...gone]);
    for (const room of gone) {
      const clearings = (['state', 'learned'] as const).map((kind) =>
        broker.deliver({ topic: topics.room(room, kind), payload: '', retain: true }),
      );
      const forget = (): void => {
        if (!gateway.stateOf(room)) retained.set(retained.get()?.filter((other) => other !== room) ?? []);
      };
      // A failure is tried again at the next connection.
      Promise.all(clearings).then(forget, () => {});
    }
  };
  gateway.onSiteChange(clear);
  broker.onLink(clear);
}

function publishHistory(parts: HubParts): void {
  const { gateway, topics } = parts;
  publishStream(gateway.store, parts, {
    name: HUB_DESTINATION,
    label: 'History',
    stream: CYCLE_STREAM,
    // A reload may change the number of rooms.
    get batchSize() {
      return Math.ceil(MESSAGES_PER_BATCH / gateway.roomNames.length);
    },
    messagesOf({ sequence, body }) {
      const cycle = wordedCycle(body);
      return cycle.rooms.map((entry) => ({
        topic: topics.room(entry.room, 'history'),
        payload: JSON.stringify(historyPayload(sequence, cycle, entry)),
      }));
    },
  });
}

export function publishState({ gateway, broker, topics }: HubParts, room: string): void {
  const state = gateway.stateOf(room);
  if (!state) return;
  broker.publish({
    topic: topics.room(room, 'state'),
    payload: JSON.stringify(statePayload(wordedState(state))),
    retain: true,
  });
}

/** Keeps the building's state, and what each room has learned, retained on the broker. */
function publishSummaries({ gateway, broker, topics, clock }: HubParts): void {
  const retain = (topic: string, value: unknown): void =>
    broker.publish({ topic, payload: JSON.stringify(value), retain: true });
  const publishBuilding = (): void =>
    retain(topics.building('state'), buildingPayload(gateway.building, gateway.plant, clock.wallMs()));
  let learnedDueMs = 0;

  gateway.building.awayListeners.add(publishBuilding);
  gateway.plant.boiler.demandListeners.add(publishBuilding);
  const changedUnits = new Batcher(clock, PUBLISH_RATE, publishBuilding);
  gateway.plant.airUnitListeners.add(() => changedUnits.add('building'));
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

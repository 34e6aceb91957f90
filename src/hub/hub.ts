import type { Log } from '../common/log.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Broker } from '../mqtt/broker.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import { Gathering, type Pace } from '../time/gathering.ts';
import { acceptCommands } from './commands.ts';
import { clearGoneRooms } from './gone-rooms.ts';
import { startOutbox } from './outbox.ts';
import { Presence } from './presence.ts';
import { publishState, publishSummaries } from './summaries.ts';
import type { Topics } from './topics.ts';

/** States go out together, since a write to the socket costs more than several decisions. */
const PUBLISH_PACE: Pace = { periodMs: 100, mostSingly: 0 };

export interface HubParts {
  gateway: Gateway;
  broker: Broker;
  topics: Topics;
  clock: Clock;
  log: Log;
}

/** The gateway's face on MQTT: status, room states, history and commands. */
export class Hub {
  private readonly unpublished: Gathering<string>;
  private readonly presence: Presence;

  constructor(private readonly parts: HubParts) {
    const { gateway, broker, clock } = parts;
    this.presence = new Presence(parts);
    acceptCommands(parts);
    startOutbox(parts);
    publishSummaries(parts);
    clearGoneRooms(parts);
    this.unpublished = new Gathering(clock, PUBLISH_PACE, (room) => publishState(parts, room));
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
    await waitAtMost(clock, SECOND_MS, this.presence.close());
    broker.disconnect();
  }
}

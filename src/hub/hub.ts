import type { Log } from '../common/log.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Broker } from '../mqtt/broker.ts';
import { Batcher, type BatchRate } from '../time/batcher.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import { acceptCommands } from './commands.ts';
import { clearGoneRooms } from './gone-rooms.ts';
import { OnlineStatus } from './online-status.ts';
import { startOutbox } from './outbox.ts';
import { publishState, publishSummaries } from './summaries.ts';
import type { Topics } from './topics.ts';

/** States go out together, since a write to the socket costs more than several decisions. */
const PUBLISH_RATE: BatchRate = { periodMs: 100, maxSingly: 0 };

export interface HubParts {
  gateway: Gateway;
  broker: Broker;
  topics: Topics;
  clock: Clock;
  log: Log;
}

/** The gateway's face on MQTT: status, room states, history and commands. */
export class Hub {
  private readonly unpublished: Batcher<string>;
  private readonly status: OnlineStatus;

  constructor(private readonly parts: HubParts) {
    const { gateway, broker, clock } = parts;
    this.status = new OnlineStatus(parts);
    acceptCommands(parts);
    startOutbox(parts);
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

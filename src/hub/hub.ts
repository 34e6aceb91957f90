import type { Log } from '../common/log.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Broker } from '../mqtt/broker.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import { acceptCommands } from './commands.ts';
import { clearGoneRooms } from './gone-rooms.ts';
import { startOutbox } from './outbox.ts';
import { publishState, publishSummaries } from './summaries.ts';
import type { Topics } from './topics.ts';

/** States go out at most this often, since a write to the socket costs more than several decisions. */
const PUBLISH_EVERY_MS = 100;

export interface HubParts {
  gateway: Gateway;
  broker: Broker;
  topics: Topics;
  clock: Clock;
  log: Log;
}

/** The gateway's face on MQTT: status, room states, history and commands. */
export class Hub {
  private readonly unpublished = new Set<string>();

  constructor(private readonly parts: HubParts) {
    const { gateway, broker, topics, clock } = parts;
    acceptCommands(parts);
    startOutbox(parts);
    publishSummaries(parts);
    clearGoneRooms(parts);
    let nextPublishMs = 0;
    gateway.onState((room) => {
      if (this.unpublished.size === 0) {
        clock.after(nextPublishMs - clock.monotonicMs(), () => {
          if (broker.isConnected) nextPublishMs = clock.monotonicMs() + PUBLISH_EVERY_MS;
          this.publishStates();
        });
      }
      this.unpublished.add(room);
    });
    broker.onLink((isUp) => {
      if (!isUp) return;
      broker.publish(topics.status('online'));
      for (const room of gateway.roomNames) this.unpublished.add(room);
      this.publishStates();
    });
    broker.connect();
  }

  async close(): Promise<void> {
    const { broker, topics, clock } = this.parts;
    this.publishStates();
    await waitAtMost(clock, SECOND_MS, broker.deliver(topics.status('offline')));
    broker.disconnect();
  }

  private publishStates(): void {
    for (const room of this.unpublished) publishState(this.parts, room);
    this.unpublished.clear();
  }
}

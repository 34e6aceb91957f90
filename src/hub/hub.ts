import type { Log } from '../common/log.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Broker } from '../mqtt/broker.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import { acceptCommands, type TakeCommand } from './commands.ts';
import { startOutbox } from './outbox.ts';
import { statePayload } from './payloads.ts';
import { publishSummaries } from './summaries.ts';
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
  readonly takeCommand: TakeCommand;
  private readonly unpublished = new Set<string>();

  constructor(private readonly parts: HubParts) {
    const { gateway, broker, topics, clock } = parts;
    this.takeCommand = acceptCommands(parts);
    startOutbox(parts);
    publishSummaries(parts);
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
    gateway.onSiteChange((before) => {
      const gone = Object.keys(before.rooms).filter((room) => !Object.hasOwn(gateway.site.rooms, room));
      for (const topic of gone.flatMap((room) => [topics.room(room, 'state'), topics.room(room, 'learned')]))
        broker.publish({ topic, payload: '', retain: true });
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
    const { gateway, broker, topics } = this.parts;
    for (const room of this.unpublished) {
      const state = gateway.stateOf(room);
      if (state)
        broker.publish({
          topic: topics.room(room, 'state'),
          payload: JSON.stringify(statePayload(state)),
          retain: true,
        });
    }
    this.unpublished.clear();
  }
}

import type { Log } from '../common/log.ts';
import type { Broker } from '../mqtt/broker.ts';
import type { Message } from '../mqtt/message.ts';
import type { Clock } from '../time/clock.ts';

type RoomTopic = 'state' | 'history' | 'set' | 'result' | 'learned';

export interface BrokerLink {
  broker: Broker;
  topics: Topics;
  clock: Clock;
  log: Log;
}

export class Topics {
  readonly root: string;

  constructor(gatewayName: string) {
    this.root = `casement/${gatewayName}`;
  }

  status(payload: 'online' | 'offline'): Message {
    return { topic: `${this.root}/status`, payload, retain: true };
  }

  get connection(): string {
    return `${this.root}/connection`;
  }

  building(kind: 'state' | 'set' | 'result'): string {
    return `${this.root}/building/${kind}`;
  }

  room(name: string, kind: RoomTopic): string {
    return `${this.root}/rooms/${name}/${kind}`;
  }
}

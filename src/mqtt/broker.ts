import { Observable, type Subscription } from 'rxjs';
import { codeOf, messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { retryWithBackoff } from '../time/backoff.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import type { Endpoint } from './endpoint.ts';
import { LARGEST_PAYLOAD_BYTES, type Message, type ProtocolVersion, Session } from './session.ts';

/** Some brokers take only so many topics in one request. */
const TOPICS_PER_REQUEST = 100;
/** "Unsupported protocol version", as MQTT 3.1.1 and 5 number it. */
const VERSION_REFUSALS: unknown[] = [1, 132];
const HANG_UPS: unknown[] = ['ECONNRESET', 'EPIPE'];

export type Listener = (payload: string) => void;

/** What a topic carries decides which retained messages to ignore. Those replayed on subscribing always are. */
export type TopicKind = 'readings' | 'commands';

export interface BrokerOptions {
  endpoint: Endpoint;
  clientId: string;
  will: Message;
  clock: Clock;
  log: Log;
}

/** The gateway's link to its broker. It reconnects for good, and queues nothing while it is down. */
export class Broker {
  private readonly topics = new Map<string, { kind: TopicKind; listeners: Set<Listener> }>();
  private readonly linkListeners: ((isUp: boolean) => void)[] = [];
  private session: Session | undefined;
  private link: Subscription | undefined;
  private lastFailure: string | undefined;
  private hasSpokenVersion5 = false;
  private hangUps = 0;

  constructor(private readonly options: BrokerOptions) {}

  get isConnected(): boolean {
    return this.session !== undefined;
  }

  /** Returns a function that stops the listening. */
  listen(topic: string, kind: TopicKind, listener: Listener): () => void {
    const entry = this.topics.get(topic) ?? { kind, listeners: new Set() };
    if (!this.topics.has(topic)) this.subscribe([topic], kind);
    this.topics.set(topic, entry);
    entry.listeners.add(listener);
    return () => entry.listeners.delete(listener);
  }

  onLink(listener: (isUp: boolean) => void): void {
    this.linkListeners.push(listener);
  }

  publish(message: Message): void {
    this.session?.publish(message);
  }

  deliver(message: Message): Promise<void> {
    return this.session?.deliver(message) ?? Promise.reject(new Error('the broker is not connected'));
  }

  connect(): void {
    const onFailure = (error: unknown): void => this.report(messageOf(error));
    this.link = this.sessions()
      .pipe(
        retryWithBackoff(this.options.clock, { firstMs: SECOND_MS / 2, longestMs: 5 * SECOND_MS, onFailure }),
      )
      .subscribe((session) => this.adopt(session));
  }

  disconnect(): void {
    this.link?.unsubscribe();
  }

  /** Emits a session once it is open, and fails when it ends. */
  private sessions(): Observable<Session> {
    return new Observable((subscriber) => {
      let current: Session;
      const dial = (protocolVersion: ProtocolVersion): void => {
        current = new Session({
          ...this.options,
          protocolVersion,
          onOpen: () => {
            this.hasSpokenVersion5 ||= protocolVersion === 5;
            subscriber.next(current);
          },
          onMessage: (topic, payload, isRetained) => this.receive(topic, payload, isRetained),
          onClose: (error) => {
            const wasTurnedAway = protocolVersion === 5 && !this.session && !subscriber.closed;
            if (wasTurnedAway && this.seemsOlder(error)) dial(4);
            else subscriber.error(error);
          },
        });
      };
      dial(5);
      return () => {
        current.drop();
        this.adopt(undefined);
      };
    });
  }

  /**
   * Only MQTT 5 reports refused publishes and marks live retained commands, so a slow or restarting broker
   * must not be taken for an older one. Those refuse the version, or else hang up on it every time.
   */
  private seemsOlder(failure: Error): boolean {
    this.hangUps = HANG_UPS.includes(codeOf(failure)) ? this.hangUps + 1 : 0;
    return VERSION_REFUSALS.includes(codeOf(failure)) || (this.hangUps > 1 && !this.hasSpokenVersion5);
  }

  private adopt(session: Session | undefined): void {
    if (session === this.session) return;
    this.session = session;
    if (session) {
      this.lastFailure = undefined;
      this.options.log.info(`Connected to the broker at ${this.options.endpoint.label}.`);
      for (const kind of ['commands', 'readings'] as const) {
        const topics = [...this.topics].filter(([, entry]) => entry.kind === kind).map(([topic]) => topic);
        while (topics.length > 0) this.subscribe(topics.splice(0, TOPICS_PER_REQUEST), kind);
      }
    }
    for (const listener of this.linkListeners) listener(session !== undefined);
  }

  private subscribe(topics: string[], kind: TopicKind): void {
    const session = this.session;
    // Some devices retain every reading, and those that arrive live are fresh. A retained command never runs.
    session?.subscribe(topics, kind === 'commands').catch((error: unknown) => {
      if (session !== this.session) return;
      this.options.log.warn(`The broker refused a subscription to ${kind}: ${messageOf(error)}.`);
    });
  }

  private receive(topic: string, payload: Buffer, isRetained: boolean): void {
    if (isRetained || payload.length > LARGEST_PAYLOAD_BYTES) return;
    const text = payload.toString();
    for (const listener of this.topics.get(topic)?.listeners ?? []) listener(text);
  }

  private report(failure: string): void {
    if (failure === this.lastFailure) return;
    this.lastFailure = failure;
    const { log, endpoint } = this.options;
    log.warn(`No link to the broker at ${endpoint.label}: ${failure}. Control goes on, and history is kept.`);
  }
}

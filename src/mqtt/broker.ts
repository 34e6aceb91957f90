import { Observable, type Subscription } from 'rxjs';
import { codeOf, messageOf } from '../common/errors.ts';
import { type Log, silentLog } from '../common/log.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { retryWithBackoff } from '../time/scheduler.ts';
import type { Endpoint } from './endpoint.ts';
import type { Message } from './message.ts';
import { MqttSession, type ProtocolVersion } from './session.ts';
import { type MessageListener, type TopicKind, TopicSubscriptions } from './subscriptions.ts';

const MAX_PAYLOAD_BYTES = 64 * 1024;
/** Some brokers take only so many topics in one request. */
const TOPICS_PER_REQUEST = 100;
/** MQTT 3.1.1 and 5 give these codes for "unsupported protocol version". */
const VERSION_REFUSALS: unknown[] = [1, 132];
const HANG_UPS: unknown[] = ['ECONNRESET', 'EPIPE'];
const NOT_CONNECTED = 'the broker is not connected';

interface BrokerOptions {
  endpoint: Endpoint;
  clientId: string;
  will?: Message;
  maxPayloadBytes?: number;
  clock: Clock;
  log: Log;
}

/** The gateway's link to its broker. It reconnects for good, and queues nothing while it is down. */
export class Broker {
  private readonly subscriptions: TopicSubscriptions;
  private readonly linkListeners = new Set<(isUp: boolean) => void>();
  private readonly maxPayloadBytes: number;
  private session: MqttSession | undefined;
  private link: Subscription | undefined;
  private subscribing: Promise<void> | undefined;
  private lastFailure: string | undefined;
  private hasSpokenVersion5 = false;
  private hangUps = 0;

  constructor(private readonly options: BrokerOptions) {
    this.subscriptions = new TopicSubscriptions(options.clock);
    this.maxPayloadBytes = options.maxPayloadBytes ?? MAX_PAYLOAD_BYTES;
  }

  get isConnected(): boolean {
    return this.session !== undefined;
  }

  /** `filter` may hold `+` and `#`. Returns a function that stops the listening. */
  listen(filter: string, kind: TopicKind, listener: MessageListener): () => void {
    const { subscriptions } = this;
    const subscriber = { kind, listener };
    // Subscribing again makes the broker replay what it keeps, which each listener to a status needs.
    const mustAsk = kind === 'status' || !subscriptions.has(filter, kind);
    subscriptions.add(filter, subscriber);
    if (mustAsk) this.subscribe([filter], subscriptions.has(filter, 'commands'));
    return () => {
      if (!subscriptions.remove(filter, subscriber)) return;
      // A reload listens again at once, and no message may fall in the gap.
      queueMicrotask(() => {
        if (!subscriptions.has(filter)) this.session?.unsubscribe(filter);
      });
    };
  }

  /** Returns a function that stops the listening. */
  onLink(listener: (isUp: boolean) => void): () => void {
    this.linkListeners.add(listener);
    return () => this.linkListeners.delete(listener);
  }

  publish(message: Message): void {
    this.session?.publish(message);
  }

  deliver(message: Message): Promise<void> {
    return this.session?.deliver(message) ?? Promise.reject(new Error(NOT_CONNECTED));
  }

  /** Sends a command to a device. It goes ahead of other messages, and `signal` withdraws it while it waits. */
  command(message: Message, signal: AbortSignal): Promise<void> {
    return this.session?.command(message, signal) ?? Promise.reject(new Error(NOT_CONNECTED));
  }

  /** Resolves once what the broker keeps for the present listeners should have arrived. It follows the confirmation. */
  async catchUp(): Promise<void> {
    await this.subscribing;
    await this.session?.roundTrip();
  }

  /** Returns another link to the same broker, not yet connected. A large message on it holds up no fire input here. */
  sideLink(name: string, maxPayloadBytes: number): Broker {
    const { endpoint, clientId, clock } = this.options;
    return new Broker({ endpoint, clientId: `${clientId}-${name}`, maxPayloadBytes, clock, log: silentLog });
  }

  /** `report` hears why each attempt or session ended. By default a new cause is logged. */
  connect(report = (cause: string): void => this.report(cause)): void {
    const onFailure = (error: unknown): void => report(messageOf(error));
    this.link = this.sessions()
      .pipe(retryWithBackoff(this.options.clock, { firstMs: SECOND_MS / 2, maxMs: 5 * SECOND_MS, onFailure }))
      .subscribe((session) => this.adopt(session));
  }

  disconnect(): void {
    this.link?.unsubscribe();
  }

  /** Emits a session once it is open, and fails when it ends. */
  private sessions(): Observable<MqttSession> {
    return new Observable((subscriber) => {
      let current: MqttSession;
      const dial = (protocolVersion: ProtocolVersion): void => {
        current = new MqttSession({
          ...this.options,
          maxPayloadBytes: this.maxPayloadBytes,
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

  private adopt(session: MqttSession | undefined): void {
    if (session === this.session) return;
    this.session = session;
    if (session) {
      this.lastFailure = undefined;
      this.options.log.info(`Connected to the broker at ${this.options.endpoint.label}.`);
      const { subscriptions } = this;
      for (const areCommands of [true, false]) {
        const filters = subscriptions.filters.filter(
          (filter) => subscriptions.has(filter, 'commands') === areCommands,
        );
        while (filters.length > 0) this.subscribe(filters.splice(0, TOPICS_PER_REQUEST), areCommands);
      }
    }
    for (const listener of this.linkListeners) listener(session !== undefined);
  }

  private subscribe(filters: string[], areCommands: boolean): void {
    const session = this.session;
    // Some devices retain every reading, and those that arrive live are fresh. A retained command never runs.
    this.subscribing = session?.subscribe(filters, areCommands).catch((error: unknown) => {
      if (session !== this.session) return;
      const kind = areCommands ? 'commands' : 'readings';
      this.options.log.warn(`The broker refused a subscription to ${kind}: ${messageOf(error)}.`);
    });
  }

  private receive(topic: string, payload: Buffer, isRetained: boolean): void {
    if (payload.length > this.maxPayloadBytes) return;
    try {
      this.subscriptions.tell(topic, payload, isRetained);
    } catch (error) {
      // A listener's error is caught, or it would end the service, and a retained message would do so at every start.
      this.options.log.warn(`A message on ${topic.slice(0, 200)} could not be handled: ${messageOf(error)}.`);
    }
  }

  private report(failure: string): void {
    if (failure === this.lastFailure) return;
    this.lastFailure = failure;
    const { log, endpoint } = this.options;
    log.warn(`No link to the broker at ${endpoint.label}: ${failure}. Control goes on, and history is kept.`);
  }
}

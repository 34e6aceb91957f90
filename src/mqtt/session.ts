import type { Socket } from 'node:net';
import type { IConnackPacket } from 'mqtt';
import clientModule from 'mqtt/lib/client';
import type { Clock } from '../time/clock.ts';
import type { Endpoint } from './endpoint.ts';
import { LinkMeter } from './link-meter.ts';
import type { Message } from './message.ts';
import { SendQueue } from './send-queue.ts';
import { StatePacer } from './state-pacer.ts';

/** Only the client is imported, since the package's index also loads WebSocket and proxy support. */
const MqttClient = clientModule.default;

const MAX_IN_FLIGHT = 20;
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;
const KEEPALIVE_SECONDS = 15;
const CONNECT_TIMEOUT_MS = 10_000;

export type ProtocolVersion = 4 | 5;

interface SessionOptions {
  endpoint: Endpoint;
  clientId: string;
  will?: Message;
  maxPayloadBytes: number;
  protocolVersion: ProtocolVersion;
  clock: Clock;
  onOpen(): void;
  onMessage(topic: string, payload: Buffer, isRetained: boolean): void;
  onClose(error: Error): void;
}

/** A session is one connection, never reused, so that nothing waits in the library's unbounded offline queue. */
export class MqttSession {
  private readonly socket: Socket;
  private readonly client: InstanceType<typeof MqttClient>;
  private readonly queue: SendQueue;
  private readonly states: StatePacer;
  private readonly willTopic: string | undefined;
  /** Holds how to fail each delivery that the broker has not confirmed. */
  private readonly unconfirmed = new Set<(error: Error) => void>();
  /** It resolves once the broker has confirmed every unsubscription so far, and is absent if it has. */
  private unsubscribing: Promise<unknown> | undefined;

  constructor(options: SessionOptions) {
    const { username, password } = options.endpoint;
    // Nagle's algorithm would hold acknowledged publishes to a few hundred a second.
    this.socket = options.endpoint.openSocket().setNoDelay();
    const meter = new LinkMeter(options.clock, this.socket);
    this.queue = new SendQueue(meter);
    this.states = new StatePacer({
      meter,
      write: (message) => this.write(message),
      ping: () => this.client.sendPing(),
    });
    this.willTopic = options.will?.topic;
    this.client = new MqttClient(() => this.socket, {
      clientId: options.clientId,
      username,
      // As text, it would be printed under DEBUG=*.
      password: password === undefined ? undefined : Buffer.from(password),
      will: options.will && { ...options.will, payload: Buffer.from(options.will.payload), qos: 1 },
      protocolVersion: options.protocolVersion,
      properties: { maximumPacketSize: options.maxPayloadBytes + 1024 },
      keepalive: KEEPALIVE_SECONDS,
      connectTimeout: CONNECT_TIMEOUT_MS,
      reconnectPeriod: 0,
      resubscribe: false,
      queueQoSZero: false,
      writeCache: false,
      // Its debug log would print the password.
      log: () => {},
    });
    let cause = Object.assign(new Error('the connection closed'), { code: 'ECONNRESET' }) as Error;
    const fail = (error: Error): void => {
      cause = error;
      this.socket.destroy();
    };
    this.socket.on('error', fail);
    this.client.on('error', fail);
    this.client.on('message', (topic, payload, packet) => options.onMessage(topic, payload, packet.retain));
    this.client.on('packetreceive', ({ cmd }) => cmd === 'pingresp' && this.states.receivePong());
    this.client.once('connect', (connack: IConnackPacket) => {
      this.queue.maxInFlight = Math.min(MAX_IN_FLIGHT, connack.properties?.receiveMaximum ?? MAX_IN_FLIGHT);
      options.onOpen();
    });
    this.client.once('close', () => {
      this.queue.clear();
      for (const reject of this.unconfirmed) reject(cause);
      this.client.end(true);
      options.onClose(cause);
    });
  }

  /** With `seeRetainFlag`, an MQTT 5 broker marks a retained message even when it passes it on live. */
  async subscribe(topics: string[], seeRetainFlag: boolean): Promise<void> {
    // Aedes ends a subscription only on a later turn, and would drop with it a new one that came meanwhile.
    while (this.unsubscribing !== undefined) await this.unsubscribing;
    // QoS 1 adds nothing to a session that ends with its connection. And with it, Mosquitto 2.0 counts each
    // message that it drops as too large as still in flight, so that after twenty it sends nothing more.
    if (topics.length > 0) await this.client.subscribeAsync(topics, { qos: 0, rap: seeRetainFlag });
  }

  /** A failure needs no answer: what still arrives finds no listener. */
  unsubscribe(topic: string): void {
    const confirmed = new Promise((resolve) => this.client.unsubscribe(topic, resolve));
    const all = Promise.all([this.unsubscribing, confirmed]).then(() => {
      if (this.unsubscribing === all) this.unsubscribing = undefined;
    });
    this.unsubscribing = all;
  }

  /** Resolves once the broker has answered a request that changes nothing, or the connection has ended. */
  roundTrip(): Promise<unknown> {
    return new Promise((resolve) => this.client.unsubscribe('casement/none', resolve));
  }

  /** Sends at most once. On a slow link, a retained message may be replaced by the next one on its topic. */
  publish(message: Message): void {
    if (message.retain) this.states.publish(message);
    else this.write(message);
  }

  /** Resolves when the broker confirms. Messages leave in the order given, a few at a time. */
  deliver(message: Message): Promise<void> {
    this.states.forget(message.topic);
    // This is a goodbye, and the last states belong before it.
    if (message.topic === this.willTopic) this.states.flush();
    return new Promise((resolve, reject) => this.queue.addRoutine(this.prepare(message, resolve, reject)));
  }

  /** Works like `deliver`, but jumps its queue. The message is never sent if `signal` aborts before its turn. */
  command(message: Message, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const send = this.prepare(message, resolve, reject);
      signal.addEventListener('abort', () => {
        if (!this.queue.withdraw(send)) return;
        this.unconfirmed.delete(reject);
        reject(new Error('the command was withdrawn'));
      });
      this.queue.addCommand(send);
    });
  }

  /** Closes without a goodbye packet, so the broker publishes the will. */
  drop(): void {
    this.socket.destroy();
  }

  /** The message is dropped while a frozen broker lets the socket back up. */
  private write({ topic, payload, retain }: Message): void {
    if (this.socket.writableLength < MAX_UNSENT_BYTES) this.client.publish(topic, payload, { retain });
  }

  private prepare(
    { topic, payload, retain }: Message,
    resolve: () => void,
    reject: (error: Error) => void,
  ): () => Promise<void> {
    this.unconfirmed.add(reject);
    return async () => {
      await this.client.publishAsync(topic, payload, { qos: 1, retain }).then(() => resolve(), reject);
      this.unconfirmed.delete(reject);
    };
  }
}

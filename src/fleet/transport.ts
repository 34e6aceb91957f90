import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { integerIn } from '../common/options.ts';
import type { Broker } from '../mqtt/broker.ts';
import type { Message } from '../mqtt/message.ts';
import { topicLevel } from '../mqtt/options.ts';
import { decode, encode, MAX_MESSAGE_BYTES, withinSize } from './codec.ts';
import { bytes, type Envelope, envelopeSchema, id } from './envelope.ts';
import type { RateLimiter } from './rate-limiter.ts';

/** A piece fits the link's limit on payloads, and is the most that a command for a device must wait behind. */
const PIECE_BYTES = 32 * 1024;
const MAX_HELD_BYTES = 8 * MAX_MESSAGE_BYTES;
const MAX_UNFINISHED = 256;
const MAX_UNSENT = 256;

const pieceSchema = v.object({
  id,
  index: v.number(),
  count: integerIn(1, MAX_MESSAGE_BYTES / PIECE_BYTES),
  bytes,
});

/** Everyone writes under their own name, so that a broker's access list can vouch for the sender. */
export function fleetTopic(from: string, to: string): string {
  return `casement/${from}/fleet/${to}`;
}

/** Carries envelopes between named parties through the broker, long ones in pieces. */
export class FleetTransport {
  readonly close: () => void;
  private readonly unfinished = new Map<string, Uint8Array[]>();
  private unfinishedPieces = 0;
  private readonly unsent = new Map<Envelope, () => Promise<void>>();
  private isSending = false;

  constructor(
    private readonly broker: Broker,
    private readonly name: string,
    private readonly onEnvelope: (from: string, envelope: Envelope) => void,
    /** A client controls no rooms, and needs none. */
    rateLimiter?: RateLimiter,
  ) {
    this.close = broker.listen(fleetTopic('+', name), 'commands', (_text, topic, _isRetained, payload) => {
      const from = topic.split('/')[1];
      if (!v.is(topicLevel, from)) return;
      const receive = (): void => {
        const envelope = this.read(from, payload);
        if (envelope) this.onEnvelope(from, envelope);
      };
      if (rateLimiter) rateLimiter.admit(from, payload.length, receive);
      else receive();
    });
  }

  /** Resolves when the envelope has left, which is no proof that it will arrive. */
  async send(to: string, envelope: Envelope): Promise<void> {
    const whole = withinSize(encode(envelope));
    if (whole.length > PIECE_BYTES) return this.enqueue(to, envelope);
    for (const piece of this.piecesOf(to, whole)) this.broker.publish(piece);
  }

  /** Sends an envelope whose loss the other end will notice by itself. */
  sendAndForget(to: string, envelope: Envelope): void {
    this.send(to, envelope).catch(() => {});
  }

  /** Forgets an envelope that is still queued, whose `send` then never ends. */
  withdraw(envelope: Envelope): void {
    this.unsent.delete(envelope);
  }

  /** The envelope is encoded again when its turn comes, since those in the queue mostly share one message. */
  private enqueue(to: string, envelope: Envelope): Promise<void> {
    if (this.unsent.size >= MAX_UNSENT) throw new Error('Too much is waiting to be sent.');
    const deliver = async (): Promise<void> => {
      for (const piece of this.piecesOf(to, encode(envelope))) await this.broker.deliver(piece);
    };
    return new Promise((resolve, reject) => {
      this.unsent.set(envelope, () => deliver().then(resolve, reject));
      if (!this.isSending) void this.sendAll();
    });
  }

  private async sendAll(): Promise<void> {
    this.isSending = true;
    for (const [envelope, deliver] of this.unsent) {
      this.unsent.delete(envelope);
      await deliver();
    }
    this.isSending = false;
  }

  private *piecesOf(to: string, whole: Uint8Array): Generator<Message> {
    const head = { id: randomUUID(), count: Math.ceil(whole.length / PIECE_BYTES) };
    for (let index = 0; index < head.count; index += 1) {
      const piece = { ...head, index, bytes: whole.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES) };
      yield { topic: fleetTopic(this.name, to), payload: Buffer.from(encode(piece)), retain: false };
    }
  }

  /** Whatever makes no sense is ignored. */
  private read(from: string, payload: Buffer): Envelope | undefined {
    try {
      const piece = v.parse(pieceSchema, decode(payload));
      if (piece.bytes.length > PIECE_BYTES) return undefined;
      const whole = piece.count === 1 ? piece.bytes : this.join(`${from}/${piece.id}`, piece);
      return whole && v.parse(envelopeSchema, decode(whole), { abortEarly: true });
    } catch {
      return undefined;
    }
  }

  /** A broker keeps the order of one sender's messages, so a piece out of turn means that one was lost. */
  private join(
    key: string,
    { index, count, bytes }: v.InferOutput<typeof pieceSchema>,
  ): Uint8Array | undefined {
    const pieces = this.take(key);
    if (index !== pieces.length) return undefined;
    if (pieces.push(bytes) >= count) return Buffer.concat(pieces);
    this.unfinished.set(key, pieces);
    this.unfinishedPieces += pieces.length;
    for (const stalest of this.unfinished.keys()) {
      if (this.unfinished.size <= MAX_UNFINISHED && this.unfinishedPieces * PIECE_BYTES <= MAX_HELD_BYTES)
        break;
      this.take(stalest);
    }
    return undefined;
  }

  private take(key: string): Uint8Array[] {
    const pieces = this.unfinished.get(key) ?? [];
    this.unfinished.delete(key);
    this.unfinishedPieces -= pieces.length;
    return pieces;
  }
}

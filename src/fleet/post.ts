import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { integerIn } from '../common/options.ts';
import type { Broker } from '../mqtt/broker.ts';
import { topicLevel } from '../mqtt/options.ts';
import { decode, encode, MOST_MESSAGE_BYTES, withinSize } from './codec.ts';
import { bytes, id, type Letter, letterSchema } from './letters.ts';

/** Under the link's limit on payloads, and the most that a command for a device must wait behind. */
const PIECE_BYTES = 32 * 1024;
const MOST_HELD_BYTES = 8 * MOST_MESSAGE_BYTES;
const MOST_UNFINISHED = 256;

const pieceSchema = v.object({
  id,
  index: v.number(),
  count: integerIn(1, MOST_MESSAGE_BYTES / PIECE_BYTES),
  bytes,
});

/** Everyone writes under their own name, so that a broker's access list can vouch for the sender. */
export function fleetTopic(from: string, to: string): string {
  return `casement/${from}/fleet/${to}`;
}

/** Carries letters between named parties through the broker, long ones in pieces. */
export class Post {
  readonly close: () => void;
  private readonly unfinished = new Map<string, Uint8Array[]>();
  private unfinishedPieces = 0;
  private unsentBytes = 0;
  private lastSending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly broker: Broker,
    private readonly name: string,
    private readonly onLetter: (from: string, letter: Letter) => void,
  ) {
    this.close = broker.listen(fleetTopic('+', name), 'commands', (_text, topic, _isRetained, payload) => {
      const from = topic.split('/')[1];
      if (!v.is(topicLevel, from)) return;
      const letter = this.read(from, payload);
      if (letter) this.onLetter(from, letter);
    });
  }

  /** Resolves when the letter has left, which is no proof that it will arrive. */
  async send(to: string, letter: Letter): Promise<void> {
    const whole = withinSize(encode(letter));
    const head = { id: randomUUID(), count: Math.ceil(whole.length / PIECE_BYTES) };
    const pieceAt = (index: number): Parameters<Broker['publish']>[0] => {
      const piece = { ...head, index, bytes: whole.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES) };
      return { topic: fleetTopic(this.name, to), payload: Buffer.from(encode(piece)), retain: false };
    };
    if (head.count === 1) return this.broker.publish(pieceAt(0));

    if (this.unsentBytes + whole.length > MOST_HELD_BYTES) throw new Error('Too much is waiting to be sent.');
    this.unsentBytes += whole.length;
    const sending = this.lastSending.then(async () => {
      for (let index = 0; index < head.count; index += 1) await this.broker.deliver(pieceAt(index));
    });
    this.lastSending = sending
      .catch(() => {})
      .then(() => {
        this.unsentBytes -= whole.length;
      });
    return sending;
  }

  /** For a letter whose loss the other end will notice by itself. */
  drop(to: string, letter: Letter): void {
    this.send(to, letter).catch(() => {});
  }

  /** Whatever makes no sense is ignored. */
  private read(from: string, payload: Buffer): Letter | undefined {
    try {
      const piece = v.parse(pieceSchema, decode(payload));
      if (piece.bytes.length > PIECE_BYTES) return undefined;
      const whole = piece.count === 1 ? piece.bytes : this.join(`${from}/${piece.id}`, piece);
      return whole && v.parse(letterSchema, decode(whole), { abortEarly: true });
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
      if (this.unfinished.size <= MOST_UNFINISHED && this.unfinishedPieces * PIECE_BYTES <= MOST_HELD_BYTES)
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

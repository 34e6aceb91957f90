import { createHash, createPublicKey, type KeyObject, randomUUID, sign, verify } from 'node:crypto';
import type { Clock } from '../time/clock.ts';
import type { Signature } from './envelope.ts';

const KEY_PREFIX = 'ed25519:';
const MAX_TICKETS = 256;
const NO_KEY = 'Its site file pins no key, so it takes no code and no site file.';

/** Returns the form in which a site file pins a key. */
export function pinOf(privateKey: KeyObject): string {
  return KEY_PREFIX + createPublicKey(privateKey).export({ format: 'jwk' }).x;
}

export function digestOf(order: Uint8Array): string {
  return createHash('sha256').update(order).digest('hex');
}

/** Describes what one signature allows: one round of one order on one gateway. */
interface Permit {
  digest: string;
  round: number;
  gateway: string;
  ticket: string;
  own?: Uint8Array | undefined;
}

function textOf({ digest, round, gateway, ticket, own }: Permit): Buffer {
  return Buffer.from(
    JSON.stringify(['casement fleet order', digest, round, gateway, ticket, own && digestOf(own)]),
  );
}

export function signatureFor(permit: Permit, privateKey: KeyObject): Signature {
  const { ticket, own } = permit;
  return { ticket, signature: sign(null, textOf(permit), privateKey), ...(own && { own }) };
}

/**
 * A gateway obeys a signature only if it covers a ticket that the gateway itself has just issued. A ticket opens
 * one run, ages by the monotonic clock and is forgotten at a restart, so neither the date nor the disk is trusted.
 */
export class SignatureVerifier {
  private readonly keys: KeyObject[];
  private readonly issuedMsByTicket = new Map<string, number>();

  constructor(
    pins: readonly string[],
    private readonly clock: Clock,
  ) {
    this.keys = pins.map((pin) =>
      createPublicKey({
        format: 'jwk',
        key: { kty: 'OKP', crv: 'Ed25519', x: pin.slice(KEY_PREFIX.length) },
      }),
    );
  }

  issueTicket(): string {
    if (this.keys.length === 0) throw new Error(NO_KEY);
    const [oldest = ''] = this.issuedMsByTicket.keys();
    if (this.issuedMsByTicket.size >= MAX_TICKETS) this.issuedMsByTicket.delete(oldest);
    const ticket = randomUUID();
    this.issuedMsByTicket.set(ticket, this.clock.monotonicMs());
    return ticket;
  }

  /** Returns the ticket that a pinned key has signed for. */
  check(signed: Signature | undefined, wanted: Omit<Permit, 'ticket' | 'own'>): string {
    if (this.keys.length === 0) throw new Error(NO_KEY);
    if (!signed) throw new Error('This tool runs only when signed.');
    const text = textOf({ ...wanted, ticket: signed.ticket, own: signed.own });
    if (this.keys.some((key) => verify(null, text, key, signed.signature))) return signed.ticket;
    throw new Error('The order is not signed for this gateway by a key that its site file pins.');
  }

  /** Uses the ticket up, and returns how long the order still has to live. */
  redeem(ticket: string, lifeMs: number): number {
    const issuedMs = this.issuedMsByTicket.get(ticket);
    if (issuedMs === undefined) throw new Error('The order has been used, or is from before a restart.');
    this.issuedMsByTicket.delete(ticket);
    const leftMs = issuedMs + lifeMs - this.clock.monotonicMs();
    if (leftMs <= 0) throw new Error('The order has expired.');
    return leftMs;
  }
}

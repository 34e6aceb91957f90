import { randomUUID } from 'node:crypto';
import { type Clock, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';

/** Borrowed power may be used for this long after the ticket that its grant names was issued. */
export const LEASE_MS = 3 * MINUTE_MS;
/** All tickets of one round are issued within this span, or the coordinator throws the round away. */
export const MAX_ROUND_MS = 45 * SECOND_MS;
/**
 * Lent power stays lent for this long. It outlasts a lease by a round, by the three minutes in which systemd ends a
 * hung service and switches its outputs off, and by over a minute for clocks that drift and timers that are late.
 */
export const HOLD_MS = LEASE_MS + 5 * MINUTE_MS;

export const NO_SHARE = 'Its site file gives it no "shareKw".';

export interface Grant {
  /** The ticket is from the gateway's latest answer. Any other makes the grant void. */
  ticket: string;
  watts: number;
  /** A grant that does not renew can only lower the gateway's power, and the old lease keeps its end. */
  renews: boolean;
}

export interface LeaseCommitment {
  ticket: string;
  /** It starts no heater beyond this for `HOLD_MS`, unless this coordinator grants more. */
  watts: number;
}

/** A gateway's side of a fleet's budget. It follows one coordinator at a time, and trusts neither date nor disk. */
export class Lease {
  /** It follows nobody after a start: it may have lent its share just before, and cannot know to whom. */
  private coordinator: string | undefined;
  private ticket: { id: string; issuedMs: number } | undefined;
  private watts: number;
  private endMs = Number.NEGATIVE_INFINITY;
  private heldUntilMs: number;
  private grantedMs: number;

  constructor(
    readonly shareWatts: number,
    reserveWatts: number,
    private readonly clock: Clock,
  ) {
    this.watts = reserveWatts;
    this.heldUntilMs = clock.monotonicMs() + HOLD_MS;
    this.grantedMs = this.heldUntilMs;
  }

  /** No heater starts beyond this. */
  get allowedWatts(): number {
    if (this.clock.monotonicMs() >= this.heldUntilMs) return this.shareWatts;
    return Math.min(this.watts, this.maxWatts);
  }

  /** Heaters beyond this go off at once, whatever their minimum on time. */
  get maxWatts(): number {
    return this.clock.monotonicMs() < this.endMs ? Number.POSITIVE_INFINITY : this.shareWatts;
  }

  get isStarting(): boolean {
    return this.coordinator === undefined && this.clock.monotonicMs() < this.heldUntilMs;
  }

  get isCutOff(): boolean {
    return this.clock.monotonicMs() > this.grantedMs + LEASE_MS;
  }

  /** Throws while it is bound to another coordinator. */
  hear(coordinator: string, grant: Grant | undefined): LeaseCommitment {
    const nowMs = this.clock.monotonicMs();
    if (nowMs >= this.heldUntilMs) this.follow(coordinator);
    if (coordinator !== this.coordinator) {
      const cause = this.isStarting ? 'has only just started' : 'follows another coordinator';
      throw new Error(`It ${cause}, and may join within ${HOLD_MS / MINUTE_MS} minutes.`);
    }
    const isTaken = grant !== undefined && this.take(grant);
    this.ticket = { id: randomUUID(), issuedMs: nowMs };
    // A coordinator that shows no sign of hearing it is lent nothing, or it could hold the gateway down for good.
    const watts = Math.max(this.allowedWatts, isTaken ? 0 : this.shareWatts);
    return { ticket: this.ticket.id, watts };
  }

  private follow(coordinator: string): void {
    this.coordinator = coordinator;
    this.ticket = undefined;
    this.watts = this.shareWatts;
    this.heldUntilMs = this.clock.monotonicMs() + HOLD_MS;
  }

  private take({ ticket, watts, renews }: Grant): boolean {
    if (ticket !== this.ticket?.id) return false;
    this.watts = renews ? watts : Math.min(watts, this.allowedWatts);
    if (renews) this.endMs = this.ticket.issuedMs + LEASE_MS;
    this.grantedMs = this.clock.monotonicMs();
    this.heldUntilMs = this.grantedMs + HOLD_MS;
    return true;
  }
}

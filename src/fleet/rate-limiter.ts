import type { Log } from '../common/log.ts';
import { type Clock, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { MAX_MESSAGE_BYTES } from './codec.ts';

/** One sender may use this much each second, and may save it up for `BURST_MS`. */
const MESSAGES_PER_SECOND = 100;
const BYTES_PER_SECOND = MAX_MESSAGE_BYTES;
const WORK_MS_PER_SECOND = 100;
const BURST_MS = 4 * SECOND_MS;
/** On an open broker a flood can come under ever new names, so all together count as this many senders. */
const SENDERS_AT_FULL_RATE = 16;
const SENDERS_AT_FULL_WORK = 3;
const MAX_SENDERS_KEPT = 1024;

/** This is what a slow gateway may take to read an order and check its signature. */
const SLOW_READ_MS = 10;

/** Rounds of this size must start this far apart, to stay within every gateway's rate limit. */
export function minRoundMs(byteCount: number): number {
  return SECOND_MS * Math.max(SLOW_READ_MS / WORK_MS_PER_SECOND, (2 * byteCount) / BYTES_PER_SECOND);
}

/** A rate is kept as the time until which it is used up. That may run one burst ahead of the clock. */
class Rate {
  private spentUntilMs = Number.NEGATIVE_INFINITY;

  allows(costMs: number, nowMs: number): boolean {
    return this.spentUntilMs + costMs <= nowMs + BURST_MS;
  }

  spend(costMs: number, nowMs: number): void {
    this.spentUntilMs = Math.max(nowMs, this.spentUntilMs) + costMs;
  }
}

/** Turns a flood away before it is read, and lets other senders through. */
export class RateLimiter {
  private readonly bySender = new Map<string, Rate>();
  private readonly overall = new Rate();
  private warnedAtMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Calls `read`, unless the sender is past its rate. */
  admit(from: string, byteCount: number, read: () => void): void {
    const { clock, overall } = this;
    const nowMs = clock.monotonicMs();
    const own = this.rateOf(from);
    const minCostMs = SECOND_MS * Math.max(1 / MESSAGES_PER_SECOND, byteCount / BYTES_PER_SECOND);
    if (!own.allows(minCostMs, nowMs) || !overall.allows(minCostMs / SENDERS_AT_FULL_RATE, nowMs)) {
      this.warn(from, nowMs);
      return;
    }
    read();
    // Size says little of the work, as a byte can stand for an object. One stall of ours must not shut a sender out.
    const workCostMs = Math.min(
      BURST_MS / 2,
      (SECOND_MS * (clock.monotonicMs() - nowMs)) / WORK_MS_PER_SECOND,
    );
    own.spend(Math.max(minCostMs, workCostMs), nowMs);
    overall.spend(Math.max(minCostMs / SENDERS_AT_FULL_RATE, workCostMs / SENDERS_AT_FULL_WORK), nowMs);
  }

  private warn(from: string, nowMs: number): void {
    if (nowMs < this.warnedAtMs + MINUTE_MS) return;
    this.warnedAtMs = nowMs;
    this.log.warn(`Fleet messages come too fast, so some are dropped. The last was from ${from}.`);
  }

  private rateOf(sender: string): Rate {
    const { bySender } = this;
    if (bySender.size > MAX_SENDERS_KEPT) bySender.clear();
    const rate = bySender.get(sender) ?? new Rate();
    bySender.set(sender, rate);
    return rate;
  }
}

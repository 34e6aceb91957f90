import type { Log } from '../common/log.ts';
import { type Clock, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { MOST_MESSAGE_BYTES } from './codec.ts';

/** What one sender may send each second, and how many seconds of that it may save up. */
export const MESSAGES_PER_SECOND = 100;
const BYTES_PER_SECOND = MOST_MESSAGE_BYTES;
const BURST_SECONDS = 4;
/** On an open broker a flood can come under ever new names, so all together count as this many senders. */
const SENDERS_AT_FULL_RATE = 16;
const MOST_SENDERS_KEPT = 1024;

/** A rate, kept as the time until which it is used up. That may run one burst ahead of the clock. */
class Rate {
  private spentUntilMs = Number.NEGATIVE_INFINITY;

  spend(costMs: number, nowMs: number): boolean {
    const untilMs = Math.max(nowMs, this.spentUntilMs) + costMs;
    if (untilMs > nowMs + BURST_SECONDS * SECOND_MS) return false;
    this.spentUntilMs = untilMs;
    return true;
  }
}

/** Turns a flood away before it is read, and lets other senders through. */
export class FloodGate {
  private readonly bySender = new Map<string, Rate>();
  private readonly overall = new Rate();
  private warnedAtMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  admits(from: string, byteCount: number): boolean {
    const nowMs = this.clock.monotonicMs();
    const costMs = SECOND_MS * Math.max(1 / MESSAGES_PER_SECOND, byteCount / BYTES_PER_SECOND);
    if (this.rateOf(from).spend(costMs, nowMs) && this.overall.spend(costMs / SENDERS_AT_FULL_RATE, nowMs))
      return true;
    if (nowMs >= this.warnedAtMs + MINUTE_MS) {
      this.warnedAtMs = nowMs;
      this.log.warn(`Fleet messages come too fast, so some are dropped. The last was from ${from}.`);
    }
    return false;
  }

  private rateOf(sender: string): Rate {
    const { bySender } = this;
    if (bySender.size > MOST_SENDERS_KEPT) bySender.clear();
    const rate = bySender.get(sender) ?? new Rate();
    bySender.set(sender, rate);
    return rate;
  }
}

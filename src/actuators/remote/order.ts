import type { Clock, Timer } from '../../time/clock.ts';
import { isNear, type Policy } from './policy.ts';

/** This limit holds in each resend period, so that a flapping link wears nothing out. */
const RESENDS_ON_RETURN = 3;

/** What a remote device is to do, and how far that has got. A newer order withdraws an older one. */
export class Order {
  readonly atMs: number;
  /** The link has taken it, which a broker does even for a device that is not listening. */
  isAcknowledged = false;
  isDelivered = false;
  retriesLeft = 0;
  returnsLeft = 0;
  /** It repeats a level, or ends the tries of a stop. */
  timer: Timer | undefined;
  private followUp: Timer | undefined;
  private attempt: AbortController | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly clock: Clock,
    /** A cover's stop has none. */
    readonly target?: { level: number; value: number },
  ) {
    this.atMs = clock.monotonicMs();
    this.refill();
  }

  get hasFollowUp(): boolean {
    return this.followUp !== undefined;
  }

  /** Withdraws the last attempt to send it, and returns the signal of the next. */
  nextAttempt(): AbortSignal {
    this.cancelFollowUp();
    this.attempt?.abort();
    this.attempt = new AbortController();
    return this.attempt.signal;
  }

  withdraw(): void {
    this.attempt?.abort();
    this.timer?.cancel();
    this.cancelFollowUp();
  }

  later(delayMs: number, action: () => void): void {
    this.cancelFollowUp();
    this.followUp = this.clock.after(delayMs, () => {
      this.followUp = undefined;
      action();
    });
  }

  cancelFollowUp(): void {
    this.followUp?.cancel();
    this.followUp = undefined;
  }

  refill(): void {
    this.retriesLeft = this.policy.retries;
    this.returnsLeft = RESENDS_ON_RETURN;
  }

  isMetBy(reported: number | undefined): boolean {
    return (
      this.target !== undefined && reported !== undefined && isNear(this.policy, reported, this.target.value)
    );
  }

  describeAgainst(reported: number | undefined): string {
    const answer = reported === undefined || reported < 0 ? 'does not confirm it' : `reports ${reported}`;
    return `the device was told ${this.target?.value}, and ${answer}`;
  }
}

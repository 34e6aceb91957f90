import { messageOf } from '../../common/errors.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, type Timer, waitAtMost } from '../../time/clock.ts';
import type { LevelOutput } from '../level-output.ts';
import type { Channel, ChannelEvents } from './channel.ts';
import type { Policy } from './policy.ts';

const FIRST_RETRY_MS = 2 * SECOND_MS;
const CLOSING_MS = 3 * SECOND_MS;
/** In each resend period, so that a flapping link wears nothing out. */
const RESENDS_ON_RETURN = 3;
const STOP_ATTEMPTS = 3;

/** Keeps a remote device at a level. What the device reports is only ever compared with that level. */
export class ResendingOutput implements LevelOutput {
  private readonly channel: Channel;
  private target: { level: number; value: number } | undefined;
  private reported: number | undefined;
  private sending = new AbortController();
  private delivery: Promise<void> = Promise.resolve();
  private failure: string | undefined;
  private failuresInARow = 0;
  private disagreement: string | undefined;
  private wasSentBlind = false;
  private retriesLeft = 0;
  private returnsLeft = 0;
  private resendTimer: Timer | undefined;
  private followUp: Timer | undefined;
  private wasEverSet = false;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly clock: Clock,
    openChannel: (events: ChannelEvents) => Channel,
  ) {
    this.channel = openChannel({ onReport: (value) => this.hear(value), onReturn: () => this.welcomeBack() });
  }

  get fault(): string | undefined {
    return this.channel.isStarting ? undefined : (this.channel.problem ?? this.failure ?? this.disagreement);
  }

  set(wanted: number): void {
    const { policy, target } = this;
    const level = wanted > 0 ? Math.min(wanted, 1) : 0;
    if (level === target?.level || this.closing !== undefined) return;
    const value = policy.valueFor(level);
    const isSlight = target && level % 1 !== 0 && Math.abs(level - target.level) < (policy.leastChange ?? 0);
    if (value === target?.value || isSlight) return;
    this.target = { level, value };
    this.wasEverSet = true;
    this.resendTimer?.cancel();
    this.resendTimer = every(this.clock, policy.resendMs, () => this.repeat());
    this.refill();
    this.send();
  }

  release(): void {
    if (!this.target) return;
    this.forgetTarget();
    this.disagreement = undefined;
    const { stop } = this.channel;
    // A last "off" that is still on its way is left to arrive. A cover's move is withdrawn.
    if (!stop) return;
    this.attempt(async (signal) => {
      // A stop that comes late could halt a move that someone has begun by hand, so all its tries are made now.
      for (let attempts = 1; ; attempts += 1) {
        try {
          return await stop(signal);
        } catch (error) {
          if (attempts === STOP_ATTEMPTS || signal.aborted) throw error;
        }
      }
    });
  }

  close(): Promise<void> {
    this.closing ??= this.finish();
    return this.closing;
  }

  private async finish(): Promise<void> {
    const owed = this.failure === undefined ? undefined : this.target?.value;
    const last = (this.wasEverSet ? this.policy.restValue : undefined) ?? owed;
    this.forgetTarget();
    if (last !== undefined) this.attempt((signal) => this.channel.send(last, signal));
    await waitAtMost(this.clock, CLOSING_MS, this.delivery);
    this.sending.abort();
    this.channel.close?.();
  }

  private get isConfirmed(): boolean {
    const { target, reported, policy } = this;
    if (!target || reported === undefined) return false;
    return Math.abs(reported - target.value) <= (policy.tolerance ?? 0);
  }

  private send(): void {
    const { target, channel } = this;
    if (!target) return;
    this.cancelFollowUp();
    this.wasSentBlind = channel.problem !== undefined;
    if (channel.reports === 'always') this.reported = undefined;
    this.attempt((signal) => channel.send(target.value, signal));
  }

  /** Withdraws whatever went before, if it is still waiting. */
  private attempt(deliver: (signal: AbortSignal) => Promise<void>): void {
    this.sending.abort();
    this.sending = new AbortController();
    const { signal } = this.sending;
    const settle = (failure: string | undefined): void => {
      if (signal.aborted) return;
      this.failure = failure;
      this.failuresInARow = failure === undefined ? 0 : this.failuresInARow + 1;
      if (failure === undefined) this.compare();
      else
        this.later(Math.min(MINUTE_MS, FIRST_RETRY_MS * 2 ** (this.failuresInARow - 1)), () => this.send());
    };
    this.delivery = deliver(signal).then(
      () => settle(undefined),
      (error: unknown) => settle(messageOf(error)),
    );
  }

  private hear(value: number): void {
    this.reported = value;
    if (this.failure === undefined) this.compare();
  }

  private compare(): void {
    if (this.isConfirmed || this.channel.reports === 'never') {
      this.cancelFollowUp();
      this.disagreement = undefined;
    } else if (!this.followUp) {
      this.later(this.policy.confirmMs, () => this.insist());
    }
  }

  private insist(): void {
    if (this.channel.reports === 'never') return;
    if (this.retriesLeft > 0 && this.channel.problem === undefined) {
      this.retriesLeft -= 1;
      this.send();
      return;
    }
    const answer = this.reported === undefined ? 'does not confirm it' : `reports ${this.reported}`;
    this.disagreement = `the device was told ${this.target?.value}, and ${answer}`;
  }

  private repeat(): void {
    this.refill();
    if (!(this.policy.isWornByRepeats && this.isConfirmed)) this.send();
  }

  private welcomeBack(): void {
    const isOwed = this.wasSentBlind || this.failure !== undefined;
    if (!isOwed && this.returnsLeft === 0) return;
    if (!isOwed) this.returnsLeft -= 1;
    this.send();
  }

  private refill(): void {
    this.retriesLeft = this.policy.retries;
    this.returnsLeft = RESENDS_ON_RETURN;
  }

  private later(delayMs: number, action: () => void): void {
    this.cancelFollowUp();
    if (!this.target) return;
    this.followUp = this.clock.after(delayMs, () => {
      this.followUp = undefined;
      action();
    });
  }

  private cancelFollowUp(): void {
    this.followUp?.cancel();
    this.followUp = undefined;
  }

  private forgetTarget(): void {
    this.target = undefined;
    this.resendTimer?.cancel();
    this.cancelFollowUp();
  }
}

import { type Clock, SECOND_MS, type Timer } from '../../time/clock.ts';
import { isNear, type Policy } from './policy.ts';

/** Zigbee2MQTT replays its cache just after it comes online, and a device that restarts reports its defaults. */
const RETURN_MS = 5 * SECOND_MS;
/** A cover may overshoot a little, and report that, just after it arrives. */
const SETTLE_MS = 2 * SECOND_MS;
/** A cover that echoes a command says where it really is within this time, if it is ever going to. */
const ECHO_MS = 10 * SECOND_MS;
/** A cover that reports nothing new for this long is no longer on its way. */
const STILL_MS = 5 * SECOND_MS;
const TRAVEL_MARGIN = 1.2;
/** A cover that leaves its place after more commands in a row than this is backing off an obstacle. */
const MAX_REBOUNDS = 2;

/**
 * Tells what a person did to a device from what a command did. Many devices echo a command at once, and only
 * then report where they really are, so one confirming report does not show that a command is over.
 */
export class ManualWatch {
  private command: { from: number | undefined; to: number; atMs: number } | undefined;
  private last: number | undefined;
  private wasConfirmed = false;
  private wasSeenOnTheWay = false;
  private arrivesByMs = 0;
  private settlesAtMs = 0;
  private rebounds = 0;
  private returnEndsAtMs = 0;
  private timer: Timer | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly clock: Clock,
    private readonly onManual: (value: number) => void,
  ) {}

  /** Call it at each send. A repeat to a device that is there already moves nothing. */
  noteCommand(to: number): void {
    const { last, command } = this;
    const isThere = last !== undefined && isNear(this.policy, last, to);
    if (isThere && command && isNear(this.policy, command.to, to)) return;
    const nowMs = this.clock.monotonicMs();
    // A cover that was still moving may be anywhere.
    const from = nowMs < this.settlesAtMs ? undefined : last;
    this.timer?.cancel();
    this.command = { from, to, atMs: nowMs };
    this.wasConfirmed = isThere;
    this.wasSeenOnTheWay = false;
    const { travelMs, valueFor } = this.policy;
    const share = from === undefined ? 1 : Math.abs((to - from) / (valueFor(1) - valueFor(0)));
    this.arrivesByMs = travelMs ? nowMs + TRAVEL_MARGIN * share * travelMs + SETTLE_MS : 0;
    this.settlesAtMs = this.arrivesByMs;
  }

  /** The place where a person has put a cover is the one to watch from now on. */
  adopt(value: number): void {
    this.command = { from: value, to: value, atMs: Number.NEGATIVE_INFINITY };
  }

  /** Nothing is a person's doing until the next command has been confirmed. */
  reset(): void {
    this.timer?.cancel();
    this.command = undefined;
  }

  noteReturn(): void {
    this.returnEndsAtMs = this.clock.monotonicMs() + RETURN_MS;
  }

  hear(value: number, isLive: boolean): void {
    const { command, last } = this;
    const nowMs = this.clock.monotonicMs();
    this.last = value;
    if (!command) return;
    if (value !== last) this.timer?.cancel();
    if (isNear(this.policy, value, command.to)) {
      this.wasConfirmed = true;
      this.settlesAtMs = Math.min(this.settlesAtMs, nowMs + (this.wasSeenOnTheWay ? SETTLE_MS : ECHO_MS));
    } else if (value === last) {
      // Zigbee2MQTT repeats every field with each message.
    } else if (nowMs < this.settlesAtMs) {
      this.wasConfirmed = false;
      this.settlesAtMs = this.arrivesByMs;
      this.wasSeenOnTheWay ||= this.isOnTheWay(value);
    } else if (this.wasConfirmed && isLive && nowMs >= this.returnEndsAtMs) {
      this.judge(value, nowMs - command.atMs < this.policy.confirmMs);
    }
  }

  private judge(value: number, isCommandRecent: boolean): void {
    const { policy, command } = this;
    if (!policy.travelMs) {
      const isLateEcho = [command?.from, policy.restValue].includes(value) && isCommandRecent;
      if (!isLateEcho) this.onManual(value);
      return;
    }
    const follow = (): void => {
      this.rebounds = isCommandRecent ? this.rebounds + 1 : 0;
      if (this.rebounds <= MAX_REBOUNDS) this.onManual(value);
    };
    // The cover may report seldom, or be slower than the site file says.
    const waitMs = Math.max(STILL_MS, this.arrivesByMs - this.clock.monotonicMs());
    if (isCommandRecent && this.isOnTheWay(value)) this.timer = this.clock.after(waitMs, follow);
    else follow();
  }

  private isOnTheWay(value: number): boolean {
    const { valueFor } = this.policy;
    const { from, to = value } = this.command ?? {};
    const starts = from === undefined ? [valueFor(0), valueFor(1)] : [from];
    return starts.some((start) => (value - start) * (to - value) > 0);
  }
}

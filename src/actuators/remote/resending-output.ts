import { messageOf } from '../../common/errors.ts';
import { type Backoff, backoffMs } from '../../time/backoff.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, waitAtMost } from '../../time/clock.ts';
import type { Feedback, LevelOutput } from '../level-output.ts';
import type { Channel, ChannelEvents } from './channel.ts';
import { DELIVERY_TIMEOUT_MS, DeviceStatus } from './device-status.ts';
import { ManualWatch } from './manual-watch.ts';
import { Order } from './order.ts';
import type { Policy } from './policy.ts';

const RETRY_BACKOFF: Backoff = { firstMs: 2 * SECOND_MS, maxMs: MINUTE_MS };
const URGENT_RETRY_MS = 250;
/** After a link returns, this is time for devices to subscribe again, and for a fire input to be heard. */
const LINK_SETTLE_MS = 3 * SECOND_MS;

/** Keeps a remote device at a level, and hears what a person does to it. */
export class ResendingOutput implements LevelOutput {
  private readonly channel: Channel;
  private readonly status: DeviceStatus;
  private readonly manualWatch: ManualWatch | undefined;
  private readonly flushes: (() => void)[] = [];
  private urgentUntilMs = 0;
  private failuresInARow = 0;
  private wasSentBlind = false;
  private isHeld = false;
  private isRetired = false;
  private isDisposed = false;

  constructor(
    private readonly policy: Policy,
    private readonly clock: Clock,
    openChannel: (events: ChannelEvents) => Channel,
  ) {
    this.manualWatch = policy.manualChangeFor && new ManualWatch(policy, clock, (value) => this.obey(value));
    this.channel = openChannel({
      onReport: (value, isLive) => this.hear(value, isLive),
      onReturn: () => this.welcomeBack(),
    });
    this.status = new DeviceStatus(policy, clock, this.channel);
  }

  get fault(): string | undefined {
    return this.status.fault;
  }

  get feedback(): Feedback {
    return this.status;
  }

  set(wanted: number): void {
    const { policy } = this;
    const target = this.status.order?.target;
    const level = wanted > 0 ? Math.min(wanted, 1) : 0;
    this.isHeld = false;
    if (level === target?.level || this.isRetired) return;
    const value = policy.valueFor(level);
    const isSlight = target && level % 1 !== 0 && Math.abs(level - target.level) < (policy.minChange ?? 0);
    if (value === target?.value || isSlight) return;
    this.replaceOrder(new Order(policy, this.clock, { level, value }));
    this.send();
  }

  release(): void {
    if (this.status.order?.target) this.stop();
  }

  hold(): void {
    this.isHeld = true;
    if (this.status.order && !this.status.order.isAcknowledged) this.replaceOrder(undefined);
  }

  /** Stops a cover, whoever set it moving. Other devices are left with their last level. */
  stop(): void {
    if (!this.channel.stop || this.isRetired) return;
    const isMoveInTransit = this.status.order?.target !== undefined && !this.status.order.isAcknowledged;
    const order = new Order(this.policy, this.clock);
    this.replaceOrder(order);
    this.status.disagreement = undefined;
    this.urgentUntilMs = this.clock.monotonicMs() + DELIVERY_TIMEOUT_MS;
    // Once our own move must be over, a late stop could only halt one that a person or the smoke control began.
    order.timer = this.clock.after(this.policy.confirmMs + MINUTE_MS, () => {
      if (order.isDelivered || !isMoveInTransit) this.replaceOrder(undefined);
    });
    this.send();
  }

  /** Switches the device off, or gives a thermostat head the set-point that it is to keep by itself. */
  rest(): void {
    const value = this.policy.restValue ?? this.policy.valueFor(0);
    this.replaceOrder(new Order(this.policy, this.clock, { level: 0, value }));
    this.send();
  }

  /** Tries hard to deliver the last order. Resolves with the shortfall, if that lasts until the timeout. */
  async flush(): Promise<string | undefined> {
    this.urgentUntilMs = this.clock.monotonicMs() + DELIVERY_TIMEOUT_MS;
    if (this.status.shortfall === undefined) return undefined;
    if (this.status.failure !== undefined) this.send();
    const done = new Promise<void>((resolve) => this.flushes.push(resolve));
    await waitAtMost(this.clock, DELIVERY_TIMEOUT_MS, done);
    return this.status.shortfall;
  }

  /** Takes no more levels. What leaves the device safe is still delivered, and a move to open is not. */
  retire(): void {
    if (this.isRetired) return;
    const { order } = this.status;
    this.isRetired = true;
    this.status.listener = undefined;
    if (this.policy.restValue !== undefined) this.rest();
    else if (order?.target?.level && this.channel.stop) this.replaceOrder(undefined);
  }

  async close(): Promise<void> {
    this.retire();
    await this.flush();
    this.dispose();
  }

  /** Withdraws whatever has not been sent, and sends nothing more. */
  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.isRetired = true;
    this.replaceOrder(undefined);
    this.channel.close?.();
  }

  private replaceOrder(order: Order | undefined): void {
    this.status.order?.withdraw();
    this.status.order = order;
    if (order?.target) order.timer = every(this.clock, this.policy.resendMs, () => this.repeat(order));
    else this.manualWatch?.reset();
    if (order) return;
    this.status.failure = undefined;
    this.tell();
  }

  /** Withdraws whatever went before, if it is still waiting. */
  private send(): void {
    const { channel } = this;
    const { order } = this.status;
    if (!order) return;
    if (this.isHeld && this.status.couldSwitch(order)) {
      this.replaceOrder(undefined);
      return;
    }
    const signal = order.nextAttempt();
    this.wasSentBlind = channel.problem !== undefined;
    this.status.noteSent();
    if (order.target) this.manualWatch?.noteCommand(order.target.value);
    (order.target ? channel.send(order.target.value, signal) : channel.stop?.(signal))?.then(
      () => signal.aborted || this.noteAcknowledged(order),
      (error: unknown) => signal.aborted || this.noteFailure(order, error),
    );
  }

  /** Takes what the device is already doing as its order. */
  private adopt(level: number, value: number): void {
    const order = new Order(this.policy, this.clock, { level, value });
    order.isAcknowledged = true;
    order.isDelivered = true;
    this.replaceOrder(order);
  }

  private noteAcknowledged(order: Order): void {
    const { problem, linkAgeMs = LINK_SETTLE_MS } = this.channel;
    this.status.failure = undefined;
    this.failuresInARow = 0;
    order.isAcknowledged = true;
    // A broker that has just restarted has no subscribers yet.
    const mayBeUnheard = !order.isDelivered && linkAgeMs < LINK_SETTLE_MS;
    if (mayBeUnheard) order.later(LINK_SETTLE_MS - linkAgeMs, () => this.send());
    else {
      if (problem === undefined) this.status.noteDelivered(order);
      this.compare();
    }
    this.tell();
  }

  private noteFailure(order: Order, error: unknown): void {
    this.status.failure = messageOf(error);
    this.failuresInARow += 1;
    const isUrgent = this.clock.monotonicMs() < this.urgentUntilMs;
    order.later(isUrgent ? URGENT_RETRY_MS : backoffMs(this.failuresInARow, RETRY_BACKOFF), () =>
      this.send(),
    );
    this.tell();
  }

  private hear(value: number, isLive: boolean): void {
    const { order } = this.status;
    this.status.noteReport(value);
    if (order?.isAcknowledged && isLive && this.status.isConfirmed) this.status.noteDelivered(order);
    else if (this.isHeld && isLive && !this.isRetired && !order?.target?.level && value > 0) {
      // A held relay that says that it is on, as after a restart, is kept on.
      this.status.noteRenewed();
      this.adopt(1, value);
      this.send();
    }
    this.manualWatch?.hear(value, isLive && this.channel.problem === undefined && !this.isRetired);
    if (this.status.failure === undefined && this.status.order?.isDelivered) this.compare();
    this.tell();
  }

  /** A cover stays where a person has put it. A thermostat head is the room's means, so it gets its level back. */
  private obey(value: number): void {
    const change = this.policy.manualChangeFor?.(value);
    if (!change || !this.status.listener || !this.status.order?.isAcknowledged) return;
    this.status.order.refill();
    if ('opening' in change) {
      this.manualWatch?.adopt(value);
      this.adopt(change.opening, value);
    }
    this.status.listener.onManualChange(change);
  }

  private compare(): void {
    const { order } = this.status;
    if (!order?.target || this.status.isConfirmed || this.channel.reports === 'never') {
      order?.cancelFollowUp();
      this.status.disagreement = undefined;
    } else if (!order.hasFollowUp) {
      order.later(this.policy.confirmMs, () => this.insist(order));
    }
  }

  private insist(order: Order): void {
    if (this.channel.reports === 'never') return;
    if (order.retriesLeft > 0 && this.channel.problem === undefined) {
      order.retriesLeft -= 1;
      this.send();
      return;
    }
    this.status.noteUnconfirmed(order);
    this.tell();
  }

  private repeat(order: Order): void {
    order.refill();
    if (!(this.policy.isWornByRepeats && this.status.isConfirmed)) this.send();
  }

  private welcomeBack(): void {
    this.manualWatch?.noteReturn();
    const { order } = this.status;
    if (!order) return;
    const isOwed = this.wasSentBlind || this.status.failure !== undefined || !order.isDelivered;
    if (!isOwed && order.returnsLeft === 0) return;
    if (!isOwed) order.returnsLeft -= 1;
    // A fire or a gale that began during the outage must be heard before a window is told to open.
    const opens = this.channel.stop && order.target?.level;
    if (opens && (this.channel.linkAgeMs ?? LINK_SETTLE_MS) < LINK_SETTLE_MS)
      order.later(LINK_SETTLE_MS, () => this.send());
    else this.send();
  }

  private tell(): void {
    this.status.listener?.onChange?.();
    if (this.flushes.length > 0 && this.status.shortfall === undefined)
      for (const end of this.flushes.splice(0)) end();
  }
}

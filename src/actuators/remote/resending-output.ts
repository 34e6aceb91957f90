import { messageOf } from '../../common/errors.ts';
import { type Backoff, backoffMs } from '../../time/backoff.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, waitAtMost } from '../../time/clock.ts';
import type { DeviceListener, Feedback, LevelOutput } from '../level-output.ts';
import type { Channel, ChannelEvents } from './channel.ts';
import { ManualWatch } from './manual-watch.ts';
import { Order } from './order.ts';
import type { Policy } from './policy.ts';

/** How long anyone waits for a command to be delivered. The broker is dialled at least twice in that time. */
const DELIVERY_TIMEOUT_MS = 12 * SECOND_MS;
const RETRY_BACKOFF: Backoff = { firstMs: 2 * SECOND_MS, maxMs: MINUTE_MS };
const URGENT_RETRY_MS = 250;
/** After a link returns, this is time for devices to subscribe again, and for a fire input to be heard. */
const LINK_SETTLE_MS = 3 * SECOND_MS;
/** A relay's off timer spans three resends, so one that has had no command for longer than this may have dropped. */
const MAX_HELD_RESENDS = 2.5;

/** Keeps a remote device at a level, and hears what a person does to it. */
export class ResendingOutput implements LevelOutput, Feedback {
  listener: DeviceListener | undefined;
  private readonly channel: Channel;
  private readonly manualWatch: ManualWatch | undefined;
  private order: Order | undefined;
  private urgentUntilMs = 0;
  /** It is forgotten at each command to a device that answers them all, and `lastReport` is not. */
  private reported: number | undefined;
  private lastReport: number | undefined;
  private reportedAtMs = Number.POSITIVE_INFINITY;
  private lastDelivered: number | undefined;
  private failure: string | undefined;
  private failuresInARow = 0;
  private disagreement: string | undefined;
  private wasSentBlind = false;
  private readonly flushes: (() => void)[] = [];
  private isHeld = false;
  /** When the device last took a command, or was heard at the held value. */
  private renewedAtMs = Number.NEGATIVE_INFINITY;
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
  }

  get fault(): string | undefined {
    const { isStarting, problem, refusal } = this.channel;
    if (isStarting) return undefined;
    return problem ?? this.failure ?? (this.isConfirmed ? undefined : refusal) ?? this.disagreement;
  }

  get lacksOffTimer(): boolean {
    return this.channel.lacksOffTimer ?? false;
  }

  get isBatteryLow(): boolean {
    return this.channel.isBatteryLow ?? false;
  }

  get feedback(): Feedback {
    return this;
  }

  get isOn(): boolean | undefined {
    const { offTimerMs } = this.channel;
    if (offTimerMs && this.clock.monotonicMs() - this.reportedAtMs > offTimerMs) return false;
    const value = this.lastReport ?? (this.disagreement === undefined ? this.lastDelivered : undefined);
    return value === undefined ? undefined : this.policy.isOn(value);
  }

  get hasReported(): boolean {
    return this.lastReport !== undefined;
  }

  get position(): number | undefined {
    const { lastReport, channel, policy } = this;
    return lastReport === undefined || channel.problem !== undefined
      ? undefined
      : policy.positionAt?.(lastReport);
  }

  get isConfirmed(): boolean {
    return this.order?.isMetBy(this.reported) ?? false;
  }

  get isBusy(): boolean {
    if (!this.order || this.shortfall === undefined) return false;
    const isOnItsWay = this.order.isDelivered && this.channel.problem === undefined;
    const limitMs = isOnItsWay ? this.policy.confirmMs : DELIVERY_TIMEOUT_MS;
    return this.clock.monotonicMs() < this.order.atMs + limitMs;
  }

  /** Why the device may not have done as it was last told. An outage that began afterwards is no reason. */
  get shortfall(): string | undefined {
    const { order, lastReport, policy } = this;
    if (!order) return undefined;
    if (!order.isDelivered) return this.channel.problem ?? this.failure ?? 'the command was not acknowledged';
    if (!order.target || lastReport === undefined) return undefined;
    // Other devices may be slow to report, so they count only once they have had their retries.
    const isTelling = policy.travelMs !== undefined || this.disagreement !== undefined;
    return isTelling && !order.isMetBy(lastReport) ? order.describeAgainst(lastReport) : undefined;
  }

  set(wanted: number): void {
    const { policy } = this;
    const target = this.order?.target;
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
    if (this.order?.target) this.stop();
  }

  hold(): void {
    this.isHeld = true;
    if (this.order && !this.order.isAcknowledged) this.replaceOrder(undefined);
  }

  /** Stops a cover, whoever set it moving. Other devices are left with their last level. */
  stop(): void {
    if (!this.channel.stop || this.isRetired) return;
    const isMoveInTransit = this.order?.target !== undefined && !this.order.isAcknowledged;
    const order = new Order(this.policy, this.clock);
    this.replaceOrder(order);
    this.disagreement = undefined;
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
    if (this.shortfall === undefined) return undefined;
    if (this.failure !== undefined) this.send();
    const done = new Promise<void>((resolve) => this.flushes.push(resolve));
    await waitAtMost(this.clock, DELIVERY_TIMEOUT_MS, done);
    return this.shortfall;
  }

  /** Takes no more levels. What leaves the device safe is still delivered, and a move to open is not. */
  retire(): void {
    if (this.isRetired) return;
    const { order, policy } = this;
    this.isRetired = true;
    this.listener = undefined;
    if (policy.restValue !== undefined) this.rest();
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
    this.order?.withdraw();
    this.order = order;
    if (order?.target) order.timer = every(this.clock, this.policy.resendMs, () => this.repeat(order));
    else this.manualWatch?.reset();
    if (order) return;
    this.failure = undefined;
    this.tell();
  }

  /** Withdraws whatever went before, if it is still waiting. */
  private send(): void {
    const { order, channel } = this;
    if (!order) return;
    if (this.isHeld && this.couldSwitch(order)) {
      this.replaceOrder(undefined);
      return;
    }
    const signal = order.nextAttempt();
    this.wasSentBlind = channel.problem !== undefined;
    if (channel.reports === 'always') this.reported = undefined;
    if (order.target) this.manualWatch?.noteCommand(order.target.value);
    (order.target ? channel.send(order.target.value, signal) : channel.stop?.(signal))?.then(
      () => signal.aborted || this.noteAcknowledged(order),
      (error: unknown) => signal.aborted || this.noteFailure(order, error),
    );
  }

  private couldSwitch(order: Order): boolean {
    if (!order.isDelivered || (this.lastReport !== undefined && !order.isMetBy(this.lastReport))) return true;
    const ageMs = this.clock.monotonicMs() - this.renewedAtMs;
    return Boolean(order.target?.level) && ageMs > MAX_HELD_RESENDS * this.policy.resendMs;
  }

  /** A held relay that says that it is on, as after a restart, is kept on. */
  private keepOn(value: number): void {
    this.renewedAtMs = this.clock.monotonicMs();
    const order = new Order(this.policy, this.clock, { level: 1, value });
    this.replaceOrder(Object.assign(order, { isAcknowledged: true, isDelivered: true }));
    this.send();
  }

  private noteAcknowledged(order: Order): void {
    const { problem, linkAgeMs = LINK_SETTLE_MS } = this.channel;
    this.failure = undefined;
    this.failuresInARow = 0;
    order.isAcknowledged = true;
    // A broker that has just restarted has no subscribers yet.
    const mayBeUnheard = !order.isDelivered && linkAgeMs < LINK_SETTLE_MS;
    if (mayBeUnheard) order.later(LINK_SETTLE_MS - linkAgeMs, () => this.send());
    else {
      if (problem === undefined) this.noteDelivered(order);
      this.compare();
    }
    this.tell();
  }

  private noteDelivered(order: Order): void {
    order.isDelivered = true;
    this.renewedAtMs = this.clock.monotonicMs();
    this.lastDelivered = order.target?.value;
  }

  private noteFailure(order: Order, error: unknown): void {
    this.failure = messageOf(error);
    this.failuresInARow += 1;
    const isUrgent = this.clock.monotonicMs() < this.urgentUntilMs;
    order.later(isUrgent ? URGENT_RETRY_MS : backoffMs(this.failuresInARow, RETRY_BACKOFF), () =>
      this.send(),
    );
    this.tell();
  }

  private hear(value: number, isLive: boolean): void {
    const { order } = this;
    this.reported = value;
    this.lastReport = value;
    this.reportedAtMs = this.clock.monotonicMs();
    if (order?.isAcknowledged && isLive && this.isConfirmed) this.noteDelivered(order);
    else if (this.isHeld && isLive && !this.isRetired && !order?.target?.level && value > 0)
      this.keepOn(value);
    this.manualWatch?.hear(value, isLive && this.channel.problem === undefined && !this.isRetired);
    if (this.failure === undefined && this.order?.isDelivered) this.compare();
    this.tell();
  }

  /** A cover stays where a person has put it. A thermostat head is the room's means, so it gets its level back. */
  private obey(value: number): void {
    const change = this.policy.manualChangeFor?.(value);
    if (!change || !this.listener || !this.order?.isAcknowledged) return;
    this.order.refill();
    if ('opening' in change) {
      this.manualWatch?.adopt(value);
      const order = new Order(this.policy, this.clock, { level: change.opening, value });
      this.replaceOrder(Object.assign(order, { isAcknowledged: true, isDelivered: true }));
    }
    this.listener.onManualChange(change);
  }

  private compare(): void {
    const { order } = this;
    if (!order?.target || this.isConfirmed || this.channel.reports === 'never') {
      order?.cancelFollowUp();
      this.disagreement = undefined;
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
    this.disagreement = order.describeAgainst(this.reported);
    this.tell();
  }

  private repeat(order: Order): void {
    order.refill();
    if (!(this.policy.isWornByRepeats && this.isConfirmed)) this.send();
  }

  private welcomeBack(): void {
    this.manualWatch?.noteReturn();
    const { order } = this;
    if (!order) return;
    const isOwed = this.wasSentBlind || this.failure !== undefined || !order.isDelivered;
    if (!isOwed && order.returnsLeft === 0) return;
    if (!isOwed) order.returnsLeft -= 1;
    // A fire or a gale that began during the outage must be heard before a window is told to open.
    const opens = this.channel.stop && order.target?.level;
    if (opens && (this.channel.linkAgeMs ?? LINK_SETTLE_MS) < LINK_SETTLE_MS)
      order.later(LINK_SETTLE_MS, () => this.send());
    else this.send();
  }

  private tell(): void {
    this.listener?.onChange?.();
    if (this.flushes.length > 0 && this.shortfall === undefined)
      for (const end of this.flushes.splice(0)) end();
  }
}

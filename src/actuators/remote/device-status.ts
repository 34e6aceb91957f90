import { type Clock, SECOND_MS } from '../../time/clock.ts';
import type { DeviceListener, Feedback } from '../level-output.ts';
import type { Channel } from './channel.ts';
import type { Order } from './order.ts';
import type { Policy } from './policy.ts';

/** How long anyone waits for a command to be delivered. The broker is dialled at least twice in that time. */
export const DELIVERY_TIMEOUT_MS = 12 * SECOND_MS;
/** A relay's off timer spans three resends, so one that has had no command for longer than this may have dropped. */
const MAX_HELD_RESENDS = 2.5;

/** What is known of a remote device, as against its order. It sends nothing. */
export class DeviceStatus implements Feedback {
  listener: DeviceListener | undefined;
  order: Order | undefined;
  /** This is why the link did not take the last command. */
  failure: string | undefined;
  /** It is set once the device has had its retries, and still does not confirm its order. */
  disagreement: string | undefined;
  /** It is forgotten at each command to a device that answers them all, and `lastReport` is not. */
  private answer: number | undefined;
  private lastReport: number | undefined;
  private reportedAtMs = Number.POSITIVE_INFINITY;
  private lastDelivered: number | undefined;
  /** This is when the device last took a command, or was heard at the held value. */
  private renewedAtMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly policy: Policy,
    private readonly clock: Clock,
    private readonly channel: Channel,
  ) {}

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
    return this.order?.isMetBy(this.answer) ?? false;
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

  /** Whether sending this order could change what a relay is doing, rather than only renew it. */
  couldSwitch(order: Order): boolean {
    if (!order.isDelivered || (this.lastReport !== undefined && !order.isMetBy(this.lastReport))) return true;
    const ageMs = this.clock.monotonicMs() - this.renewedAtMs;
    return Boolean(order.target?.level) && ageMs > MAX_HELD_RESENDS * this.policy.resendMs;
  }

  noteSent(): void {
    if (this.channel.reports === 'always') this.answer = undefined;
  }

  noteReport(value: number): void {
    this.answer = value;
    this.lastReport = value;
    this.reportedAtMs = this.clock.monotonicMs();
  }

  noteDelivered(order: Order): void {
    order.isDelivered = true;
    this.lastDelivered = order.target?.value;
    this.noteRenewed();
  }

  noteRenewed(): void {
    this.renewedAtMs = this.clock.monotonicMs();
  }

  noteUnconfirmed(order: Order): void {
    this.disagreement = order.describeAgainst(this.answer);
  }
}

import { policyFor } from '../../actuators/remote/policy.ts';
import { heatsUncontrolled, type RatedHeating, wattsOf } from '../../config/budget-options.ts';
import type { HeatAllocation } from '../../room/heat-allocation.ts';
import { type Clock, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import { type HeatPriority, rankOf, TOP_RANK } from './priority.ts';

/** After this long on, a room goes to the back of the queue. */
const TURN_MS = 20 * MINUTE_MS;
/** Gateways report at different moments, which must not swap two rooms that have waited alike. */
const INCUMBENCY_MS = MINUTE_MS;
const DELIVERY_MS = 10 * SECOND_MS;

export interface Heater {
  readonly isOn: boolean;
  readonly fault: string | undefined;
  wouldBeOn(share: number): boolean;
  stop(): void;
}

export interface BudgetedRoom {
  outputs: {
    heater: Heater | undefined;
    jogged: object | undefined;
    allocation?: HeatAllocation | undefined;
  };
  decideNow(): unknown;
}

/** One heater's place in a budget: what it wants, how long it has waited, and whether it may be drawing power. */
export class HeatConsumer {
  readonly watts: number;
  readonly isUncontrolled: boolean;
  readonly isRemote: boolean;
  need: HeatPriority | undefined;
  isPermitted = false;
  /** By when a remote device has either confirmed a command or shown a fault. */
  private readonly settleMs: number;
  private mayBeOn = true;
  private offSinceMs: number | undefined;
  private queuedMs = 0;
  private turnEndMs: number | undefined;

  constructor(
    readonly room: BudgetedRoom,
    readonly heater: Heater,
    heating: RatedHeating,
    private readonly clock: Clock,
  ) {
    const policy = 'resendSeconds' in heating ? policyFor(heating) : undefined;
    this.watts = wattsOf(heating.powerKw ?? Number.POSITIVE_INFINITY);
    this.isUncontrolled = heatsUncontrolled(heating);
    this.isRemote = policy !== undefined;
    this.settleMs = policy ? (policy.confirmMs + DELIVERY_MS) * (policy.retries + 1) : 0;
    this.look();
  }

  /** Its power is not free for another room. */
  get isCounted(): boolean {
    return this.isUncontrolled || this.isPermitted || this.mayBeOn;
  }

  /** Nothing that the budget decides would free its power. */
  get isFixed(): boolean {
    const { heater, room } = this;
    return (
      this.isUncontrolled || (this.mayBeOn && (room.outputs.jogged === heater || heater.fault !== undefined))
    );
  }

  get rank(): number {
    if (this.isFixed) return TOP_RANK + Number(this.isUncontrolled);
    const waitedMs = this.clock.monotonicMs() - this.queuedMs + (this.isPermitted ? INCUMBENCY_MS : 0);
    return rankOf(this.need ?? 'setback', waitedMs);
  }

  want(need: HeatPriority | undefined): void {
    if (this.need === undefined) this.requeue();
    this.need = need;
    this.isPermitted &&= need !== undefined;
  }

  /** Call before its heater goes on, which may be for too short a time for `look` to see. */
  noteStart(): void {
    this.mayBeOn = true;
    this.offSinceMs = undefined;
  }

  /** Catches up with the heater and the clock. */
  look(): void {
    const { heater, settleMs } = this;
    const nowMs = this.clock.monotonicMs();
    const isOff = !heater.isOn && heater.fault === undefined;
    this.offSinceMs = isOff ? (this.offSinceMs ?? nowMs) : undefined;
    if (nowMs - (this.offSinceMs ?? Number.POSITIVE_INFINITY) >= settleMs) this.mayBeOn = false;
    this.turnEndMs = this.isPermitted ? (this.turnEndMs ?? nowMs + TURN_MS) : undefined;
    if (nowMs >= (this.turnEndMs ?? Number.POSITIVE_INFINITY)) this.requeue();
  }

  private requeue(): void {
    this.queuedMs = this.clock.monotonicMs();
    this.turnEndMs = undefined;
  }
}

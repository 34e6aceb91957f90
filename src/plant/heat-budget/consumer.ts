import { type HeatingOptions, isRemote, kindOf } from '../../actuators/options.ts';
import { ratingOf } from '../../config/budget-options.ts';
import type { HeatPriority, PlantClient } from '../../room/plant-link.ts';
import { type Clock, DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';

/** After this long on, a room goes to the back of the queue. */
const TURN_MS = 20 * MINUTE_MS;
/** Gateways report at different moments, which must not swap two rooms that have waited alike. */
const INCUMBENCY_MS = MINUTE_MS;
const DELIVERY_MS = 10 * SECOND_MS;

/** Each priority joins the queue as if it had waited this long, so a lower one is late but never starved. Frost is never overtaken. */
const HEAD_STARTS_MS: Record<HeatPriority, number> = {
  frost: 1000 * DAY_MS,
  cold: 4 * HOUR_MS,
  preheat: 2 * HOUR_MS,
  setback: 0,
};
/** This rank is for power that is drawn whatever anyone decides. */
const TOP_RANK = 2 * HEAD_STARTS_MS.frost;

export function rankOf(priority: HeatPriority, waitedMs: number): number {
  return HEAD_STARTS_MS[priority] + Math.round(waitedMs);
}

/** One heater's place in a budget: what it wants, how long it has waited, and whether it may be drawing power. */
export class HeatConsumer {
  readonly watts: number;
  readonly isUncontrolled: boolean;
  readonly isRemote: boolean;
  /** It is absent while the room wants no heat. */
  priority: HeatPriority | undefined;
  isPermitted = false;
  /** Within this time a remote device has either confirmed a command or shown a fault. */
  private readonly settleMs: number;
  private mayBeOn = true;
  private offSinceMs: number | undefined;
  private queuedMs = 0;
  private turnEndMs: number | undefined;

  constructor(
    readonly room: PlantClient,
    readonly radiators: HeatingOptions[],
    private readonly clock: Clock,
  ) {
    const policies = radiators.filter(isRemote).flatMap((each) => kindOf(each).policy?.(each) ?? []);
    const { watts, isUncontrolled } = ratingOf(radiators);
    this.watts = watts;
    this.isUncontrolled = isUncontrolled;
    this.isRemote = policies.length > 0;
    this.settleMs = Math.max(
      0,
      ...policies.map(({ confirmMs, retries }) => (confirmMs + DELIVERY_MS) * (retries + 1)),
    );
    this.refresh();
  }

  /** Its power is not free for another room. */
  get isCounted(): boolean {
    return this.isUncontrolled || this.isPermitted || this.mayBeOn;
  }

  /** Nothing that the budget decides would free its power. */
  get isFixed(): boolean {
    const { isJogged, hasFault } = this.room.heaterStatus();
    return this.isUncontrolled || (this.mayBeOn && (isJogged || hasFault));
  }

  get rank(): number {
    if (this.isFixed) return TOP_RANK + Number(this.isUncontrolled);
    const waitedMs = this.clock.monotonicMs() - this.queuedMs + (this.isPermitted ? INCUMBENCY_MS : 0);
    return rankOf(this.priority ?? 'setback', waitedMs);
  }

  want(priority: HeatPriority | undefined): void {
    if (this.priority === undefined) this.requeue();
    this.priority = priority;
    this.isPermitted &&= priority !== undefined;
  }

  /** Call before its heater goes on, which may be for too short a time for `refresh` to see. */
  noteStart(): void {
    this.mayBeOn = true;
    this.offSinceMs = undefined;
  }

  /** Catches up with the heater and the clock. */
  refresh(): void {
    const { isOn, hasFault } = this.room.heaterStatus();
    const nowMs = this.clock.monotonicMs();
    const isOff = !isOn && !hasFault;
    this.offSinceMs = isOff ? (this.offSinceMs ?? nowMs) : undefined;
    if (nowMs - (this.offSinceMs ?? Number.POSITIVE_INFINITY) >= this.settleMs) this.mayBeOn = false;
    this.turnEndMs = this.isPermitted ? (this.turnEndMs ?? nowMs + TURN_MS) : undefined;
    if (nowMs >= (this.turnEndMs ?? Number.POSITIVE_INFINITY)) this.requeue();
  }

  private requeue(): void {
    this.queuedMs = this.clock.monotonicMs();
    this.turnEndMs = undefined;
  }
}

import type { Availability } from '../../mqtt/availability.ts';
import { type Clock, every, HOUR_MS, SECOND_MS, type Timer } from '../../time/clock.ts';
import { HAZARDS, type Quantity, type Sample } from '../sample.ts';
import type { MqttSensorOptions } from './options.ts';

/** Battery devices check in at least daily, and Zigbee2MQTT gives up on one after as long. */
const MAX_QUIET_MS = 25 * HOUR_MS;
const REPEATS_PER_STALE_TIME = 3;
const ALWAYS_HELD: Quantity[] = ['windowOpen'];
const ALL_STATES: Quantity[] = [...ALWAYS_HELD, ...HAZARDS];

/**
 * Repeats the states that a device sends only when they change. A dead device looks just like a quiet one, so
 * "all clear" is repeated only while its availability vouches for it. Other states are given a day.
 */
export class HeldStates {
  private readonly held = new Map<Quantity, { value: number; wasLive: boolean }>();
  /** Holds what the device had said live when the link broke. It counts again if the broker still has the same. */
  private readonly suspended = new Map<Quantity, number>();
  private readonly quantities: Quantity[];
  /** The start counts, since a contact or a button may say nothing for long after it. */
  private heardAtMs: number;
  private timer: Timer | undefined;

  constructor(
    private readonly options: MqttSensorOptions,
    private readonly clock: Clock,
    private readonly availability: Availability,
    private readonly emit: (sample: Sample) => void,
  ) {
    this.quantities = options.changeOnly ? ALL_STATES : ALWAYS_HELD;
    this.heardAtMs = clock.monotonicMs();
    if (options.fields.button !== null) this.hold('button', 0, true);
  }

  /** Any live message shows that the device is there, so it is returned with the hazards last heard from it. */
  receive(sample: Sample): Sample {
    for (const quantity of this.quantities) this.hold(quantity, sample[quantity], true);
    if (!this.timer) return sample;
    this.heardAtMs = this.clock.monotonicMs();
    const whole = { ...sample };
    for (const [quantity, { value, wasLive }] of this.held)
      if (isHazard(quantity) && (wasLive || value > 0)) whole[quantity] = value;
    return whole;
  }

  /** An old message is no sign of life, and never replaces a live one. */
  recall(sample: Sample): void {
    const isFresh = this.clock.monotonicMs() - this.heardAtMs < this.options.staleSeconds * SECOND_MS;
    for (const quantity of this.quantities) {
      const value = sample[quantity];
      if (value === undefined || this.held.get(quantity)?.wasLive) continue;
      const isConfirmed = this.suspended.get(quantity) === value;
      this.hold(quantity, value, isConfirmed);
      if (isConfirmed && isFresh && isHazard(quantity)) this.emit({ [quantity]: value });
    }
    this.repeat();
  }

  /** The device has sent something else, which could not be read. */
  drop(quantities: readonly Quantity[]): void {
    for (const quantity of quantities) this.held.delete(quantity);
  }

  /** A change may be missed while the link is down. */
  suspend(): void {
    for (const quantity of this.quantities) {
      const state = this.held.get(quantity);
      if (state?.wasLive) this.suspended.set(quantity, state.value);
    }
    this.drop(this.quantities);
  }

  repeat(): void {
    const { problem, isKnownOnline } = this.availability;
    if (problem !== undefined) return;
    const wasHeardLately = this.clock.monotonicMs() - this.heardAtMs < MAX_QUIET_MS;
    const believed = [...this.held].filter(
      ([quantity, { value }]) => isKnownOnline || (wasHeardLately && (!isHazard(quantity) || value > 0)),
    );
    if (believed.length > 0)
      this.emit(Object.fromEntries(believed.map(([quantity, { value }]) => [quantity, value])));
  }

  close(): void {
    this.timer?.cancel();
  }

  private hold(quantity: Quantity, value: number | undefined, wasLive: boolean): void {
    if (value === undefined) return;
    this.held.set(quantity, { value, wasLive });
    this.suspended.delete(quantity);
    const periodMs = (this.options.staleSeconds * SECOND_MS) / REPEATS_PER_STALE_TIME;
    this.timer ??= every(this.clock, periodMs, () => this.repeat());
  }
}

function isHazard(quantity: Quantity): boolean {
  return (HAZARDS as readonly Quantity[]).includes(quantity);
}

import { Availability } from '../../mqtt/availability.ts';
import { every, HOUR_MS, SECOND_MS, type Timer } from '../../time/clock.ts';
import type { Quantity, Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { availabilityTopicsOf } from './feeds.ts';
import type { MqttSensorOptions } from './options.ts';

/** Battery devices check in at least daily, and Zigbee2MQTT gives up on one after as long. */
const LONGEST_QUIET_MS = 25 * HOUR_MS;
const REPEATS_PER_STALE_TIME = 3;
const HAZARDS: Quantity[] = ['rain', 'windAlarm', 'fire', 'armed'];
const ALWAYS_HELD: Quantity[] = ['windowOpen'];
const ALL_STATES = [...ALWAYS_HELD, ...HAZARDS];

/**
 * Repeats the states that a device sends only when they change. A dead device looks just like a quiet one, so
 * "all clear" is repeated only while its availability vouches for it. Other states are given a day.
 */
export class HeldStates {
  private readonly held = new Map<Quantity, { value: number; wasLive: boolean }>();
  private readonly quantities: Quantity[];
  /** The start counts, since a contact or a button may say nothing for long after it. */
  private heardAtMs: number;
  private timer: Timer | undefined;
  private readonly availability: Availability;
  private readonly stopWatchingLink: () => void;

  constructor(
    private readonly options: MqttSensorOptions,
    private readonly context: Pick<SiteContext, 'broker' | 'clock'>,
    private readonly emit: (sample: Sample) => void,
  ) {
    this.quantities = options.changeOnly ? ALL_STATES : ALWAYS_HELD;
    this.heardAtMs = context.clock.monotonicMs();
    this.availability = new Availability(context.broker, availabilityTopicsOf(options), () => this.repeat());
    // A change may be missed while the link is down.
    this.stopWatchingLink = context.broker.onLink((isUp) => isUp || this.forget());
    if (options.fields.button !== null) this.hold('button', 0, true);
  }

  /** Any live message shows that the device is there, so it is returned with the hazards last heard from it. */
  hear(sample: Sample): Sample {
    for (const quantity of this.quantities) this.hold(quantity, sample[quantity], true);
    if (!this.timer) return sample;
    this.heardAtMs = this.context.clock.monotonicMs();
    const whole = { ...sample };
    for (const [quantity, { value, wasLive }] of this.held)
      if (wasLive && HAZARDS.includes(quantity)) whole[quantity] = value;
    return whole;
  }

  /** An old message is no sign of life, and fills gaps only. */
  recall(sample: Sample): void {
    for (const quantity of this.quantities)
      if (!this.held.has(quantity)) this.hold(quantity, sample[quantity], false);
    this.repeat();
  }

  close(): void {
    this.timer?.cancel();
    this.availability.close();
    this.stopWatchingLink();
  }

  private hold(quantity: Quantity, value: number | undefined, wasLive: boolean): void {
    if (value === undefined) return;
    this.held.set(quantity, { value, wasLive });
    const periodMs = (this.options.staleSeconds * SECOND_MS) / REPEATS_PER_STALE_TIME;
    this.timer ??= every(this.context.clock, periodMs, () => this.repeat());
  }

  private forget(): void {
    for (const quantity of this.quantities) this.held.delete(quantity);
  }

  private repeat(): void {
    const { problem, isKnownOnline } = this.availability;
    if (problem !== undefined) return;
    const wasHeardLately = this.context.clock.monotonicMs() - this.heardAtMs < LONGEST_QUIET_MS;
    const believed = [...this.held].filter(
      ([quantity, { value, wasLive }]) =>
        isKnownOnline || (wasHeardLately && (!HAZARDS.includes(quantity) || (wasLive && value > 0))),
    );
    if (believed.length > 0)
      this.emit(Object.fromEntries(believed.map(([quantity, { value }]) => [quantity, value])));
  }
}

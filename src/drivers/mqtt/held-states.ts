import { Availability } from '../../mqtt/availability.ts';
import { every, HOUR_MS, SECOND_MS, type Timer } from '../../time/clock.ts';
import type { Quantity, Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { availabilityTopicsOf } from './feeds.ts';
import type { MqttSensorOptions } from './options.ts';

/** Battery devices check in at least daily, and Zigbee2MQTT gives up on one after as long. */
const LONGEST_QUIET_MS = 25 * HOUR_MS;
const REPEATS_PER_STALE_TIME = 3;
const STATES: Quantity[] = ['windowOpen', 'rain', 'windAlarm', 'fire', 'armed'];

/** Repeats the states that a device sends only when they change, for as long as it is known to be alive. */
export class HeldStates {
  private held: Sample = {};
  private heardAtMs = Number.NEGATIVE_INFINITY;
  private timer: Timer | undefined;
  private readonly availability: Availability;
  private readonly stopWatchingLink: () => void;

  constructor(
    private readonly options: MqttSensorOptions,
    private readonly context: Pick<SiteContext, 'broker' | 'clock'>,
    private readonly emit: (sample: Sample) => void,
  ) {
    this.availability = new Availability(context.broker, availabilityTopicsOf(options), () => this.repeat());
    // A change may be missed while the link is down.
    this.stopWatchingLink = context.broker.onLink((isUp) => isUp || this.forget());
    if (options.fields.button === null) return;
    // A button says nothing until it is pressed, so it is given a day's grace from the start.
    this.heardAtMs = context.clock.monotonicMs();
    this.hold('button', 0);
  }

  hear(sample: Sample): void {
    this.keep(sample);
    if (this.timer) this.heardAtMs = this.context.clock.monotonicMs();
  }

  /** An old message is no sign of life. It fills gaps only, and counts only while the device is known to be there. */
  recall(sample: Sample): void {
    this.keep({ ...sample, ...this.held });
    this.repeat();
  }

  close(): void {
    this.timer?.cancel();
    this.availability.close();
    this.stopWatchingLink();
  }

  private keep(sample: Sample): void {
    if (!this.options.changeOnly) this.hold('windowOpen', sample.windowOpen);
    else for (const state of STATES) this.hold(state, sample[state]);
  }

  private hold(quantity: Quantity, value: number | undefined): void {
    if (value === undefined) return;
    this.held[quantity] = value;
    const periodMs = (this.options.staleSeconds * SECOND_MS) / REPEATS_PER_STALE_TIME;
    this.timer ??= every(this.context.clock, periodMs, () => this.repeat());
  }

  private forget(): void {
    if (this.options.fields.button === null) this.heardAtMs = Number.NEGATIVE_INFINITY;
    for (const state of STATES) delete this.held[state];
  }

  private repeat(): void {
    const { availability, held } = this;
    const wasHeardLately = this.context.clock.monotonicMs() - this.heardAtMs < LONGEST_QUIET_MS;
    const isAlive = availability.problem === undefined && (wasHeardLately || availability.isKnownOnline);
    if (isAlive && Object.keys(held).length > 0) this.emit({ ...held });
  }
}

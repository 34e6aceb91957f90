import { Observable, type Subscriber } from 'rxjs';
import { Availability } from '../../mqtt/availability.ts';
import { memberOf } from '../../mqtt/json-path.ts';
import { asNumber } from '../../mqtt/values.ts';
import { SECOND_MS, type Timer } from '../../time/clock.ts';
import { holdsSafetyInput, holdsValue, type Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { mayGive } from '../sources.ts';
import { areOurUnits, hectopascalsOf, toOurUnits, type Units } from '../units.ts';
import { Battery } from './battery.ts';
import { Button } from './button.ts';
import { availabilityTopicsOf, type Feed, feedsOf, valueTopicsOf } from './feeds.ts';
import { FieldWatch } from './field-watch.ts';
import { HeldStates } from './held-states.ts';
import { cachedRepeatCheck } from './last-seen.ts';
import type { MqttSensorOptions } from './options.ts';
import { RainGauge } from './rain-gauge.ts';
import { RetainedHazards } from './retained-hazards.ts';

/** A device or a broker that restarts is back within these times, and is not worth an alarm. */
const OFFLINE_TIMEOUT_MS = 3 * SECOND_MS;
const LINK_TIMEOUT_MS = 30 * SECOND_MS;

export const onlyListens = true;

export function read(options: MqttSensorOptions, context: SiteContext): Observable<Sample> {
  return new Observable((subscriber) => {
    const sensor = new MqttSensor(options, context, subscriber);
    return () => sensor.close();
  });
}

class MqttSensor {
  /** They are absent if they are our own. */
  private readonly units: Units | undefined;
  private readonly availability: Availability;
  private readonly states: HeldStates;
  private readonly retained: RetainedHazards;
  private readonly fieldWatch: FieldWatch;
  private readonly battery: Battery;
  private readonly button: Button | undefined;
  private readonly gauge: RainGauge | undefined;
  private readonly stops: (() => void)[];
  private lossTimer: Timer | undefined;
  private hasContact = false;
  /** The last message held several thermometers, and the site file names none. */
  private isAmbiguous = false;

  constructor(
    private readonly options: MqttSensorOptions,
    private readonly context: SiteContext,
    private readonly samples: Subscriber<Sample>,
  ) {
    const { broker, clock, onFault } = context;
    const { preset, fields, states, temperatureUnit, windUnit, sunUnit } = options;
    // Tasmota names its unit in each message, and has been converted by it already.
    const units = {
      temperatureUnit: preset === 'tasmota' ? 'C' : temperatureUnit,
      windUnit,
      sunUnit,
    } as const;
    this.units = areOurUnits(units) ? undefined : units;
    this.availability = new Availability(
      broker,
      availabilityTopicsOf(options),
      () => this.states.repeat(),
      () => this.noteLoss(),
    );
    this.states = new HeldStates(options, clock, this.availability, (sample) => samples.next(sample));
    this.retained = new RetainedHazards(options, context);
    this.fieldWatch = new FieldWatch(options, context, (message, lost = []) => {
      this.states.drop(lost);
      onFault(message, lost);
    });
    this.battery = new Battery(options);
    this.button = fields.button === null ? undefined : new Button(clock);
    // A number that is turned round, or given a meaning by the site file, is a code and not an amount.
    const mayBeAmount = fields.rain !== null && !fields.rain.startsWith('!') && !states?.rain;
    this.gauge = mayBeAmount ? new RainGauge(options, context) : undefined;
    const feeds = feedsOf(options, (message) => {
      this.isAmbiguous = true;
      onFault(message);
    });
    this.stops = feeds.map((feed) => this.follow(feed));
    this.watchUnreadTopics(feeds);
  }

  close(): void {
    for (const stop of this.stops) stop();
    this.lossTimer?.cancel();
    this.availability.close();
    this.states.close();
    this.fieldWatch.close();
  }

  /** Returns a function that stops the listening. */
  private follow(feed: Feed): () => void {
    const { broker, clock, onFault } = this.context;
    const isCachedRepeat = cachedRepeatCheck(clock);
    return broker.listen(feed.topic, 'status', (payload, _, isRetained) => {
      let json: unknown;
      this.isAmbiguous = false;
      try {
        json = feed.parse(payload);
      } catch {
        if (isRetained) return;
        onFault(`a message on ${feed.topic} is not JSON`);
        this.fieldWatch.receive(feed, payload, undefined, {});
        return;
      }
      const lastSeen = memberOf(json, 'last_seen');
      if (isRetained) this.recall(feed, json, payload);
      else if (lastSeen !== undefined && isCachedRepeat(lastSeen)) this.recall(feed, json, undefined);
      else this.receive(feed, json, payload);
    });
  }

  private watchUnreadTopics(feeds: Feed[]): void {
    const topics = valueTopicsOf(this.options);
    if (!topics || !this.fieldWatch.seeksWeather) return;
    const stop = this.context.broker.listen(topics.filter, 'status', (payload, topic) => {
      const path = feeds.some((feed) => feed.topic === topic) ? undefined : topics.fieldOf(topic);
      if (path !== undefined) this.fieldWatch.noteUnreadTopic(path, payload);
    });
    this.stops.push(stop);
  }

  private receive(feed: Feed, json: unknown, payload: string): void {
    const sample = feed.sampleFrom(json);
    if (this.units) toOurUnits(sample, this.units);
    if (sample.pressure !== undefined) sample.pressure = hectopascalsOf(sample.pressure);
    const amount = this.rainAmountIn(feed, json, sample);
    if (amount !== undefined) sample.rain = Number(this.gauge?.receive(amount));
    if (this.button)
      sample.button = this.button.isPress(feed.values.button?.(json), sample.button) ? 1 : undefined;
    sample.batteryLow = this.battery.receive(feed, payload, json, sample.batteryLow);
    this.hasContact ||= sample.windowOpen !== undefined;
    this.fieldWatch.receive(feed, payload, json, sample);
    const whole = this.states.receive(sample);
    // The room would complain of an empty sample, in place of a complaint that names the cause.
    if (!(this.fieldWatch.hasComplaint || this.isAmbiguous) || holdsValue(whole)) this.samples.next(whole);
    if (holdsSafetyInput(sample)) this.retained.receive(sample, feed.topic);
  }

  /** `retainedPayload` is absent for a message from Zigbee2MQTT's cache. */
  private recall(feed: Feed, json: unknown, retainedPayload: string | undefined): void {
    const sample = feed.sampleFrom(json);
    const amount = this.rainAmountIn(feed, json, sample);
    if (amount !== undefined) sample.rain = Number(this.gauge?.recall(amount));
    this.hasContact ||= sample.windowOpen !== undefined;
    this.fieldWatch.recall(feed, json, sample);
    const news = this.retained.recall(sample, retainedPayload);
    if (news) this.samples.next(news);
    this.states.recall(sample);
  }

  private rainAmountIn(feed: Feed, json: unknown, { rain }: Sample): number | undefined {
    return rain === undefined || !this.gauge ? undefined : asNumber(feed.values.rain?.(json));
  }

  /** A change would not reach us now, so states and wind soon stop counting. Air changes slowly, and just ages. */
  private noteLoss(): void {
    const { broker, clock, onFault } = this.context;
    if (!broker.isConnected) {
      this.states.suspend();
      this.retained.noteOutage();
    }
    this.lossTimer?.cancel();
    this.lossTimer = clock.after(broker.isConnected ? OFFLINE_TIMEOUT_MS : LINK_TIMEOUT_MS, () => {
      const { problem } = this.availability;
      const lost = this.fieldWatch.reliedOn;
      if (this.hasContact && mayGive(this.options, 'windowOpen')) lost.push('windowOpen');
      if (problem !== undefined && lost.length > 0) onFault(problem, lost);
    });
  }
}

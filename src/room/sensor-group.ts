import { messageOf } from '../common/errors.ts';
import { type RoomOptions, type Sensors, windLimitsOf } from '../config/site.ts';
import type { Doubted } from '../control/conditions.ts';
import type { SensorOptions } from '../drivers/options.ts';
import { holdsSafetyInput, type OnFault, type Sample } from '../drivers/sample.ts';
import { mayGive } from '../drivers/sources.ts';
import type { Alarm } from '../language/codes.ts';
import { filter, fromObservable, map, merge, sink } from '../oplets/basic.ts';
import { Graph } from '../oplets/graph.ts';
import { Job } from '../oplets/job.ts';
import { Stream } from '../oplets/stream.ts';
import { type Clock, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import type { Chain } from './chain.ts';
import type { RoomContext } from './context.ts';
import { curate, despike, isSignificant } from './curation.ts';
import { combineHazards, HazardWatch, NO_HAZARDS } from './hazard-watch.ts';
import { LatestReadings } from './latest-readings.ts';
import type { Activity } from './reading-check.ts';
import { forgetOldReadings, SavedReadings } from './saved-readings.ts';
import { SensorAgreement } from './sensor-agreement.ts';
import { SensorHealth, type SensorReport } from './sensor-health.ts';

/** To load a driver, and for a contact to settle, a bus to answer or a broker to replay. */
const FIRST_FIRE_READING_MS = 3 * SECOND_MS;
/** A room waits no longer for a slow sensor's first reading, before it airs and heats by the clock. */
const MAX_START_MS = 16 * MINUTE_MS;

interface Sensor {
  name: string;
  options: SensorOptions;
  health: SensorHealth;
  watch: HazardWatch;
}

export interface SensorGroupParts {
  /** It is absent for the outdoor sensors. */
  room?: { name: string; options: RoomOptions };
  sensors: Sensors;
  /** The wind limits that the windows and shades which go by these sensors have of their own. */
  windLimits: readonly number[];
  context: RoomContext;
  /** A hazard or a window contact has changed. */
  onUrgentChange(): void;
  onSignificantAir?(): void;
  onButton?(): void;
}

/** All that a group takes from its room's options, apart from the chain. A reload rebuilds it if this differs. */
export function sensorNeedsOf(options: RoomOptions): unknown {
  return [options.sensors, options.schedule !== undefined, windLimitsOf([options])];
}

/** One room's sensors, or the outdoor ones, as an oplet job that yields trustworthy readings and hazards. */
export class SensorGroup {
  readonly graph = new Graph();
  readonly latest: LatestReadings;
  /** Until then, a fire input may be on without our knowing. */
  readonly fireHeardByMs: number;
  hazards = NO_HAZARDS;
  isStopped = false;
  private isStarted = false;
  readonly job: Job;
  private readonly clock: Clock;
  private readonly chain: Chain | undefined;
  private readonly sensors: Sensor[];
  private readonly agreement: SensorAgreement;
  private readonly saved: SavedReadings[];
  private readonly readingsDueMs: number;
  private readonly startsUntilMs: number;
  private lastRead: Sample = {};

  constructor(readonly parts: SensorGroupParts) {
    const { room, sensors, context, onSignificantAir = () => {} } = parts;
    this.clock = context.clock;
    this.chain = room && context.chains.get(room.name);
    this.sensors = Object.entries(sensors).map(([name, options]) => this.buildSensor(name, options));
    this.latest = new LatestReadings(this.sensors.length);
    this.agreement = new SensorAgreement(room ? this.sensors.map(({ health }) => health) : []);
    this.readingsDueMs = Math.max(0, ...this.sensors.map(({ health }) => health.staleAtMs));
    this.startsUntilMs = Math.min(this.readingsDueMs, this.nowMs() + MAX_START_MS);
    this.saved = this.restoreReadings();
    const hearsFire = Object.values(sensors).some((options) => mayGive(options, 'fire'));
    this.fireHeardByMs = hearsFire ? this.nowMs() + FIRST_FIRE_READING_MS : 0;
    this.gatherHazards();

    const filtered = this.sensors.map((sensor, index) => this.addChain(sensor, index));
    const join = merge(filtered.length, (sample: Sample, index) => this.join(sample, index));
    const compress = filter((air: Sample) => isSignificant(air, this.lastRead));
    Stream.of(this.graph, 'join', join, filtered)
      .pipe('compress', compress)
      .pipe('decide', sink(onSignificantAir));
    this.job = new Job(this.graph, context.clock, (oplet, error) =>
      context.log.warn(`${room?.name ?? 'outdoor'}: ${oplet} failed: ${messageOf(error)}`),
    );
  }

  /** True while first readings are worth waiting for. */
  get isStarting(): boolean {
    return this.nowMs() <= this.startsUntilMs;
  }

  /** True once every sensor has had its time to give a first reading. */
  get areReadingsDue(): boolean {
    return this.nowMs() > this.readingsDueMs;
  }

  /** Whether the CO2 that counts, which is the highest, has been repeating itself. */
  get isCo2Flat(): boolean {
    const { co2 } = this.lastRead;
    return this.sensors.some(({ health }) => health.co2.isFlat && Math.round(health.co2.value ?? 0) === co2);
  }

  /** Gives the check of a value that is held back on suspicion alone, which is no cause for an alarm. */
  doubted(quantity: 'co2' | 'temperature'): Doubted | undefined {
    const nowMs = this.nowMs();
    return this.sensors.find(
      ({ health }) =>
        health[quantity].isSuspect && !health[quantity].verdict && health.isHeard(quantity, nowMs),
    )?.health[quantity];
  }

  start(): void {
    if (!this.isStarted) this.job.start();
    this.isStarted = true;
  }

  /** A stopped group is never started again. */
  stop(): void {
    if (!this.isStopped) for (const saved of this.saved) saved.save();
    this.isStopped = true;
    this.job.stop();
  }

  /** The air now, from the curated samples. Significant change is measured from the last call. */
  read(): Sample {
    this.lastRead = this.latest.at(this.nowMs());
    return this.lastRead;
  }

  /** Silence sends no tuple, so each cycle must look for it. */
  check(): void {
    const nowMs = this.nowMs();
    for (const { watch } of this.sensors) watch.checkForSilence(nowMs);
    for (const saved of this.saved) saved.saveIfDue();
  }

  /** Holds each sensor's readings against what has been done to the room, and against the other sensors'. */
  assess(activity: Activity): void {
    const nowMs = this.nowMs();
    for (const { health } of this.sensors) {
      if (nowMs > health.staleAtMs) continue;
      health.co2.assess(activity);
      health.temperature.assess(activity);
    }
    this.agreement.check(nowMs, activity.co2LimitPpm);
  }

  addAlarms(alarms: Alarm[]): void {
    const nowMs = this.nowMs();
    for (const { health } of this.sensors) health.addAlarms(alarms, nowMs);
    if (this.agreement.alarm) alarms.push(this.agreement.alarm);
  }

  /** What each sensor last said, by name. */
  report(): Record<string, SensorReport> {
    const nowMs = this.nowMs();
    return Object.fromEntries(this.sensors.map(({ name, health }) => [name, health.reportAt(nowMs)]));
  }

  private nowMs(): number {
    return this.clock.monotonicMs();
  }

  private buildSensor(name: string, options: SensorOptions): Sensor {
    const { room, context, windLimits, onUrgentChange } = this.parts;
    const label = `${room?.name ?? 'outdoor'}/${name}`;
    const warmUpSeconds = 'warmUpSeconds' in options ? options.warmUpSeconds : 0;
    const empties = !room || room.options.schedule !== undefined;
    const health = new SensorHealth(label, options.staleSeconds, warmUpSeconds, empties, this.nowMs());
    const onChange = (): void => {
      this.gatherHazards();
      onUrgentChange();
    };
    const { staleAtMs } = health;
    const watch = new HazardWatch({
      context,
      room: room?.name,
      name,
      options,
      windLimits,
      staleAtMs,
      onChange,
    });
    return { name, options, health, watch };
  }

  private addChain({ name, options, health, watch }: Sensor, index: number): Stream<Sample> {
    const { room, context } = this.parts;
    const { label } = health;
    const noteFault: OnFault = (message, lost) => {
      const fault = message.replace(/\.$/, '');
      if (fault !== health.fault) context.log.warn(`Sensor ${label}: ${fault}.`);
      health.fault = fault;
      if (!lost) return;
      health.lose(lost, fault);
      for (const quantity of lost) this.latest.forget(index, quantity);
      watch.lose(lost);
      this.parts.onUrgentChange();
    };
    const curateOrComplain = (sample: Sample): Sample | undefined => {
      const curated = curate(sample);
      if (sample.co2 !== curated?.co2) this.passOver('co2', index);
      if (sample.temperature !== curated?.temperature) this.passOver('temperature', index);
      if (!curated) noteFault('it sent no plausible value');
      return curated;
    };
    const curated = Stream.of(
      this.graph,
      label,
      fromObservable(context.devices.sensor(room?.name, options, noteFault)),
    ).pipe(`${label} curation`, map(curateOrComplain));
    const { medianOf } = options;
    if (this.chain) return this.chain.extend(curated, { name, label, medianOf });
    return medianOf === 1 ? curated : curated.pipe(`${label} filter`, despike(medianOf));
  }

  private join(sample: Sample, index: number): Sample {
    const nowMs = this.nowMs();
    const { health, watch } = this.sensors[index] as Sensor;
    health.hear(sample, nowMs);
    const wasOpen = sample.windowOpen === undefined ? undefined : this.latest.windowOpenAt(nowMs);
    const believed = this.parts.room ? this.believedPart(sample, index, nowMs) : sample;
    this.latest.record(index, believed, nowMs, health.staleAtMs);
    const air = this.latest.co2AndTemperatureAt(nowMs);
    if (!this.parts.room || holdsSafetyInput(sample)) watch.hear(sample, air.temperature, health.staleAtMs);
    if (sample.windowOpen !== undefined && sample.windowOpen !== wasOpen) this.parts.onUrgentChange();
    if (sample.button) this.parts.onButton?.();
    return air;
  }

  /** The sample without what its sensor cannot be believed on. */
  private believedPart(sample: Sample, index: number, nowMs: number): Sample {
    const co2 = this.believe('co2', sample.co2, index, nowMs);
    let temperature = this.believe('temperature', sample.temperature, index, nowMs);
    if (sample.temperature !== undefined && this.sensors.length > 1) {
      this.agreement.compareTemperatures(nowMs);
      for (const [row, { health }] of this.sensors.entries()) {
        if (health.isOutlier) this.latest.forget(row, 'temperature');
        if (health.isOutlier && row === index) temperature = undefined;
      }
    }
    return co2 === sample.co2 && temperature === sample.temperature
      ? sample
      : { ...sample, co2, temperature };
  }

  /** A value that is distrusted or suspect counts as missing at once. */
  private believe(
    quantity: 'co2' | 'temperature',
    value: number | undefined,
    index: number,
    nowMs: number,
  ): number | undefined {
    if (value === undefined) return undefined;
    const { health } = this.sensors[index] as Sensor;
    const check = health[quantity];
    const isHeard = check.hear(value, nowMs);
    if (check.verdict || check.isSuspect) this.latest.forget(index, quantity);
    else if (isHeard) return value;
    else this.passOver(quantity, index);
    return undefined;
  }

  /** After one false value the last one stands until the next is due, or a slow sensor would seem silent. */
  private passOver(quantity: 'co2' | 'temperature', index: number): void {
    const { health, options } = this.sensors[index] as Sensor;
    const nowMs = this.nowMs();
    if (health[quantity].countMiss() === 1)
      this.latest.prolong(index, quantity, nowMs, nowMs + options.staleSeconds * SECOND_MS);
  }

  /** A simulated room starts afresh in every run, so its readings are not kept. */
  private restoreReadings(): SavedReadings[] {
    const { store, clock } = this.parts.context;
    if (!this.parts.room) forgetOldReadings(store, clock.wallMs());
    return this.sensors.flatMap(({ options, health }, index) => {
      if (options.driver === 'simulated') return [];
      const saved = new SavedReadings({ store, clock, options, health, latest: this.latest, index });
      saved.restore();
      return saved;
    });
  }

  private gatherHazards(): void {
    this.hazards = this.sensors.reduce((all, { watch }) => combineHazards(watch.hazards, all), NO_HAZARDS);
  }
}

import { messageOf } from '../common/errors.ts';
import { type RoomOptions, type Sensors, windLimitsOf } from '../config/site.ts';
import type { Doubted } from '../control/conditions.ts';
import type { Sample } from '../drivers/sample.ts';
import { mayGive } from '../drivers/sources.ts';
import type { Alarm } from '../language/codes.ts';
import { sink } from '../oplets/basic.ts';
import { Graph } from '../oplets/graph.ts';
import { Job } from '../oplets/job.ts';
import { Stream } from '../oplets/stream.ts';
import { type Clock, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import { Compression } from './curation.ts';
import { combineHazards, NO_HAZARDS } from './hazard-watch.ts';
import { LatestReadings } from './latest-readings.ts';
import type { Activity } from './reading-check.ts';
import { forgetOldReadings, SavedReadings } from './saved-readings.ts';
import { SensorAgreement } from './sensor-agreement.ts';
import { SensorChannel } from './sensor-channel.ts';
import type { CheckedQuantity, SensorReport } from './sensor-health.ts';
import { type JoinListener, SensorJoin } from './sensor-join.ts';

/** This gives a driver time to load, and a contact to settle, a bus to answer or a broker to replay. */
const FIRST_FIRE_READING_MS = 3 * SECOND_MS;
/** A room waits no longer for a slow sensor's first reading, before it airs and heats by the clock. */
const MAX_START_MS = 16 * MINUTE_MS;

export interface SensorGroupParts extends JoinListener {
  /** It is absent for the outdoor sensors. */
  room?: { name: string; options: RoomOptions };
  sensors: Sensors;
  /** The wind limits that the windows and shades which go by these sensors have of their own. */
  windLimits: readonly number[];
  context: RoomContext;
  onSignificantAir?(): void;
}

/** All that a group takes from its room's options, apart from the chain. A reload rebuilds it if this differs. */
export function sensorNeedsOf(options: RoomOptions): unknown {
  return [options.sensors, options.schedule !== undefined, windLimitsOf([options])];
}

/** One room's sensors, or the outdoor ones, as an oplet job that yields trustworthy readings and hazards. */
export class SensorGroup {
  readonly graph = new Graph();
  readonly job: Job;
  readonly latest: LatestReadings;
  /** Until then, a fire input may be on without our knowing. */
  readonly fireHeardByMs: number;
  hazards = NO_HAZARDS;
  isStopped = false;
  private isStarted = false;
  private readonly clock: Clock;
  private readonly channels: SensorChannel[];
  private readonly agreement: SensorAgreement | undefined;
  private readonly saved: SavedReadings[];
  private readonly readingsDueMs: number;
  private readonly startsUntilMs: number;
  private readonly compression = new Compression();

  constructor(readonly parts: SensorGroupParts) {
    const { room, sensors, context, onSignificantAir = () => {} } = parts;
    this.clock = context.clock;
    this.latest = new LatestReadings(Object.keys(sensors).length);
    this.channels = this.buildChannels();
    this.agreement = room && new SensorAgreement(this.channels.map(({ health }) => health));
    this.readingsDueMs = Math.max(0, ...this.channels.map(({ health }) => health.staleAtMs));
    this.startsUntilMs = Math.min(this.readingsDueMs, this.nowMs() + MAX_START_MS);
    this.saved = this.restoreReadings();
    const hearsFire = Object.values(sensors).some((options) => mayGive(options, 'fire'));
    this.fireHeardByMs = hearsFire ? this.nowMs() + FIRST_FIRE_READING_MS : 0;
    this.gatherHazards();

    const filtered = this.channels.map((channel) => channel.addTo(this.graph));
    const join = new SensorJoin(this.channels, this.latest, this.agreement, this.clock, parts);
    Stream.of(this.graph, 'join', join, filtered)
      .pipe('compress', this.compression)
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
    const { co2 } = this.compression.lastDecided;
    return this.channels.some(({ health }) => health.co2.isFlat && Math.round(health.co2.value ?? 0) === co2);
  }

  /** Gives the check of a value that is held back on suspicion alone, which is no cause for an alarm. */
  doubted(quantity: CheckedQuantity): Doubted | undefined {
    const nowMs = this.nowMs();
    return this.channels.find(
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
    const air = this.latest.at(this.nowMs());
    this.compression.lastDecided = air;
    return air;
  }

  /** Silence sends no tuple, so each cycle must look for it. */
  check(): void {
    const nowMs = this.nowMs();
    for (const { watch } of this.channels) watch.checkForSilence(nowMs);
    for (const saved of this.saved) saved.saveIfDue();
  }

  /** Holds each sensor's readings against what has been done to the room, and against the other sensors'. */
  assess(activity: Activity): void {
    const nowMs = this.nowMs();
    for (const { health } of this.channels) {
      if (nowMs > health.staleAtMs) continue;
      health.co2.assess(activity);
      health.temperature.assess(activity);
    }
    this.agreement?.check(nowMs, activity.co2LimitPpm);
  }

  addAlarms(alarms: Alarm[]): void {
    const nowMs = this.nowMs();
    for (const { health } of this.channels) health.addAlarms(alarms, nowMs);
    if (this.agreement?.alarm) alarms.push(this.agreement.alarm);
  }

  /** What each sensor last said, by name. */
  report(): Record<string, SensorReport> {
    const nowMs = this.nowMs();
    return Object.fromEntries(this.channels.map(({ name, health }) => [name, health.reportAt(nowMs)]));
  }

  private nowMs(): number {
    return this.clock.monotonicMs();
  }

  private buildChannels(): SensorChannel[] {
    const { room, sensors, context, windLimits, onUrgentChange } = this.parts;
    const onHazardChange = (): void => {
      this.gatherHazards();
      onUrgentChange();
    };
    const parts = { room, context, windLimits, latest: this.latest, onHazardChange, onLoss: onUrgentChange };
    return Object.entries(sensors).map(
      ([name, options], index) => new SensorChannel(name, options, index, parts),
    );
  }

  /** A simulated room starts afresh in every run, so its readings are not kept. */
  private restoreReadings(): SavedReadings[] {
    const { store, clock } = this.parts.context;
    if (!this.parts.room) forgetOldReadings(store, clock.wallMs());
    return this.channels.flatMap(({ options, health, index }) => {
      if (options.driver === 'simulated') return [];
      const saved = new SavedReadings({ store, clock, options, health, latest: this.latest, index });
      saved.restore();
      return saved;
    });
  }

  private gatherHazards(): void {
    this.hazards = this.channels.reduce((all, { watch }) => combineHazards(watch.hazards, all), NO_HAZARDS);
  }
}

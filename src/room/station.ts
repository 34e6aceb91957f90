import { messageOf } from '../common/errors.ts';
import type { Sensors } from '../config/site.ts';
import type { Hazards } from '../control/conditions.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { Sample } from '../drivers/sample.ts';
import { filter, fromObservable, map, merge, peek, sink } from '../oplets/basic.ts';
import { Graph } from '../oplets/graph.ts';
import { Job } from '../oplets/job.ts';
import { Stream } from '../oplets/stream.ts';
import { SECOND_MS } from '../time/clock.ts';
import { curate, despike, isSignificant } from './curation.ts';
import { HazardWatch } from './hazard-watch.ts';
import { LatestReadings } from './latest-readings.ts';
import type { Alarm } from './room-state.ts';
import type { Surroundings } from './surroundings.ts';

interface Sensor {
  label: string;
  options: SensorOptions;
  /** Before the first reading, when that is overdue. */
  staleAtMs: number;
  isHeard: boolean;
  fault: string | undefined;
}

export interface StationListener {
  onHazardChange(): void;
  onSignificantAir(): void;
}

/** One room's sensors, or the outdoor ones, as an oplet job that yields trustworthy readings and hazards. */
export class Station {
  readonly graph = new Graph();
  private readonly job: Job;
  private readonly sensors: Sensor[];
  private readonly latest = new LatestReadings();
  private readonly watch: HazardWatch;
  private readonly startsUntilMs: number;
  private lastRead: Sample = {};

  constructor(
    private readonly room: string | undefined,
    sensors: Sensors,
    private readonly surroundings: Surroundings,
    listener: StationListener,
  ) {
    const { clock, objects, safety, log } = surroundings;
    const place = room ?? 'outdoor';
    this.sensors = Object.entries(sensors).map(([name, options]) => {
      const waitSeconds = options.staleSeconds + ('warmUpSeconds' in options ? options.warmUpSeconds : 0);
      const staleAtMs = clock.monotonicMs() + waitSeconds * SECOND_MS;
      return { label: `${place}/${name}`, options, staleAtMs, isHeard: false, fault: undefined };
    });
    this.startsUntilMs = Math.max(0, ...this.sensors.map(({ staleAtMs }) => staleAtMs));
    this.watch = new HazardWatch({
      objects,
      id: room === undefined ? 'outdoor' : `room/${room}`,
      source: describeSource(sensors),
      safety,
      onChange: listener.onHazardChange,
    });

    const filtered = this.sensors.map((sensor) => this.addSensor(sensor));
    Stream.of(
      this.graph,
      'join',
      merge(filtered.length, (sample: Sample, index) => this.join(sample, index)),
      filtered,
    )
      .pipe(
        'hazards',
        peek((air) => this.watch.observe(air, this.isStarting)),
      )
      .pipe(
        'compress',
        filter((air) => isSignificant(air, this.lastRead)),
      )
      .pipe('decide', sink(listener.onSignificantAir));
    this.job = new Job(this.graph, clock, (oplet, error) =>
      log.warn(`${place}: ${oplet} failed: ${messageOf(error)}`),
    );
  }

  get hazards(): Hazards {
    return this.watch.hazards;
  }

  /** True until every sensor has had its time to give a first reading. */
  get isStarting(): boolean {
    return this.surroundings.clock.monotonicMs() <= this.startsUntilMs;
  }

  start(): void {
    this.job.start();
  }

  stop(): void {
    this.job.stop();
  }

  /** The air now, from the curated samples. Significant change is measured from the last call. */
  read(): Sample {
    this.lastRead = this.latest.at(this.surroundings.clock.monotonicMs());
    return this.lastRead;
  }

  /** Silence sends no tuple, so each cycle must look for it. */
  checkForSilence(): void {
    this.watch.observe(this.latest.at(this.surroundings.clock.monotonicMs()), this.isStarting);
  }

  addAlarms(alarms: Alarm[]): void {
    const nowMs = this.surroundings.clock.monotonicMs();
    for (const { label, staleAtMs, isHeard, fault } of this.sensors) {
      if (nowMs <= staleAtMs && (isHeard || fault === undefined)) continue;
      const advice = fault ?? 'check its power and its connection';
      alarms.push({ code: 'sensor-silent', message: `Sensor ${label} gives no usable reading: ${advice}.` });
    }
  }

  private addSensor(sensor: Sensor): Stream<Sample> {
    const { label, options } = sensor;
    const samples = this.surroundings.devices.sensor(this.room, options, (fault) =>
      this.noteFault(sensor, fault),
    );
    const curateOrComplain = (sample: Sample): Sample | undefined => {
      const curated = curate(sample);
      if (!curated) this.noteFault(sensor, 'it sent no plausible value');
      return curated;
    };
    return Stream.of(this.graph, label, fromObservable(samples))
      .pipe(`${label} curation`, map(curateOrComplain))
      .pipe(`${label} filter`, despike(options.medianOf));
  }

  private join(sample: Sample, index: number): Sample {
    const nowMs = this.surroundings.clock.monotonicMs();
    const sensor = this.sensors[index] as Sensor;
    sensor.staleAtMs = nowMs + sensor.options.staleSeconds * SECOND_MS;
    sensor.isHeard = true;
    sensor.fault = undefined;
    this.latest.record(index, sample, sensor.staleAtMs);
    return this.latest.at(nowMs);
  }

  private noteFault(sensor: Sensor, message: string): void {
    const fault = message.replace(/\.$/, '');
    if (fault !== sensor.fault) this.surroundings.log.warn(`Sensor ${sensor.label}: ${fault}.`);
    sensor.fault = fault;
  }
}

/** What decides which hazards the sensors can report: their names, topics and fields. */
function describeSource(sensors: Sensors): string {
  return Object.entries(sensors)
    .map(([name, options]) =>
      ('topic' in options ? [name, options.topic, ...Object.values(options.fields)] : [name]).join(),
    )
    .join(';');
}

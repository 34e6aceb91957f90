import type { RoomOptions } from '../config/site.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { Quantity, Sample } from '../drivers/sample.ts';
import { fromObservable } from '../oplets/basic.ts';
import type { Graph } from '../oplets/graph.ts';
import { Stream } from '../oplets/stream.ts';
import { SECOND_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import { Curation, despike } from './curation.ts';
import { HazardWatch } from './hazard-watch.ts';
import type { LatestReadings } from './latest-readings.ts';
import { type CheckedQuantity, SensorHealth } from './sensor-health.ts';

interface ChannelParts {
  /** It is absent for an outdoor sensor. */
  room: { name: string; options: RoomOptions } | undefined;
  context: RoomContext;
  windLimits: readonly number[];
  latest: LatestReadings;
  onHazardChange(): void;
  /** The driver has withdrawn some of the sensor's values. */
  onLoss(): void;
}

/** One sensor of a group: its oplets up to the join, its health and its hazards. */
export class SensorChannel {
  readonly health: SensorHealth;
  readonly watch: HazardWatch;

  constructor(
    readonly name: string,
    readonly options: SensorOptions,
    /** This is the sensor's row in the latest readings. */
    readonly index: number,
    private readonly parts: ChannelParts,
  ) {
    const { room, context, windLimits, onHazardChange } = parts;
    const label = `${room?.name ?? 'outdoor'}/${name}`;
    const warmUpSeconds = 'warmUpSeconds' in options ? options.warmUpSeconds : 0;
    const empties = !room || room.options.schedule !== undefined;
    const nowMs = context.clock.monotonicMs();
    this.health = new SensorHealth(label, options.staleSeconds, warmUpSeconds, empties, nowMs);
    this.watch = new HazardWatch({
      context,
      room: room?.name,
      name,
      options,
      windLimits,
      staleAtMs: this.health.staleAtMs,
      onChange: onHazardChange,
    });
  }

  /** Adds the driver, curation, and the spike filter or the room's own chain. */
  addTo(graph: Graph): Stream<Sample> {
    const { name, options } = this;
    const { room, context } = this.parts;
    const { label } = this.health;
    const samples = context.devices.sensor(room?.name, options, (message, lost) =>
      this.noteFault(message, lost),
    );
    const curation = new Curation({
      onImplausible: (quantity) => this.passOver(quantity),
      onEmpty: () => this.noteFault('it sent no plausible value'),
    });
    const curated = Stream.of(graph, label, fromObservable(samples)).pipe(`${label} curation`, curation);
    const { medianOf } = options;
    const chain = room && context.chains.get(room.name);
    if (chain) return chain.extend(curated, { name, label, medianOf });
    return medianOf === 1 ? curated : curated.pipe(`${label} filter`, despike(medianOf));
  }

  /** Returns the value if it can be believed. One that is distrusted or suspect counts as missing at once. */
  believe(quantity: CheckedQuantity, value: number | undefined, nowMs: number): number | undefined {
    if (value === undefined) return undefined;
    const check = quantity === 'co2' ? this.health.co2 : this.health.temperature;
    const isHeard = check.hear(value, nowMs);
    if (check.verdict || check.isSuspect) this.parts.latest.forget(this.index, quantity);
    else if (isHeard) return value;
    else this.passOver(quantity);
    return undefined;
  }

  /** After one false value the last one stands until the next is due, or a slow sensor would seem silent. */
  private passOver(quantity: CheckedQuantity): void {
    const { context, latest } = this.parts;
    const nowMs = context.clock.monotonicMs();
    if (this.health[quantity].countMiss() === 1)
      latest.prolong(this.index, quantity, nowMs, nowMs + this.options.staleSeconds * SECOND_MS);
  }

  private noteFault(message: string, lost?: readonly Quantity[]): void {
    const { health, watch, index } = this;
    const { context, latest, onLoss } = this.parts;
    const fault = message.replace(/\.$/, '');
    if (fault !== health.fault) context.log.warn(`Sensor ${health.label}: ${fault}.`);
    health.fault = fault;
    if (!lost) return;
    health.lose(lost, fault);
    for (const quantity of lost) latest.forget(index, quantity);
    watch.lose(lost);
    onLoss();
  }
}

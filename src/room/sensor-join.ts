import { holdsSafetyInput, type Sample } from '../drivers/sample.ts';
import { Stage } from '../oplets/stage.ts';
import type { Clock } from '../time/clock.ts';
import type { LatestReadings } from './latest-readings.ts';
import type { SensorAgreement } from './sensor-agreement.ts';
import type { SensorChannel } from './sensor-channel.ts';

export interface JoinListener {
  /** A hazard or a window contact has changed. */
  onUrgentChange(): void;
  onButton?(): void;
}

/** Records what can be believed of each sensor's samples, and emits the CO2 and temperature of them all. */
export class SensorJoin extends Stage<Sample, Sample> {
  constructor(
    private readonly channels: readonly SensorChannel[],
    private readonly latest: LatestReadings,
    /** It is absent for the outdoor sensors, whose air is taken as it comes. */
    private readonly agreement: SensorAgreement | undefined,
    private readonly clock: Clock,
    private readonly listener: JoinListener,
  ) {
    super(channels.length);
  }

  accept(sample: Sample, index: number): void {
    const { latest, agreement } = this;
    const channel = this.channels[index] as SensorChannel;
    const { health } = channel;
    const nowMs = this.clock.monotonicMs();
    health.hear(sample, nowMs);
    const wasOpen = sample.windowOpen === undefined ? undefined : latest.windowOpenAt(nowMs);
    latest.record(
      index,
      agreement ? this.believedPart(sample, channel, nowMs) : sample,
      nowMs,
      health.staleAtMs,
    );
    const air = latest.co2AndTemperatureAt(nowMs);
    if (!agreement || holdsSafetyInput(sample)) channel.watch.hear(sample, air.temperature, health.staleAtMs);
    if (sample.windowOpen !== undefined && sample.windowOpen !== wasOpen) this.listener.onUrgentChange();
    if (sample.button) this.listener.onButton?.();
    this.emit(air);
  }

  /** Returns the sample without what its sensor cannot be believed on. */
  private believedPart(sample: Sample, channel: SensorChannel, nowMs: number): Sample {
    const co2 = channel.believe('co2', sample.co2, nowMs);
    let temperature = channel.believe('temperature', sample.temperature, nowMs);
    if (sample.temperature !== undefined && this.inputs > 1) {
      this.forgetOutliers(nowMs);
      if (channel.health.isOutlier) temperature = undefined;
    }
    return co2 === sample.co2 && temperature === sample.temperature
      ? sample
      : { ...sample, co2, temperature };
  }

  private forgetOutliers(nowMs: number): void {
    this.agreement?.compareTemperatures(nowMs);
    for (const { health, index } of this.channels)
      if (health.isOutlier) this.latest.forget(index, 'temperature');
  }
}

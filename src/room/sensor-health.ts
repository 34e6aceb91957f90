import type { Quantity, Sample } from '../drivers/sample.ts';
import { DAY_MS, HOUR_MS, SECOND_MS } from '../time/clock.ts';
import type { Alarm } from './room-state.ts';

const FROZEN_MS = 4 * HOUR_MS;
/** Some sensors hold at a floor of about 400 ppm for as long as a room is empty. */
const FLOOR_PPM = 450;
const FROZEN_AT_FLOOR_MS = 21 * DAY_MS;

/** A room that stands empty comes near outdoor air at some time in a week. */
const DRIFT_PERIOD_MS = 7 * DAY_MS;
const LOWEST_BASELINE_PPM = 330;
const HIGHEST_BASELINE_PPM = 600;

export interface SensorReport {
  /** Its last plausible values, if it has given any. */
  sample: Sample | null;
  ageSeconds: number | null;
  fault: string | null;
}

/** Whether one sensor is still heard, and still believable. */
export class SensorHealth {
  /** Before the first reading, when that is overdue. */
  staleAtMs: number;
  co2Ppm: number | undefined;
  temperatureC: number | undefined;
  /** What its driver last complained of, until a good sample comes. */
  fault: string | undefined;
  isFrozen = false;
  private last: Sample | undefined;
  /** Why its driver withdrew each of these quantities. */
  private readonly lost = new Map<Quantity, string>();
  private isBatteryLow = false;
  private changedAtMs = 0;
  private periodEndMs: number;
  private lowestPpm = Number.POSITIVE_INFINITY;
  private lastBaselinePpm: number | undefined;

  constructor(
    readonly label: string,
    private readonly staleSeconds: number,
    warmUpSeconds: number,
    private readonly roomEmpties: boolean,
    nowMs: number,
  ) {
    this.staleAtMs = nowMs + (staleSeconds + warmUpSeconds) * SECOND_MS;
    this.periodEndMs = nowMs + DRIFT_PERIOD_MS;
  }

  lose(quantities: readonly Quantity[], why: string): void {
    for (const quantity of quantities) this.lost.set(quantity, why);
  }

  hear(sample: Sample, nowMs: number): void {
    if (sample.batteryLow !== undefined) this.isBatteryLow = sample.batteryLow > 0;
    if (this.lost.size > 0)
      for (const quantity of this.lost.keys()) if (sample[quantity] !== undefined) this.lost.delete(quantity);
    const { co2, temperature } = sample;
    this.staleAtMs = nowMs + this.staleSeconds * SECOND_MS;
    this.last = sample;
    this.fault = undefined;
    this.temperatureC = temperature ?? this.temperatureC;
    if (co2 === undefined) return;
    if (co2 !== this.co2Ppm) this.changedAtMs = nowMs;
    this.co2Ppm = co2;
    this.isFrozen = nowMs - this.changedAtMs >= (co2 > FLOOR_PPM ? FROZEN_MS : FROZEN_AT_FLOOR_MS);
    this.lowestPpm = Math.min(this.lowestPpm, co2);
    if (nowMs < this.periodEndMs) return;
    this.lastBaselinePpm = 10 * Math.round(this.lowestPpm / 10);
    this.lowestPpm = co2;
    this.periodEndMs = nowMs + DRIFT_PERIOD_MS;
  }

  reportAt(nowMs: number): SensorReport {
    const ageSeconds = Math.round((nowMs - this.staleAtMs) / SECOND_MS + this.staleSeconds);
    return {
      sample: this.last ?? null,
      ageSeconds: this.last ? ageSeconds : null,
      fault: this.alarmAt(nowMs)?.message ?? this.fault ?? null,
    };
  }

  alarmAt(nowMs: number): Alarm | undefined {
    const { label, fault, lastBaselinePpm: baseline } = this;
    if (nowMs > this.staleAtMs || (!this.last && fault !== undefined)) {
      const advice = fault ?? 'check its power and its connection';
      return { code: 'sensor-silent', message: `Sensor ${label} gives no usable reading: ${advice}.` };
    }
    for (const why of this.lost.values())
      return { code: 'sensor-silent', message: `Sensor ${label} lacks a reading: ${why}.` };
    if (this.isBatteryLow)
      return { code: 'battery-low', message: `Sensor ${label} has a low battery. Replace it this week.` };
    if (this.isFrozen) {
      return {
        code: 'sensor-frozen',
        message: `Sensor ${label} has read exactly ${Math.round(this.co2Ppm ?? 0)} ppm for hours. Restart or replace it.`,
      };
    }
    if (baseline === undefined) return undefined;
    const readsHigh = this.roomEmpties && Math.min(baseline, this.lowestPpm) > HIGHEST_BASELINE_PPM;
    if (!readsHigh && baseline >= LOWEST_BASELINE_PPM) return undefined;
    return {
      code: 'sensor-drifting',
      message: `Sensor ${label} read ${baseline} ppm at its lowest last week, and outdoor air is 420. Calibrate it.`,
    };
  }
}

import { isOnlyBattery, type Quantity, type Sample } from '../drivers/sample.ts';
import { type Alarm, alarm } from '../language/codes.ts';
import { alarmText } from '../language/render.ts';
import { DAY_MS, SECOND_MS } from '../time/clock.ts';
import { Co2Check } from './co2-check.ts';
import { TemperatureCheck } from './temperature-check.ts';

/** A room that stands empty comes near outdoor air at some time in a week. */
const DRIFT_PERIOD_MS = 7 * DAY_MS;
const MIN_BASELINE_PPM = 330;
const MAX_BASELINE_PPM = 600;

/** These are the quantities whose values are checked before they are believed. */
export type CheckedQuantity = 'co2' | 'temperature';

export interface SensorReport {
  /** Its last plausible values, if it has given any. */
  sample: Sample | null;
  ageSeconds: number | null;
  fault: string | null;
}

/** Whether one sensor is still heard, and still believable. */
export class SensorHealth {
  /** When its last reading goes stale, or its first is overdue. */
  staleAtMs = 0;
  /** What its driver last complained of, until a good sample comes. */
  fault: string | undefined;
  readonly co2 = new Co2Check();
  readonly temperature = new TemperatureCheck();
  /** The room believes its other thermometers. */
  isOutlier = false;
  private last: Sample | undefined;
  /** Why its driver withdrew each of these quantities. */
  private lost: Map<Quantity, string> | undefined;
  private isBatteryLow = false;
  private periodEndMs = 0;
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

  lose(quantities: readonly Quantity[], fault: string): void {
    this.lost ??= new Map();
    for (const quantity of quantities) this.lost.set(quantity, fault);
  }

  hear(sample: Sample, nowMs: number): void {
    const { co2, batteryLow } = sample;
    if (batteryLow !== undefined) this.isBatteryLow = batteryLow > 0;
    if (isOnlyBattery(sample)) return;
    if (this.lost)
      for (const quantity of this.lost.keys()) if (sample[quantity] !== undefined) this.lost.delete(quantity);
    this.staleAtMs = nowMs + this.staleSeconds * SECOND_MS;
    this.last = sample;
    this.fault = undefined;
    if (co2 === undefined) return;
    this.lowestPpm = Math.min(this.lowestPpm, co2);
    if (nowMs < this.periodEndMs) return;
    this.lastBaselinePpm = 10 * Math.round(this.lowestPpm / 10);
    this.lowestPpm = co2;
    this.periodEndMs = nowMs + DRIFT_PERIOD_MS;
  }

  /** Says whether it is still sending this quantity. One false value may have been passed over. */
  isHeard(quantity: CheckedQuantity, nowMs: number): boolean {
    return nowMs <= this[quantity].valueAtMs + 2 * this.staleSeconds * SECOND_MS;
  }

  reportAt(nowMs: number): SensorReport {
    const ageSeconds = Math.round((nowMs - this.staleAtMs) / SECOND_MS + this.staleSeconds);
    const alarms: Alarm[] = [];
    this.addAlarms(alarms, nowMs);
    return {
      sample: this.last ?? null,
      ageSeconds: this.last ? ageSeconds : null,
      fault: alarms[0] ? alarmText(alarms[0]) : (this.fault ?? null),
    };
  }

  addAlarms(alarms: Alarm[], nowMs: number): void {
    const { label, fault, co2, temperature } = this;
    if (nowMs > this.staleAtMs || (!this.last && fault !== undefined)) {
      if (fault !== undefined) alarms.push(alarm('sensor-silent', label, 'fault', fault));
      else alarms.push(alarm('sensor-silent', label, this.isBatteryLow ? 'battery' : 'power'));
    } else {
      if (this.lost)
        for (const each of new Set(this.lost.values()))
          alarms.push(alarm('sensor-silent', label, 'partial', each));
      if (co2.verdict) alarms.push(this.co2Alarm());
      if (temperature.verdict || this.isOutlier) alarms.push(this.temperatureAlarm());
      if (!co2.verdict) this.addWarnings(alarms);
    }
    if (this.isBatteryLow) alarms.push(alarm('battery-low', 'sensor', label));
  }

  private co2Alarm(): Alarm {
    const { verdict } = this.co2;
    if (verdict === 'unlowered') return alarm('sensor-implausible', this.label, 'co2');
    return alarm('sensor-frozen', this.label, verdict === 'deaf' ? 'deaf' : 'co2');
  }

  private temperatureAlarm(): Alarm {
    const { verdict, value = 0 } = this.temperature;
    if (verdict === 'stuck') return alarm('sensor-frozen', this.label, 'temperature');
    if (!verdict) return alarm('sensors-disagree', this.label, 'outlier');
    return alarm('sensor-implausible', this.label, value > 0 ? 'hot' : 'cold');
  }

  /** The CO2 is still used under these alarms. */
  private addWarnings(alarms: Alarm[]): void {
    const { label, lastBaselinePpm: baseline } = this;
    if (this.co2.isIdle) alarms.push(alarm('sensor-frozen', label, 'idle'));
    else if (this.co2.nobody.isLongEmpty) alarms.push(alarm('sensor-frozen', label, 'nobody'));
    if (baseline === undefined) return;
    const readsHigh = this.roomEmpties && Math.min(baseline, this.lowestPpm) > MAX_BASELINE_PPM;
    if (readsHigh || baseline < MIN_BASELINE_PPM) alarms.push(alarm('sensor-drifting', label, baseline));
  }
}

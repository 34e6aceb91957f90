import { isOnlyBattery, type Quantity, type Sample } from '../drivers/sample.ts';
import { DAY_MS, SECOND_MS } from '../time/clock.ts';
import { Co2Check } from './co2-check.ts';
import type { Alarm, AlarmCode } from './room-state.ts';
import { TemperatureCheck } from './temperature-check.ts';

/** A room that stands empty comes near outdoor air at some time in a week. */
const DRIFT_PERIOD_MS = 7 * DAY_MS;
const MIN_BASELINE_PPM = 330;
const MAX_BASELINE_PPM = 600;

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
  /** What its driver last complained of, until a good sample comes. */
  fault: string | undefined;
  readonly co2 = new Co2Check();
  readonly temperature = new TemperatureCheck();
  /** The room believes its other thermometers. */
  isOutlier = false;
  private last: Sample | undefined;
  /** Why its driver withdrew each of these quantities. */
  private readonly lost = new Map<Quantity, string>();
  private isBatteryLow = false;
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
    const { co2, batteryLow } = sample;
    if (batteryLow !== undefined) this.isBatteryLow = batteryLow > 0;
    if (isOnlyBattery(sample)) return;
    if (this.lost.size > 0)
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

  reportAt(nowMs: number): SensorReport {
    const ageSeconds = Math.round((nowMs - this.staleAtMs) / SECOND_MS + this.staleSeconds);
    const alarms: Alarm[] = [];
    this.addAlarms(alarms, nowMs);
    return {
      sample: this.last ?? null,
      ageSeconds: this.last ? ageSeconds : null,
      fault: alarms[0]?.message ?? this.fault ?? null,
    };
  }

  /** No message holds a live value, so that an alarm stays the same while it lasts. */
  addAlarms(alarms: Alarm[], nowMs: number): void {
    const { fault, co2, temperature } = this;
    if (nowMs > this.staleAtMs || (!this.last && fault !== undefined)) {
      const advice = fault ?? `check its ${this.isBatteryLow ? 'battery' : 'power and its connection'}`;
      alarms.push(this.alarm('sensor-silent', `gives no usable reading: ${advice}`));
    } else {
      if (this.lost.size > 0)
        for (const why of new Set(this.lost.values()))
          alarms.push(this.alarm('sensor-silent', `lacks a reading: ${why}`));
      if (co2.verdict) alarms.push(this.alarm(...CO2_ALARMS[co2.verdict]));
      if (temperature.verdict || this.isOutlier) alarms.push(this.temperatureAlarm());
      if (!co2.verdict) this.addWarnings(alarms);
    }
    if (this.isBatteryLow) alarms.push(this.alarm('battery-low', 'has a low battery. Replace it this week'));
  }

  private temperatureAlarm(): Alarm {
    const { verdict, value = 0 } = this.temperature;
    if (verdict === 'stuck')
      return this.alarm(
        'sensor-frozen',
        'gives a temperature that heating and airing do not move, so it is not used. Restart or replace it',
      );
    if (!verdict)
      return this.alarm(
        'sensors-disagree',
        "gives a temperature far from the room's other readings, so it is not used. Check or replace it",
      );
    const advice =
      value > 0 ? 'If it sends °F, set its "temperatureUnit" to "F"' : 'Check its probe and wiring';
    return this.alarm(
      'sensor-implausible',
      `gives a temperature that no room has, so it is not used. ${advice}`,
    );
  }

  /** The CO2 is still used under these. */
  private addWarnings(alarms: Alarm[]): void {
    if (this.co2.isIdle)
      alarms.push(
        this.alarm(
          'sensor-frozen',
          'has read the same CO2 for a day. Unless the room is empty, open a window and restart or replace it',
        ),
      );
    const { lastBaselinePpm: baseline } = this;
    if (baseline === undefined) return;
    const readsHigh = this.roomEmpties && Math.min(baseline, this.lowestPpm) > MAX_BASELINE_PPM;
    if (readsHigh || baseline < MIN_BASELINE_PPM)
      alarms.push(
        this.alarm(
          'sensor-drifting',
          `read ${baseline} ppm at its lowest last week, and outdoor air is 420. Calibrate it`,
        ),
      );
  }

  private alarm(code: AlarmCode, predicate: string): Alarm {
    return { code, message: `Sensor ${this.label} ${predicate}.` };
  }
}

const UNMOVED_CO2: [AlarmCode, string] = [
  'sensor-frozen',
  'has read the same CO2 for hours, so it is not used. Restart or replace it; if the room is closed, enter a holiday',
];

const CO2_ALARMS: Record<NonNullable<Co2Check['verdict']>, [AlarmCode, string]> = {
  stuck: UNMOVED_CO2,
  still: UNMOVED_CO2,
  flickering: UNMOVED_CO2,
  unlowered: [
    'sensor-implausible',
    'gives CO2 that hours of airing do not lower, so it is not used. Check that the window opens, then calibrate or replace the sensor',
  ],
};

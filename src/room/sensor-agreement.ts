import { type Alarm, alarm } from '../language/codes.ts';
import { HOUR_MS } from '../time/clock.ts';
import type { CheckedQuantity, SensorHealth } from './sensor-health.ts';

/** Air mixes poorly, so only a wide and lasting difference counts. */
const CO2_PPM = 250;
const CO2_SHARE = 0.3;
const TEMPERATURE_K = 4;
const LASTING_MS = 2 * HOUR_MS;

/** Compares one room's sensors: which to believe, and whether they keep telling different stories. */
export class SensorAgreement {
  alarm: Alarm | undefined;
  private agreedAtMs: number | undefined;

  constructor(private readonly sensors: SensorHealth[]) {}

  /** Marks as outliers the thermometers that jumped away from the others, or that stand alone against several. */
  compareTemperatures(nowMs: number): void {
    if (this.sensors.length < 2) return;
    const readings = believed(this.sensors, 'temperature', nowMs);
    const agreeing = (value: number): number =>
      readings.filter((other) => Math.abs(other.value - value) <= TEMPERATURE_K).length;
    for (const { sensor, value } of readings) if (agreeing(value) > 1) sensor.temperature.isUnvouched = false;
    const hasVouched = readings.some(({ sensor }) => !sensor.temperature.isUnvouched);
    const hasMajority = readings.some(({ value }) => agreeing(value) > readings.length / 2);
    const outliers = readings.filter(
      ({ sensor, value }) =>
        agreeing(value) === 1 &&
        (sensor.isOutlier || hasMajority || (hasVouched && sensor.temperature.isUnvouched)),
    );
    for (const sensor of this.sensors)
      sensor.isOutlier =
        outliers.length < readings.length && outliers.some((outlier) => outlier.sensor === sensor);
  }

  check(nowMs: number, co2LimitPpm: number): void {
    if (this.sensors.length < 2) return;
    const co2 = believed(this.sensors, 'co2', nowMs);
    const isFresh = co2.some(({ sensor, value }) => value < co2LimitPpm && !sensor.co2.isFlat);
    for (const { sensor } of co2) sensor.co2.isContradicted = isFresh;

    const temperatures = believed(this.sensors, 'temperature', nowMs).filter(
      ({ sensor }) => !sensor.isOutlier,
    );
    const disagreement =
      findDisagreement(co2, 'co2', (lowest) => Math.max(CO2_PPM, CO2_SHARE * lowest)) ??
      findDisagreement(temperatures, 'temperature', () => TEMPERATURE_K);
    if (!disagreement || this.agreedAtMs === undefined) this.agreedAtMs = nowMs;
    this.alarm = nowMs - this.agreedAtMs >= LASTING_MS ? disagreement : undefined;
  }
}

interface SensorValue {
  sensor: SensorHealth;
  value: number;
}

function believed(sensors: SensorHealth[], quantity: CheckedQuantity, nowMs: number): SensorValue[] {
  return sensors.flatMap((sensor) => {
    const { value, verdict } = sensor[quantity];
    return value === undefined || verdict || nowMs > sensor.staleAtMs ? [] : { sensor, value };
  });
}

function findDisagreement(
  readings: SensorValue[],
  quantity: CheckedQuantity,
  tolerance: (lowest: number) => number,
): Alarm | undefined {
  const sorted = readings.toSorted((a, b) => a.value - b.value);
  const [lowest, highest] = [sorted[0], sorted.at(-1)];
  if (!lowest || !highest || highest.value - lowest.value <= tolerance(lowest.value)) return undefined;
  return alarm('sensors-disagree', highest.sensor.label, quantity, lowest.sensor.label);
}

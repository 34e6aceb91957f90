import { HOUR_MS } from '../time/clock.ts';
import type { Alarm } from './room-state.ts';
import type { SensorHealth } from './sensor-health.ts';

/** Air mixes poorly, so only a wide and lasting difference counts. */
const CO2_PPM = 250;
const CO2_SHARE = 0.3;
const TEMPERATURE_K = 4;
const LASTING_MS = 2 * HOUR_MS;

/** Notices when one room's sensors keep telling different stories. */
export class SensorAgreement {
  alarm: Alarm | undefined;
  private agreedAtMs: number | undefined;

  constructor(private readonly sensors: SensorHealth[]) {}

  check(nowMs: number): void {
    if (this.sensors.length < 2) return;
    const fresh = this.sensors.filter(({ staleAtMs }) => nowMs <= staleAtMs);
    const quarrel =
      findQuarrel(fresh, 'co2Ppm', 'CO2', (lowest) => Math.max(CO2_PPM, CO2_SHARE * lowest)) ??
      findQuarrel(fresh, 'temperatureC', 'temperature', () => TEMPERATURE_K);
    if (!quarrel || this.agreedAtMs === undefined) this.agreedAtMs = nowMs;
    this.alarm =
      quarrel && nowMs - this.agreedAtMs >= LASTING_MS
        ? { code: 'sensors-disagree', message: quarrel }
        : undefined;
  }
}

function findQuarrel(
  sensors: SensorHealth[],
  key: 'co2Ppm' | 'temperatureC',
  name: string,
  tolerance: (lowest: number) => number,
): string | undefined {
  const readings = sensors
    .flatMap(({ label, [key]: value }) => (value === undefined ? [] : { label, value }))
    .sort((a, b) => a.value - b.value);
  const [lowest, highest] = [readings[0], readings.at(-1)];
  if (!lowest || !highest || highest.value - lowest.value <= tolerance(lowest.value)) return undefined;
  return `Sensor ${highest.label} keeps reading a much higher ${name} than ${lowest.label}. Check where they hang, then calibrate.`;
}

import { roundTo } from '../common/numbers.ts';
import type { Sample } from '../drivers/sample.ts';

/** One quantity's last value from each sensor. */
class Channel {
  private readonly entries: { sensor: number; value: number; staleAtMs: number }[] = [];

  record(sensor: number, value: number | undefined, staleAtMs: number): void {
    if (value === undefined) return;
    for (const entry of this.entries) {
      if (entry.sensor !== sensor) continue;
      entry.value = value;
      entry.staleAtMs = staleAtMs;
      return;
    }
    this.entries.push({ sensor, value, staleAtMs });
  }

  highest(nowMs: number, parts: number): number | undefined {
    let highest: number | undefined;
    for (const { value, staleAtMs } of this.entries) {
      if (nowMs <= staleAtMs) highest = Math.max(highest ?? value, value);
    }
    return highest === undefined ? undefined : roundTo(highest, parts);
  }

  mean(nowMs: number, parts: number): number | undefined {
    let sum = 0;
    let count = 0;
    for (const { value, staleAtMs } of this.entries) {
      if (nowMs > staleAtMs) continue;
      sum += value;
      count += 1;
    }
    return count === 0 ? undefined : roundTo(sum / count, parts);
  }
}

/** Joins several sensors into one view of the air. Each value ages alone, so one never keeps another fresh. */
export class LatestReadings {
  /** When each last had a new value. */
  co2AtMs = 0;
  temperatureAtMs = 0;
  private readonly co2 = new Channel();
  private readonly temperature = new Channel();
  private readonly humidity = new Channel();
  private readonly pm25 = new Channel();
  private readonly wind = new Channel();
  private readonly windowOpen = new Channel();

  record(sensor: number, sample: Sample, nowMs: number, staleAtMs: number): void {
    this.co2.record(sensor, sample.co2, staleAtMs);
    this.temperature.record(sensor, sample.temperature, staleAtMs);
    this.humidity.record(sensor, sample.humidity, staleAtMs);
    this.wind.record(sensor, sample.wind, staleAtMs);
    this.pm25.record(sensor, sample.pm25, staleAtMs);
    this.windowOpen.record(sensor, sample.windowOpen, staleAtMs);
    if (sample.co2 !== undefined) this.co2AtMs = nowMs;
    if (sample.temperature !== undefined) this.temperatureAtMs = nowMs;
  }

  /** 1 if any contact says so. */
  windowOpenAt(nowMs: number): number | undefined {
    return this.windowOpen.highest(nowMs, 1);
  }

  /** The worst CO2 counts, since someone is breathing it. */
  at(nowMs: number): Sample {
    return {
      co2: this.co2.highest(nowMs, 1),
      temperature: this.temperature.mean(nowMs, 100),
      humidity: this.humidity.mean(nowMs, 10),
      wind: this.wind.highest(nowMs, 100),
      pm25: this.pm25.highest(nowMs, 1),
    };
  }
}

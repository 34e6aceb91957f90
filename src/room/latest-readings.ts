import { roundTo } from '../common/numbers.ts';
import type { Quantity, Sample } from '../drivers/sample.ts';

/** These give each quantity's place in a sensor's row: its value, and then when that goes stale. */
const CO2 = 0;
const TEMPERATURE = 2;
const HUMIDITY = 4;
const WIND = 6;
const PM25 = 8;
const WINDOW_OPEN = 10;
const WIND_DIRECTION = 12;
const SUN = 14;
const ROW_LENGTH = 16;
const RADIANS_PER_DEGREE = Math.PI / 180;
/** Vanes that point nearly opposite ways say nothing. */
const MIN_RESULTANT_LENGTH = 0.5;
const COLUMNS = new Map<Quantity, number>([
  ['co2', CO2],
  ['temperature', TEMPERATURE],
  ['humidity', HUMIDITY],
  ['wind', WIND],
  ['pm25', PM25],
  ['windowOpen', WINDOW_OPEN],
  ['windDirection', WIND_DIRECTION],
  ['sun', SUN],
]);

/** Joins several sensors into one view of the air. Each value ages alone, so one never keeps another fresh. */
export class LatestReadings {
  /** These say when each quantity last had a new value. */
  co2AtMs = 0;
  temperatureAtMs = 0;
  /** All sensors' rows share one array, since every reading visits them all and scattered objects are slow to reach. */
  private readonly table: number[];

  constructor(sensorCount: number) {
    this.table = new Array(sensorCount * ROW_LENGTH).fill(Number.NEGATIVE_INFINITY);
  }

  record(sensor: number, sample: Sample, nowMs: number, staleAtMs: number): void {
    const row = sensor * ROW_LENGTH;
    this.set(row + CO2, sample.co2, staleAtMs);
    this.set(row + TEMPERATURE, sample.temperature, staleAtMs);
    this.set(row + HUMIDITY, sample.humidity, staleAtMs);
    this.set(row + WIND, sample.wind, staleAtMs);
    this.set(row + PM25, sample.pm25, staleAtMs);
    this.set(row + WINDOW_OPEN, sample.windowOpen, staleAtMs);
    this.set(row + WIND_DIRECTION, sample.windDirection, staleAtMs);
    this.set(row + SUN, sample.sun, staleAtMs);
    if (sample.co2 !== undefined) this.co2AtMs = nowMs;
    if (sample.temperature !== undefined) this.temperatureAtMs = nowMs;
  }

  /** Makes one sensor's value stale at once. */
  forget(sensor: number, quantity: Quantity): void {
    const column = COLUMNS.get(quantity);
    if (column !== undefined) this.set(sensor * ROW_LENGTH + column, 0, Number.NEGATIVE_INFINITY);
  }

  /** Lets one sensor's value stand for longer, unless it is stale already. */
  prolong(sensor: number, quantity: Quantity, nowMs: number, staleAtMs: number): void {
    const place = sensor * ROW_LENGTH + (COLUMNS.get(quantity) as number);
    if (this.isFresh(place, nowMs)) this.table[place + 1] = staleAtMs;
  }

  /** Returns one sensor's values that are still fresh, each with the time at which it goes stale. */
  freshAt(sensor: number, nowMs: number): [Quantity, number, number][] {
    return [...COLUMNS]
      .map(([quantity, column]) => [quantity, sensor * ROW_LENGTH + column] as const)
      .filter(([, place]) => this.isFresh(place, nowMs))
      .map(([quantity, place]) => [quantity, this.table[place] as number, this.table[place + 1] as number]);
  }

  /** Returns 1 if any contact says that its window is open. */
  windowOpenAt(nowMs: number): number | undefined {
    return this.maxOf(WINDOW_OPEN, nowMs, 1);
  }

  /** Returns only what each new reading is judged by, which spares it the work of `at`. */
  co2AndTemperatureAt(nowMs: number): Sample {
    return { co2: this.maxOf(CO2, nowMs, 1), temperature: this.mean(TEMPERATURE, nowMs, 100) };
  }

  /** The worst CO2 counts, since someone is breathing it. So does the most sun, since a sensor may be in shadow. */
  at(nowMs: number): Sample {
    return {
      co2: this.maxOf(CO2, nowMs, 1),
      temperature: this.mean(TEMPERATURE, nowMs, 100),
      humidity: this.mean(HUMIDITY, nowMs, 10),
      wind: this.maxOf(WIND, nowMs, 100),
      pm25: this.maxOf(PM25, nowMs, 1),
      windDirection: this.meanDirection(nowMs),
      sun: this.maxOf(SUN, nowMs, 1),
    };
  }

  private set(place: number, value: number | undefined, staleAtMs: number): void {
    if (value === undefined) return;
    this.table[place] = value;
    this.table[place + 1] = staleAtMs;
  }

  private isFresh(place: number, nowMs: number): boolean {
    return nowMs <= (this.table[place + 1] as number);
  }

  private maxOf(column: number, nowMs: number, parts: number): number | undefined {
    let max = Number.NEGATIVE_INFINITY;
    for (let place = column; place < this.table.length; place += ROW_LENGTH)
      if (this.isFresh(place, nowMs)) max = Math.max(max, this.table[place] as number);
    return max === Number.NEGATIVE_INFINITY ? undefined : roundTo(max, parts);
  }

  /** Directions are added as vectors, so that 350° and 10° make north. */
  private meanDirection(nowMs: number): number | undefined {
    let east = 0;
    let north = 0;
    for (let place = WIND_DIRECTION; place < this.table.length; place += ROW_LENGTH) {
      if (!this.isFresh(place, nowMs)) continue;
      const radians = (this.table[place] as number) * RADIANS_PER_DEGREE;
      east += Math.sin(radians);
      north += Math.cos(radians);
    }
    if (east * east + north * north < MIN_RESULTANT_LENGTH ** 2) return undefined;
    return Math.round(Math.atan2(east, north) / RADIANS_PER_DEGREE + 360) % 360;
  }

  private mean(column: number, nowMs: number, parts: number): number | undefined {
    let sum = 0;
    let count = 0;
    for (let place = column; place < this.table.length; place += ROW_LENGTH) {
      if (!this.isFresh(place, nowMs)) continue;
      sum += this.table[place] as number;
      count += 1;
    }
    return count === 0 ? undefined : roundTo(sum / count, parts);
  }
}

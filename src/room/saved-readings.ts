import { createHash } from 'node:crypto';
import type { SensorOptions } from '../drivers/options.ts';
import type { Quantity } from '../drivers/sample.ts';
import type { Cell, Store } from '../store/store.ts';
import { type Clock, DAY_MS, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import type { Co2Check } from './co2-check.ts';
import type { LatestReadings } from './latest-readings.ts';
import type { NobodySigns } from './nobody-watch.ts';
import type { Ways } from './plateau.ts';
import type { SensorHealth } from './sensor-health.ts';
import type { TemperatureCheck } from './temperature-check.ts';

const KEY_PREFIX = 'sensor/';
/** These options say how a sensor is read, and not which one it is. */
const PACING_KEYS = new Set(['staleSeconds', 'medianOf', 'intervalSeconds', 'warmUpSeconds']);
/** A sensor that reports more often than this is soon heard again after a crash, so the card is spared. */
const SAVE_EVERY_MS = 10 * MINUTE_MS;
const MAX_AGE_MS = 7 * DAY_MS;

interface SavedSensor {
  wallMs: number;
  /** Each value has its age at `wallMs`. */
  readings: [quantity: Quantity, value: number, ageMs: number][];
  co2?: [value: number, verdict: Co2Check['verdict'] | null, ways?: Ways, nobody?: NobodySigns] | undefined;
  temperature?:
    | [value: number, verdict: TemperatureCheck['verdict'] | null, isUnvouched: boolean, ways?: Ways]
    | undefined;
}

interface SavedReadingsParts {
  store: Store;
  clock: Clock;
  options: SensorOptions;
  health: SensorHealth;
  latest: LatestReadings;
  /** This is the sensor's row in `latest`. */
  index: number;
}

/**
 * Keeps one sensor's readings, and the verdicts on it, across a reload or a restart. A slow sensor would
 * otherwise leave its room blind for an hour. They are kept by device, so they outlive a change of name.
 */
export class SavedReadings {
  private readonly cell: Cell<SavedSensor>;
  private savedAtMs = Number.NEGATIVE_INFINITY;
  private savedStaleAtMs: number | undefined;

  constructor(private readonly parts: SavedReadingsParts) {
    const device = JSON.stringify(parts.options, (key, value) => (PACING_KEYS.has(key) ? undefined : value));
    this.cell = parts.store.cell(KEY_PREFIX + createHash('sha1').update(device).digest('base64url'));
  }

  restore(): void {
    const { clock, options, health, latest, index } = this.parts;
    const saved = this.cell.get();
    if (!saved) return;
    const { co2, temperature } = saved;
    if (co2) health.co2.restore(co2[0], co2[1] ?? undefined, co2[2], co2[3]);
    if (temperature)
      health.temperature.restore(temperature[0], temperature[1] ?? undefined, temperature[2], temperature[3]);
    const downMs = clock.wallMs() - saved.wallMs;
    // A date that has gone back says nothing of how old the readings are.
    if (downMs < 0) return;
    for (const [quantity, value, ageMs] of saved.readings) {
      const atMs = clock.monotonicMs() - downMs - ageMs;
      latest.record(index, { [quantity]: value }, atMs, atMs + options.staleSeconds * SECOND_MS);
    }
  }

  saveIfDue(): void {
    const { clock, health } = this.parts;
    if (health.staleAtMs !== this.savedStaleAtMs && clock.monotonicMs() >= this.savedAtMs + SAVE_EVERY_MS)
      this.save();
  }

  save(): void {
    const { clock, options, health, latest, index } = this.parts;
    const { co2, temperature } = health;
    const nowMs = clock.monotonicMs();
    const readings = latest
      .freshAt(index, nowMs)
      .map(([quantity, value, staleAtMs]): SavedSensor['readings'][number] => [
        quantity,
        value,
        Math.round(nowMs - staleAtMs + options.staleSeconds * SECOND_MS),
      ]);
    if (readings.length === 0 && !this.cell.get()) return;
    this.savedAtMs = nowMs;
    this.savedStaleAtMs = health.staleAtMs;
    this.cell.set({
      wallMs: clock.wallMs(),
      readings,
      co2: co2.value === undefined ? undefined : [co2.value, co2.verdict ?? null, co2.ways, co2.nobody.signs],
      temperature:
        temperature.value === undefined
          ? undefined
          : [temperature.value, temperature.verdict ?? null, temperature.isUnvouched, temperature.ways],
    });
  }
}

/** A sensor that has left the site file is no longer saved. */
export function forgetOldReadings(store: Store, wallMs: number): void {
  for (const key of store.keys(KEY_PREFIX)) {
    const cell = store.cell<SavedSensor>(key);
    if (wallMs - (cell.get()?.wallMs ?? 0) > MAX_AGE_MS) cell.delete();
  }
}

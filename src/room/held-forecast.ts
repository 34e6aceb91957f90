import type { ForecastHour } from '../control/conditions.ts';
import type { Alarm } from '../language/codes.ts';
import type { ForecastTrouble } from '../language/english-alarms.ts';
import { HOUR_MS } from '../time/clock.ts';

/** A forecast is seldom 4 K out for the present hour, but a thermometer in the sun may add as much again. */
const MAX_ERROR_K = 8;
/** One that has been doubted must come this near, so that plans do not swing with the thermometer. */
const TRUSTED_AGAIN_K = 6;

export interface ForecastStatus {
  /** It is `null` if there is no forecast, or a stale one. */
  usedUntilWallMs: number | null;
  isDoubted: boolean;
  /** It says why the last try brought no new one. */
  failure: { trouble: ForecastTrouble; fault: string } | null;
}

/** Holds the site's latest forecast, and gives it out only while it can be believed. */
export class HeldForecast {
  /** It is set while the forecast for the present hour is far from the site's own thermometer. */
  isDoubted = false;
  failure: ForecastStatus['failure'] = null;
  /** It is set once there has long been no good forecast. */
  warning: Alarm | undefined;
  private hours: readonly ForecastHour[] = [];
  private staleWallMs = 0;

  /** `hours` are sorted. They are stale after the last of them, or at `staleWallMs` if that is sooner. */
  set(hours: readonly ForecastHour[], staleWallMs = Number.POSITIVE_INFINITY): void {
    this.hours = hours;
    this.staleWallMs = Math.min(staleWallMs, (hours.at(-1)?.wallMs ?? -HOUR_MS) + HOUR_MS);
  }

  clear(): void {
    this.set([]);
    this.isDoubted = false;
    this.failure = null;
    this.warning = undefined;
  }

  statusAt(wallMs: number): ForecastStatus {
    const { isDoubted, failure } = this;
    return { usedUntilWallMs: this.isFreshAt(wallMs) ? this.staleWallMs : null, isDoubted, failure };
  }

  isFreshAt(wallMs: number): boolean {
    return wallMs < this.staleWallMs;
  }

  at(wallMs: number, outdoorC: number | undefined): readonly ForecastHour[] | undefined {
    if (!this.isFreshAt(wallMs)) return undefined;
    const nearest = this.hours.find((hour) => hour.wallMs > wallMs - HOUR_MS / 2);
    const expectedC = nearest && nearest.wallMs <= wallMs + HOUR_MS ? nearest.temperature : undefined;
    const errorK = expectedC === undefined || outdoorC === undefined ? 0 : Math.abs(expectedC - outdoorC);
    this.isDoubted = errorK > (this.isDoubted ? TRUSTED_AGAIN_K : MAX_ERROR_K);
    return this.isDoubted ? undefined : this.hours;
  }
}

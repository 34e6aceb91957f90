import { isDeepStrictEqual } from 'node:util';
import type { Log } from '../common/log.ts';
import type { ForecastHour } from '../control/conditions.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { alarm } from '../language/codes.ts';
import type { ForecastTrouble } from '../language/english-alarms.ts';
import type { HeldForecast } from '../room/held-forecast.ts';
import type { Cell } from '../store/store.ts';
import { type Clock, every, HOUR_MS, MINUTE_MS, type Timer } from '../time/clock.ts';

/** A forecast that is sent once a day then outlasts the wait for the next. */
const MAX_AGE_MS = 36 * HOUR_MS;
/** Rooms do well without a forecast, so a short outage is not worth anyone's attention. */
const ALARM_AFTER_MS = 6 * HOUR_MS;
const CHECK_EVERY_MS = 5 * MINUTE_MS;

export interface KeeperParts {
  gateway: Gateway;
  clock: Clock;
  log: Log;
}

export interface SavedForecast {
  source: string;
  hours: readonly ForecastHour[];
  receivedWallMs: number;
  lastModified?: string | undefined;
  /** The provider must not be asked again before this. */
  expiresWallMs?: number;
}

/** Keeps the last good forecast through outages and restarts, and tells when there has long been no new one. */
export class ForecastKeeper {
  saved: SavedForecast | undefined;
  private readonly cell: Cell<SavedForecast>;
  private readonly held: HeldForecast;
  private readonly timer: Timer;
  private wellAtMs: number;

  /** `name` can follow "from". A saved forecast counts only if its `source` is the same. */
  constructor(
    private readonly name: string,
    private readonly source: string,
    private readonly parts: KeeperParts,
  ) {
    const { gateway, clock } = parts;
    this.held = gateway.building.forecast;
    this.cell = gateway.store.cell('forecast');
    const saved = this.cell.get();
    if (saved?.source === source) this.hold(saved);
    this.wellAtMs = clock.monotonicMs();
    this.timer = every(clock, CHECK_EVERY_MS, () => this.check());
  }

  accept(news: Omit<SavedForecast, 'source'>): void {
    const before = this.saved?.hours;
    // Rooms plan again when the array is another.
    const hours = before && isDeepStrictEqual(before, news.hours) ? before : news.hours;
    const saved = { ...news, hours, source: this.source };
    this.hold(saved);
    this.cell.set(saved);
    if (this.held.failure) this.parts.log.info(`The forecast from ${this.name} is back.`);
    this.held.failure = null;
    this.check();
  }

  /** Only the start of a trouble is logged, since an outage may last for weeks. */
  fail(trouble: ForecastTrouble, fault: string): void {
    if (trouble !== this.held.failure?.trouble)
      this.parts.log.warn(`There is no new forecast from ${this.name}: ${fault}. Control goes on.`);
    this.held.failure = { trouble, fault };
  }

  close(): void {
    this.timer.cancel();
    this.held.clear();
  }

  private hold(saved: SavedForecast): void {
    this.saved = saved;
    this.held.set(saved.hours, saved.receivedWallMs + MAX_AGE_MS);
  }

  private check(): void {
    const { held } = this;
    const { clock } = this.parts;
    const unfit = held.isDoubted ? 'doubted' : undefined;
    const trouble = held.failure?.trouble ?? (held.isFreshAt(clock.wallMs()) ? unfit : 'silent');
    if (!trouble) this.wellAtMs = clock.monotonicMs();
    const isLasting = trouble && clock.monotonicMs() - this.wellAtMs >= ALARM_AFTER_MS;
    held.warning = isLasting ? alarm('forecast-unavailable', trouble) : undefined;
  }
}

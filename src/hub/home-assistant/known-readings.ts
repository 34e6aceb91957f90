import { createHash } from 'node:crypto';
import type { Sensors } from '../../config/site.ts';
import type { RoomState } from '../../room/room-state.ts';
import { MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import { READINGS, type ReadingName } from './components.ts';

const WARM_UP_MS = 10 * MINUTE_MS;

export interface SavedReadingNames {
  readings: ReadingName[];
  /** The sensors that gave them are kept as a digest, since their options may hold a secret. */
  sensorsDigest: string;
}

/**
 * What a room measures. The site file cannot say, as an MQTT sensor may send anything, so a reading counts from
 * its first value. Silence alone never ends that: the sensors must have been changed, and have had time to report.
 */
export class KnownReadings {
  saved: SavedReadingNames;
  private readonly heard = new Set<ReadingName>();
  private readonly digest: string;
  private readonly allHeardAtMs: number;

  constructor(sensors: Sensors, saved: SavedReadingNames | undefined, nowMs: number) {
    const maxSilenceSeconds = Math.max(...Object.values(sensors).map(({ staleSeconds }) => staleSeconds));
    this.allHeardAtMs = nowMs + WARM_UP_MS + maxSilenceSeconds * SECOND_MS;
    this.digest = createHash('sha256').update(JSON.stringify(sensors)).digest('base64');
    this.saved = { readings: saved?.readings ?? [], sensorsDigest: saved?.sensorsDigest ?? this.digest };
  }

  /** Returns whether `saved` changed. */
  notice(state: RoomState | undefined, nowMs: number): boolean {
    const { readings, sensorsDigest } = this.saved;
    for (const reading of READINGS) if (state && state[reading] !== null) this.heard.add(reading);
    if (sensorsDigest !== this.digest && nowMs >= this.allHeardAtMs) {
      this.saved = { readings: [...this.heard], sensorsDigest: this.digest };
      return true;
    }
    const all = new Set([...readings, ...this.heard]);
    if (all.size === readings.length) return false;
    this.saved = { readings: [...all], sensorsDigest };
    return true;
  }
}

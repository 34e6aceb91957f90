import { type Clock, DAY_MS, HOUR_MS, SECOND_MS } from '../time/clock.ts';

export const TIMELINE_KEY = 'clock';
/** Two clocks are never read at the same instant, so a smaller difference is no jump. */
const MIN_JUMP_MS = SECOND_MS;
/** A date that stays behind the saved one for this long is believed: the saved one was ahead. */
const MAX_UNCERTAINTY_MS = DAY_MS;

export interface SavedTimeline {
  nowMs: number;
  /** The date, less `nowMs`. */
  offsetMs: number;
  epoch: number;
  /** This is present while the date is known to be behind, with the offset from before it was. */
  doubt?: { sinceMs: number; offsetMs: number } | undefined;
}

/**
 * Time that runs on across restarts and never jumps. The date only measures how long we were down. So one
 * saved offset, which rides with each commit, corrects every due time for a jump of the date.
 */
export class Timeline {
  /** Rises at each start, unless the last run's date was known to be wrong. */
  epoch = 0;
  private originMs: number;
  private steadyOffsetMs = 0;
  /** The offset by which the waits of earlier epochs were last reckoned. */
  private earlierOffsetMs = 0;
  private behindSinceMs: number | undefined;
  private savedWallMs = Number.NEGATIVE_INFINITY;

  constructor(private readonly clock: Clock) {
    this.originMs = clock.wallMs() - clock.monotonicMs();
  }

  get nowMs(): number {
    return Math.round(this.originMs + this.clock.monotonicMs());
  }

  /** The date, less `nowMs`. It changes only at a jump, so that a time on display does not flicker. */
  get offsetMs(): number {
    const measuredMs = this.clock.wallMs() - this.nowMs;
    if (Math.abs(measuredMs - this.steadyOffsetMs) >= MIN_JUMP_MS) this.steadyOffsetMs = measuredMs;
    return this.steadyOffsetMs;
  }

  get isDateBehind(): boolean {
    return this.behindSinceMs !== undefined;
  }

  /** Even with nothing due, a recent date lets the next start see that its own is behind. */
  get isWorthSaving(): boolean {
    return Math.abs(this.clock.wallMs() - this.savedWallMs) >= HOUR_MS;
  }

  /** Carries on from the last run. Returns how far that moved `nowMs`. */
  resume(saved: SavedTimeline): number {
    const offsetIfNeverDownMs = this.clock.wallMs() - saved.nowMs;
    const downMs = offsetIfNeverDownMs - saved.offsetMs;
    const behind =
      saved.doubt && saved.nowMs - saved.doubt.sinceMs < MAX_UNCERTAINTY_MS ? saved.doubt : undefined;
    // From a wrong date to a right one is no measure of how long we were down.
    const wasPutRight = behind !== undefined && offsetIfNeverDownMs >= behind.offsetMs;
    const shiftMs = saved.nowMs + (wasPutRight ? 0 : Math.max(0, downMs)) - this.nowMs;
    this.originMs += shiftMs;
    this.steadyOffsetMs = saved.offsetMs;
    this.earlierOffsetMs = (behind ?? saved).offsetMs;
    this.epoch = saved.epoch + (behind ? 0 : 1);
    this.behindSinceMs = behind?.sinceMs ?? (downMs < 0 ? saved.nowMs : undefined);
    return shiftMs;
  }

  /** A jump forward shows that we were down for longer than it seemed. Returns by how much, once. */
  takeMissedMs(): number {
    const missedMs = this.offsetMs - this.earlierOffsetMs;
    if (missedMs >= 0) this.behindSinceMs = undefined;
    if (missedMs <= 0) return 0;
    this.earlierOffsetMs += missedMs;
    return missedMs;
  }

  save(): SavedTimeline {
    const { nowMs, offsetMs, epoch, behindSinceMs: sinceMs } = this;
    this.savedWallMs = nowMs + offsetMs;
    const behind = sinceMs === undefined ? undefined : { sinceMs, offsetMs: this.earlierOffsetMs };
    return { nowMs, offsetMs, epoch, doubt: behind };
  }
}

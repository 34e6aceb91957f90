import { MINUTE_MS, SECOND_MS } from '../time/clock.ts';

/** A bridge may send one false value twice within moments, so an exact repeat confirms only after this long. */
const MIN_CONFIRM_MS = 2 * SECOND_MS;

/** Describes what has been acting on a room's air since the last assessment. A working sensor shows its effect. */
export interface Activity {
  hours: number;
  hasTimetable: boolean;
  isInUse: boolean;
  co2Ppm: number | undefined;
  isHeating: boolean;
  hasHeatingFailed: boolean;
  /** This is the window's commanded position, from 0 to 1. */
  opening: number;
  isFanOn: boolean;
  outdoorC: number | undefined;
  /** This is the water in the room's air, if it is measured. */
  vapourGramsPerM3: number | undefined;
  co2LimitPpm: number;
}

/** Holds back one reading that the room cannot have reached, until a second one agrees with it. */
export abstract class ReadingCheck<Verdict extends string> {
  /** This is the last reading that was not held back. */
  value: number | undefined;
  /** Says why the value is not believed, if it is not. */
  verdict: Verdict | undefined;
  /** The value may be stuck. The room does without it, but raises no alarm, since it may also be true. */
  isSuspect = false;
  /** The value came by a jump that the room cannot have made. */
  isAbrupt = false;
  private misses = 0;
  valueAtMs = Number.NEGATIVE_INFINITY;
  /** This is the reading on the other side of the latest jump: the one held back, or the one jumped from. */
  private other: number | undefined;
  private otherAtMs = 0;

  /** Returns false for a reading that is held back. */
  hear(reading: number, nowMs: number): boolean {
    const { value, valueAtMs, other, otherAtMs } = this;
    const isRestart = value === undefined || valueAtMs === Number.NEGATIVE_INFINITY;
    const isJump = !isRestart && !this.isReachable(value, reading, (nowMs - valueAtMs) / MINUTE_MS);
    if (isJump && !this.isHarmless(value, reading)) {
      if (reading === other && nowMs - otherAtMs < MIN_CONFIRM_MS) return false;
      if (other === undefined || !this.isReachable(other, reading, (nowMs - otherAtMs) / MINUTE_MS)) {
        this.other = reading;
        this.otherAtMs = nowMs;
        return false;
      }
    }
    this.misses = 0;
    this.other = isJump ? value : undefined;
    this.otherAtMs = valueAtMs;
    if (reading !== value) this.isAbrupt = isJump;
    this.accept(reading, isRestart || isJump, nowMs);
    this.value = reading;
    this.valueAtMs = nowMs;
    return true;
  }

  /** Counts a reading that was held back or impossible. Returns how many have come in a row. */
  countMiss(): number {
    this.misses += 1;
    return this.misses;
  }

  /** Weighs what should have moved the value against how little it has moved. */
  abstract assess(activity: Activity): void;

  protected abstract isReachable(from: number, to: number, minutes: number): boolean;

  /** Says whether a false jump of this kind would do so little harm that it need not wait. */
  protected abstract isHarmless(from: number, to: number): boolean;

  /** Updates the verdict. `isUnconnected` is true for a first reading, and after a jump. */
  protected abstract accept(reading: number, isUnconnected: boolean, nowMs: number): void;
}

const DAY_HOURS = 20;
const MIN_DAY_OF_USE_HOURS = 1;
/** A sensor's ways are known once its value has changed this often. */
const CHANGES_TO_KNOW = 12;
/** The longest stay fades over days. It is capped, so that one spell of being stuck does not excuse the next. */
const FADE_HOURS = 72;
const MAX_USUAL_HOURS = 6;
const UNUSUAL_FACTOR = 3;

/** What a sensor has shown of its ways. It outlives a restart. */
export type Ways = [changes: number, finestStep: number, usualHours: number];

/** Tracks how long a reading has stood near one value, and how long it usually does. */
export class Plateau {
  hours = 0;
  useHours = 0;
  repeats = 0;
  changes = 0;
  /** It is 0 until the value has changed. */
  finestStep = 0;
  /** This is the signed step by which the reading came here. */
  lastStep = 0;
  private usualHours = 0;
  private hoursSinceUseBegan = 0;
  private value = Number.NaN;

  constructor(private readonly tolerance: number) {}

  get hasLastedDayOfUse(): boolean {
    return this.useHours >= MIN_DAY_OF_USE_HOURS && this.hoursSinceUseBegan >= DAY_HOURS;
  }

  get isKnown(): boolean {
    return this.changes >= CHANGES_TO_KNOW;
  }

  get ways(): Ways {
    return [Math.min(this.changes, CHANGES_TO_KNOW), this.finestStep, this.usualHours];
  }

  set ways(ways: Ways) {
    [this.changes, this.finestStep, this.usualHours] = ways;
  }

  /** Says whether it has lasted `minHours`, and far longer than any that this sensor has lately shown. */
  isUnusual(minHours: number): boolean {
    return this.isKnown && this.hours >= Math.max(minHours, UNUSUAL_FACTOR * this.usualHours);
  }

  /** Returns whether the reading left it. Only a stay that `isTelling` counts towards the usual. */
  hear(reading: number, isTelling = true, tolerance = this.tolerance): boolean {
    const step = reading - this.value;
    this.repeats += 1;
    if (Math.abs(step) <= tolerance) return false;
    if (!Number.isNaN(step)) {
      this.changes += 1;
      this.lastStep = step;
      this.finestStep = Math.min(this.finestStep || Number.POSITIVE_INFINITY, Math.abs(step));
      const fadedHours = this.usualHours * Math.exp(-this.hours / FADE_HOURS);
      if (isTelling) this.usualHours = Math.max(fadedHours, Math.min(this.hours, MAX_USUAL_HOURS));
    }
    this.value = reading;
    this.repeats = 0;
    this.hours = 0;
    this.useHours = 0;
    this.hoursSinceUseBegan = 0;
    return true;
  }

  lengthen(hours: number, isInUse: boolean): void {
    this.hours += hours;
    if (isInUse) this.useHours += hours;
    if (this.useHours > 0) this.hoursSinceUseBegan += hours;
  }
}

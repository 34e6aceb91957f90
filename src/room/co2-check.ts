import { MIN_FULL_SCALE_PPM } from '../control/conditions.ts';
import { OUTDOOR_PPM } from '../control/learning/airflow.ts';
import { type Activity, ReadingCheck } from './reading-check.ts';

/** Few windows change the air faster, and no draught at the sensor takes more of its CO2 at once. */
const MAX_AIR_CHANGES_PER_HOUR = 8;
const MIN_KEPT_SHARE = 0.7;
const NOISE_PPM = 100;
const STUFFY_PPM = 1200;

const FLAT_HOURS = 10 / 60;
/** One exact value is stuck after this long. At either end of the scale it may be true, and gets longer. */
const STUCK_HOURS = 4;
const STUCK_AT_FULL_SCALE_HOURS = 16;
/** Some sensors hold at a floor of about 400 ppm while a room is empty, so there only use should move them. */
const FLOOR_PPM = 450;
const CLAMPED_PPM = [400, 410];
/** People take CO2 further than this from where it stood, and so does a working sensor's noise. */
const STILL_PPM = 4;
const STILL_USE_HOURS = 4;
/** A sensor that sticks mostly does so with a jump, while one in an emptying room sinks to its floor. */
const JUMP_PPM = 40;
const MAX_EMPTY_PPM = 500;
const DAY_HOURS = 20;
const MIN_DAY_OF_USE_HOURS = 1;
/** Raised CO2 either decays or is kept up by people who come and go, so it never only flickers for a day. */
const FLICKER_PPM = 30;
const RAISED_PPM = 650;

/** CO2 this far over the limit must fall by this share of its excess, once the window has been open for hours. */
const HIGH_OVER_LIMIT_PPM = 300;
const CLEAR_FALL_SHARE = 0.35;
const AIRING_OPENING = 0.1;
const AIRED_HOURS = 4;
/** People can keep it up for this long, and a tight room holds it for as long after them. */
const UNLOWERED_HOURS = 10;
/** It gets less time beside a sensor that moves and finds the air fresh. */
const CONTRADICTED_HOURS = 1;
/** Less air makes true CO2 rise, so a reading that does so is believed again. */
const CLEAR_RISE_SHARE = 0.15;

/** Tracks how long a reading has stood near one value. */
class Plateau {
  hours = 0;
  useHours = 0;
  private hoursSinceUseBegan = 0;
  private ppm = Number.NaN;

  constructor(private readonly tolerancePpm: number) {}

  get hasLastedDayOfUse(): boolean {
    return this.useHours >= MIN_DAY_OF_USE_HOURS && this.hoursSinceUseBegan >= DAY_HOURS;
  }

  /** Returns whether the reading left it. */
  hear(ppm: number): boolean {
    if (Math.abs(ppm - this.ppm) <= this.tolerancePpm) return false;
    this.ppm = ppm;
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

/** Tracks whether one sensor's CO2 can be believed. */
export class Co2Check extends ReadingCheck<'stuck' | 'still' | 'flickering' | 'unlowered'> {
  /** The value has come again, exactly, for some minutes. */
  isFlat = false;
  /** It has lain still for a day in a room with no timetable, which is either empty or has a stuck sensor. */
  isIdle = false;
  /** Another sensor in the room moves, and finds the air fresh. */
  isContradicted = false;
  private readonly exact = new Plateau(0);
  private readonly still = new Plateau(STILL_PPM);
  private readonly near = new Plateau(FLICKER_PPM);
  private hasTimetable = false;
  private hasSunk = true;
  private high: { peakPpm: number; airedHours: number; unusedHours: number } | undefined;

  /** Carries on from before a restart. */
  restore(value: number, verdict: Co2Check['verdict']): void {
    Object.assign(this, { value, verdict });
    this.exact.hear(value);
    this.still.hear(value);
    this.near.hear(value);
    if (verdict === 'unlowered') this.high = { peakPpm: value, airedHours: 0, unusedHours: 0 };
  }

  assess({ hours, hasTimetable, isInUse, opening, co2LimitPpm }: Activity): void {
    const { value } = this;
    if (value === undefined) return;
    this.hasTimetable = hasTimetable;
    this.exact.lengthen(hours, isInUse);
    this.still.lengthen(hours, isInUse);
    this.near.lengthen(hours, isInUse);
    if (this.verdict === 'unlowered') return;
    const isHigh = value > co2LimitPpm + HIGH_OVER_LIMIT_PPM;
    this.high = isHigh ? (this.high ?? { peakPpm: value, airedHours: 0, unusedHours: 0 }) : undefined;
    if (!this.high) return;
    if (opening >= AIRING_OPENING) this.high.airedHours += hours;
    if (!isInUse) this.high.unusedHours += hours;
  }

  protected isReachable(fromPpm: number, toPpm: number, minutes: number): boolean {
    const [lowPpm, highPpm] = toPpm < fromPpm ? [toPpm, fromPpm] : [fromPpm, toPpm];
    if (highPpm - lowPpm <= NOISE_PPM) return true;
    const keptShare = MIN_KEPT_SHARE * Math.exp((-MAX_AIR_CHANGES_PER_HOUR * minutes) / 60);
    return lowPpm + NOISE_PPM - OUTDOOR_PPM >= keptShare * (highPpm - OUTDOOR_PPM);
  }

  /** Rising CO2 acts at once, since a false rise only costs some air. A fall to stuffy air shuts no window. */
  protected isHarmless(fromPpm: number, toPpm: number): boolean {
    return toPpm > fromPpm || toPpm > STUFFY_PPM;
  }

  protected accept(ppm: number): void {
    const { exact, still, near, value } = this;
    if (still.hear(ppm)) {
      this.hasSunk =
        value === undefined
          ? CLAMPED_PPM.includes(ppm)
          : ppm < MAX_EMPTY_PPM && Math.abs(value - ppm) < JUMP_PPM;
      if (this.verdict === 'still') this.verdict = undefined;
    }
    if (exact.hear(ppm) && this.verdict === 'stuck') this.verdict = undefined;
    if (near.hear(ppm) && this.verdict === 'flickering') this.verdict = undefined;
    if (this.high) this.followHigh(this.high, ppm);
    this.isFlat = exact.hours >= FLAT_HOURS;
    this.isIdle = still.hasLastedDayOfUse;
    this.verdict ??= this.findVerdict(ppm);
  }

  private followHigh(high: { peakPpm: number }, ppm: number): void {
    const excessPpm = high.peakPpm - OUTDOOR_PPM;
    const isDistrusted = this.verdict === 'unlowered';
    const hasRisen = ppm > high.peakPpm + CLEAR_RISE_SHARE * excessPpm;
    if (ppm < high.peakPpm - CLEAR_FALL_SHARE * excessPpm || (isDistrusted && hasRisen)) {
      this.high = undefined;
      if (isDistrusted) this.verdict = undefined;
    } else if (!isDistrusted) high.peakPpm = Math.max(high.peakPpm, ppm);
  }

  private findVerdict(ppm: number): Co2Check['verdict'] {
    const { exact, still, near, high, hasTimetable } = this;
    const isAtFullScale = ppm >= MIN_FULL_SCALE_PPM;
    if (ppm > FLOOR_PPM && exact.hours >= (isAtFullScale ? STUCK_AT_FULL_SCALE_HOURS : STUCK_HOURS))
      return 'stuck';
    if (hasTimetable && ppm < RAISED_PPM && still.useHours >= STILL_USE_HOURS) return 'still';
    if (still.hasLastedDayOfUse && (hasTimetable || !this.hasSunk)) return 'still';
    if (ppm >= RAISED_PPM && near.hasLastedDayOfUse) return 'flickering';
    if (!high) return undefined;
    if (this.isContradicted && high.airedHours >= CONTRADICTED_HOURS) return 'unlowered';
    const hours = hasTimetable ? high.unusedHours : high.airedHours;
    return high.airedHours >= AIRED_HOURS && hours >= UNLOWERED_HOURS ? 'unlowered' : undefined;
  }
}

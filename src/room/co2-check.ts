import { MIN_FULL_SCALE_PPM } from '../control/conditions.ts';
import { OUTDOOR_PPM } from '../control/learning/airflow.ts';
import { MINUTE_MS } from '../time/clock.ts';
import { type NobodySigns, NobodyWatch } from './nobody-watch.ts';
import { Plateau, type Ways } from './plateau.ts';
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
/** A slow sensor's few readings could stay within that by chance. */
const SLOW_STILL_PPM = 2;
const STILL_USE_HOURS = 4;
/** A sensor that sticks mostly does so with a jump, while one in an emptying room sinks to its floor. */
const JUMP_PPM = 40;
const MAX_EMPTY_PPM = 500;
/** Raised CO2 either decays or is kept up by people who come and go, so it never only flickers for a day. */
const FLICKER_PPM = 30;
const RAISED_PPM = 650;

/** A sensor that has always moved is suspect once it has stood for this long. */
const ABRUPT_HOURS = 20 / 60;
/** Noise turns a reading back at more than this share of its latest readings, which air alone does not. */
const NOISY_TURN_SHARE = 0.2;
const TURN_READINGS = 20;
const MAX_NOISY_STEP_PPM = 2;
const NOISY_REPEATS = 4;
/** A class moves even a sensor that holds at a floor within this time. One that has never moved gets longer. */
const SUSPECT_USE_HOURS = 0.75;
const UNKNOWN_SUSPECT_USE_HOURS = 2;
/** People can hold CO2 level in a shut room that leaks. If so, a little air by the clock moves it at once. */
const LEVEL_USE_HOURS = 1.5;
const UNKNOWN_LEVEL_USE_HOURS = 3;
/** Between a slower sensor's readings, a crowd can take a small room to full scale. */
const MAX_LEAP_MINUTES = 10;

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

/** Tracks whether one sensor's CO2 can be believed. */
export class Co2Check extends ReadingCheck<'stuck' | 'still' | 'flickering' | 'unlowered' | 'deaf'> {
  /** The value has come again, exactly, for some minutes. */
  isFlat = false;
  /** It has lain still for a day in a room with no timetable, which is either empty or has a stuck sensor. */
  isIdle = false;
  /** Another sensor in the room moves, and finds the air fresh. */
  isContradicted = false;
  readonly nobody = new NobodyWatch();
  private readonly exact = new Plateau(0);
  private readonly still = new Plateau(STILL_PPM);
  private readonly near = new Plateau(FLICKER_PPM);
  private readonly nearWhileShut = new Plateau(FLICKER_PPM);
  private hasTimetable = false;
  private isFanOn = false;
  private hasSunk = true;
  private limitPpm = Number.POSITIVE_INFINITY;
  private turnShare = 0;
  private wasNoisy = false;
  private lowestPpm = Number.POSITIVE_INFINITY;
  /** These say that the reading came to its exact value, or near it, faster than air changes. */
  private hasLeapt = false;
  private hasLeaptNear = false;
  /** A drop counts from the lowest of the last three readings, so that one breath on the sensor is none. */
  private lastPpm: number | undefined;
  private secondLastPpm: number | undefined;
  private thirdLastPpm: number | undefined;
  private high: { peakPpm: number; airedHours: number; unusedHours: number } | undefined;

  get ways(): Ways {
    return this.exact.ways;
  }

  /** Carries on from before a restart. */
  restore(value: number, verdict: Co2Check['verdict'], ways?: Ways, nobody?: NobodySigns): void {
    Object.assign(this, { value, verdict });
    this.exact.hear(value);
    this.still.hear(value);
    this.near.hear(value);
    this.nobody.restore(value, nobody);
    if (ways) this.exact.ways = ways;
    if (verdict === 'unlowered') this.high = { peakPpm: value, airedHours: 0, unusedHours: 0 };
  }

  assess(activity: Activity): void {
    const { hours, hasTimetable, isInUse, opening, isFanOn, co2LimitPpm } = activity;
    const { value } = this;
    if (value === undefined) return;
    this.hasTimetable = hasTimetable;
    this.isFanOn = isFanOn;
    this.limitPpm = co2LimitPpm;
    this.nobody.assess(activity);
    this.exact.lengthen(hours, isInUse);
    this.still.lengthen(hours, isInUse);
    this.near.lengthen(hours, isInUse);
    if (isInUse && opening === 0 && !isFanOn) this.nearWhileShut.lengthen(hours, isInUse);
    if (this.verdict === 'unlowered') return;
    const isHigh = value > co2LimitPpm + HIGH_OVER_LIMIT_PPM;
    this.high = isHigh ? (this.high ?? { peakPpm: value, airedHours: 0, unusedHours: 0 }) : undefined;
    if (!this.high) return;
    if (opening >= AIRING_OPENING) this.high.airedHours += hours;
    if (!isInUse) this.high.unusedHours += hours;
  }

  protected isReachable(fromPpm: number, toPpm: number, minutes: number): boolean {
    const lowPpm = Math.min(fromPpm, toPpm);
    const highPpm = Math.max(fromPpm, toPpm);
    if (highPpm - lowPpm <= NOISE_PPM) return true;
    const keptShare = MIN_KEPT_SHARE * Math.exp((-MAX_AIR_CHANGES_PER_HOUR * minutes) / 60);
    return lowPpm + NOISE_PPM - OUTDOOR_PPM >= keptShare * (highPpm - OUTDOOR_PPM);
  }

  /** Rising CO2 acts at once, since a false rise only costs some air. A fall to stuffy air shuts no window. */
  protected isHarmless(fromPpm: number, toPpm: number): boolean {
    return toPpm > fromPpm || toPpm > STUFFY_PPM;
  }

  protected accept(ppm: number, isUnconnected: boolean, nowMs: number): void {
    const { exact, still, near, value } = this;
    const gapMinutes = (nowMs - this.valueAtMs) / MINUTE_MS;
    if (still.hear(ppm, true, gapMinutes > MAX_LEAP_MINUTES ? SLOW_STILL_PPM : STILL_PPM)) {
      this.hasSunk =
        value === undefined
          ? CLAMPED_PPM.includes(ppm)
          : ppm < Math.max(this.floorPpm, MAX_EMPTY_PPM) &&
            Math.abs(value - ppm) < JUMP_PPM + exact.finestStep;
      if (this.verdict === 'still') this.verdict = undefined;
    }
    const isLeap = isUnconnected && gapMinutes <= MAX_LEAP_MINUTES;
    this.followExact(ppm, isLeap);
    this.followLevel(ppm, isUnconnected, gapMinutes);
    if (near.hear(ppm)) {
      this.hasLeaptNear = isLeap && exact.isKnown;
      if (this.verdict === 'flickering') this.verdict = undefined;
    }
    if (this.high) this.followHigh(this.high, ppm);
    this.isFlat = exact.hours >= FLAT_HOURS;
    this.isIdle = still.hasLastedDayOfUse;
    this.isSuspect = this.seemsStuck(ppm);
    this.verdict ??= this.findVerdict(ppm);
  }

  private followExact(ppm: number, isLeap: boolean): void {
    const { exact, value = ppm } = this;
    const hasTurned = (ppm - value) * exact.lastStep < 0;
    this.turnShare += (Number(hasTurned) - this.turnShare) / TURN_READINGS;
    if (!exact.hear(ppm, value > this.floorPpm && value < MIN_FULL_SCALE_PPM)) return;
    this.wasNoisy = this.turnShare > NOISY_TURN_SHARE && exact.finestStep <= MAX_NOISY_STEP_PPM;
    this.hasLeapt = isLeap;
    this.lowestPpm = Math.min(this.lowestPpm, ppm);
    if (this.verdict === 'stuck') this.verdict = undefined;
  }

  private followLevel(ppm: number, isUnconnected: boolean, gapMinutes: number): void {
    const { exact, value = 0, lastPpm = ppm, secondLastPpm = lastPpm, thirdLastPpm = lastPpm } = this;
    const fromPpm = Math.min(lastPpm, secondLastPpm, thirdLastPpm);
    const hasDropped =
      isUnconnected &&
      exact.isKnown &&
      fromPpm > Math.max(ppm, MAX_EMPTY_PPM) &&
      !this.isReachable(fromPpm, ppm, gapMinutes);
    if (this.nobody.hear(ppm, hasDropped && ppm < this.limitPpm) && this.verdict === 'deaf')
      this.verdict = undefined;
    this.nearWhileShut.hear(ppm, value >= RAISED_PPM);
    this.thirdLastPpm = secondLastPpm;
    this.secondLastPpm = lastPpm;
    this.lastPpm = ppm;
  }

  /** A sensor that reports only large changes comes to rest further above outdoor air. */
  private get floorPpm(): number {
    return FLOOR_PPM + (this.exact.isKnown ? 2 * Math.floor(this.exact.finestStep / 10) * 10 : 0);
  }

  private seemsStuck(ppm: number): boolean {
    const { exact, still, near, nearWhileShut: level } = this;
    // A fan holds CO2 level, and a sensor with no noise then creeps to rest.
    const hasSettled = this.isFanOn && !this.wasNoisy && Math.abs(exact.lastStep) <= MAX_NOISY_STEP_PPM;
    const hasStopped =
      (exact.isUnusual(ABRUPT_HOURS) && !hasSettled) ||
      (this.wasNoisy && exact.repeats >= NOISY_REPEATS && exact.hours >= ABRUPT_HOURS);
    if (this.nobody.isSuspect || (hasStopped && !this.mayRestAt(ppm))) return true;
    if (ppm >= this.limitPpm) return false;
    if (ppm >= RAISED_PPM && this.hasLeaptNear && near.hours >= SUSPECT_USE_HOURS) return true;
    if (ppm >= RAISED_PPM)
      return level.isUnusual(LEVEL_USE_HOURS) || (!level.isKnown && level.hours >= UNKNOWN_LEVEL_USE_HOURS);
    if (!this.hasTimetable) return false;
    if (still.useHours >= UNKNOWN_SUSPECT_USE_HOURS) return true;
    return exact.isKnown && exact.useHours >= SUSPECT_USE_HOURS;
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

  /** Any sensor rests at a full scale that it has climbed to, and one with no noise wherever outdoor air is. */
  private mayRestAt(ppm: number): boolean {
    if (ppm >= MIN_FULL_SCALE_PPM) return !this.wasNoisy || (this.exact.lastStep > 0 && !this.hasLeapt);
    if (!this.hasSunk || ppm > Math.max(this.floorPpm, MAX_EMPTY_PPM)) return false;
    // A noisy one rests only at its floor, which is a round number.
    return !this.wasNoisy || (ppm % 10 === 0 && ppm <= this.lowestPpm);
  }

  private findVerdict(ppm: number): Co2Check['verdict'] {
    const { exact, still, near, high, hasTimetable } = this;
    const isAtFullScale = ppm >= MIN_FULL_SCALE_PPM;
    if (ppm > this.floorPpm && exact.hours >= (isAtFullScale ? STUCK_AT_FULL_SCALE_HOURS : STUCK_HOURS))
      return 'stuck';
    if (hasTimetable && ppm < RAISED_PPM && still.useHours >= STILL_USE_HOURS) return 'still';
    if (still.hasLastedDayOfUse && (hasTimetable || !this.hasSunk || this.isSuspect)) return 'still';
    if (ppm >= RAISED_PPM && near.hasLastedDayOfUse) return 'flickering';
    if (this.nobody.isDeaf) return 'deaf';
    if (!high) return undefined;
    if (this.isContradicted && high.airedHours >= CONTRADICTED_HOURS) return 'unlowered';
    const hours = hasTimetable ? high.unusedHours : high.airedHours;
    return high.airedHours >= AIRED_HOURS && hours >= UNLOWERED_HOURS ? 'unlowered' : undefined;
  }
}

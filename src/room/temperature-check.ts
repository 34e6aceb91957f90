import { clamp } from '../common/numbers.ts';
import { Plateau, type Ways } from './plateau.ts';
import { type Activity, ReadingCheck } from './reading-check.ts';

/** A draught can move a sensor this far at once, and a room's own heat moves it further only slowly. */
const MAX_STEP_K = 4;
const MAX_K_PER_ROOT_MINUTE = 0.7;
/** A fall within this range does no more than switch the heating on. */
const COMFORTABLE_C = [16, 25] as const;
/** No room is outside this range, unless its readings led there step by step. A room's °F are above it. */
const CREDIBLE_C = [-25, 50] as const;
/** A first reading outside this range gives way to another sensor's that is inside. */
const ORDINARY_C = [10, 32] as const;

/** Each of these alone should move a working thermometer: heat, the lack of it in the cold, and cold air. */
const HEAT_HOURS = 1;
const UNHEATED_KELVIN_HOURS = 50;
const OPEN_KELVIN_HOURS = 8;
/** So should a crowd that takes CO2 this much higher. */
const CROWD_RISE_PPM = 1000;
/** So should hours of use, and half of the day's round. */
const USE_HOURS = 3;
const QUIET_HOURS = 12;
/** Air does not come to rest right after a jump, and a lively sensor does not either. */
const ABRUPT_HOURS = 0.5;
const MIN_JUMP_K = 1;
const JUMP_STEPS = 4;
/** Nothing is known of a sensor that has hardly moved yet, so it is given at least this long. */
const MIN_UNKNOWN_HOURS = 2;

/** A room can balance on one value, so an alarm needs more: hours in which the heat was plainly different. */
const PROBE_HOURS = 2;
const PROBE_HEAT_SHARE = 0.25;
/** Failing that it needs a day. An idle room can hold a coarse step for longer, so that day must have hours of heat, air or people. */
const DAY_HOURS = 20;
const DRIVEN_HOURS = 3;
const OCCUPIED_PPM = 600;
const IDLE_HOURS = 96;
const MIN_RUN_HOURS = 0.5;
/** Sun and people keep a room this much warmer than outdoors. */
const FREE_WARMTH_K = 6;
/** With no outdoor sensor, only a mild day can be counted on. */
const UNMEASURED_OUTDOOR_C = 16;
/** A value that only flickers is stuck after a day, or sooner if heat does not lift it from this cold. */
const FLICKER_K = 0.12;
const FLICKER_COLD_C = 18;
const FLICKER_HEAT_HOURS = 4;
/** A thermometer that reports in coarser steps than this is given longer. */
const FINE_STEP_K = 0.15;
const MAX_COARSE_FACTOR = 2.5;

/** Tracks whether one sensor's temperature can be believed. */
export class TemperatureCheck extends ReadingCheck<'stuck' | 'out-of-range'> {
  /** No run of readings leads to its value, and no other sensor has agreed with it yet. */
  isUnvouched = false;
  private readonly exact = new Plateau(0);
  /** This is how much has acted on the room since the value last changed, where 1 should have moved it. */
  private stimulus = 0;
  private drivenHours = 0;
  private lowestCo2Ppm = Number.POSITIVE_INFINITY;
  /** These count the time and the heat since the value last changed: until it became suspect, and from then on. */
  private trustedHours = 0;
  private trustedHeatHours = 0;
  private suspectHours = 0;
  private suspectHeatHours = 0;
  private flickerStimulus = 0;
  private flickerAroundC = Number.NaN;
  private wasHeating = false;
  private runHours = 0;
  private hadHeatingFailed = false;

  get ways(): Ways {
    return this.exact.ways;
  }

  /** Carries on from before a restart. */
  restore(value: number, verdict: TemperatureCheck['verdict'], isUnvouched: boolean, ways?: Ways): void {
    Object.assign(this, { value, verdict, isUnvouched, flickerAroundC: value });
    this.exact.hear(value);
    if (ways) this.exact.ways = ways;
  }

  assess(activity: Activity): void {
    const { hours, isHeating, hasHeatingFailed, isInUse, opening, co2Ppm = 0 } = activity;
    if (this.value === undefined) return;
    // Heating that had failed while the value still moved is no test of the sensor.
    if (this.flickerStimulus === 0 && !this.isSuspect) this.hadHeatingFailed = hasHeatingFailed;
    if (isHeating && hasHeatingFailed && this.hadHeatingFailed) return;
    this.exact.lengthen(hours, isInUse);
    if (isHeating || opening > 0 || co2Ppm > OCCUPIED_PPM) this.drivenHours += hours;
    this.countHeat(hours, isHeating ? hours : 0);
    // A thermostat that switches on and off can hold a true temperature very still, so only long runs test it.
    if (isHeating !== this.wasHeating) {
      this.wasHeating = isHeating;
      this.runHours = 0;
      this.flickerStimulus = 0;
    }
    this.runHours += hours;
    const perHour = this.runHours > MIN_RUN_HOURS ? stimulusPerHour(this.value, activity) : 0;
    this.stimulus += (hours * Math.max(perHour, 1 / this.patienceHours(activity))) / this.coarseness;
    // Heat is what could overheat such a crowd, and the heater's pauses hide nothing from it.
    if (co2Ppm > 0) this.lowestCo2Ppm = Math.min(this.lowestCo2Ppm, co2Ppm);
    if (isHeating && opening === 0 && co2Ppm > this.lowestCo2Ppm + CROWD_RISE_PPM)
      this.stimulus = Math.max(this.stimulus, 1);
    const flickerHours = isHeating && this.value < FLICKER_COLD_C ? FLICKER_HEAT_HOURS : DAY_HOURS;
    if (perHour > 1 / QUIET_HOURS) this.flickerStimulus += hours / flickerHours / this.coarseness;
  }

  private countHeat(hours: number, heatHours: number): void {
    if (this.isSuspect) {
      this.suspectHours += hours;
      this.suspectHeatHours += heatHours;
    } else {
      this.trustedHours += hours;
      this.trustedHeatHours += heatHours;
    }
  }

  /** This is how long the value may stand when nothing is known to act on the room. */
  private patienceHours({ isInUse, hasTimetable }: Activity): number {
    if (isInUse && (hasTimetable || this.exact.isKnown)) return USE_HOURS;
    return this.exact.isKnown ? QUIET_HOURS : DAY_HOURS;
  }

  private get hasJumped(): boolean {
    const { isKnown, lastStep, finestStep } = this.exact;
    return isKnown && Math.abs(lastStep) > Math.max(MIN_JUMP_K, JUMP_STEPS * finestStep);
  }

  private get coarseness(): number {
    const { finestStep, isKnown } = this.exact;
    // The only step that a new sensor has shown may be the jump with which it stuck.
    const stepK = Math.min(finestStep, isKnown || finestStep === 1 ? 1 : 0.5);
    return clamp(Math.sqrt(stepK / FINE_STEP_K), 1, MAX_COARSE_FACTOR);
  }

  protected isReachable(fromC: number, toC: number, minutes: number): boolean {
    return Math.abs(toC - fromC) <= MAX_STEP_K + MAX_K_PER_ROOT_MINUTE * Math.sqrt(minutes);
  }

  protected isHarmless(fromC: number, toC: number): boolean {
    return toC < fromC && isWithin(fromC, COMFORTABLE_C) && isWithin(toC, COMFORTABLE_C);
  }

  protected accept(readingC: number, isUnconnected: boolean): void {
    if (this.exact.hear(readingC)) {
      this.stimulus = 0;
      this.drivenHours = 0;
      this.lowestCo2Ppm = Number.POSITIVE_INFINITY;
      this.trustedHours = 0;
      this.trustedHeatHours = 0;
      this.suspectHours = 0;
      this.suspectHeatHours = 0;
    }
    if (!(Math.abs(readingC - this.flickerAroundC) <= FLICKER_K)) {
      this.flickerAroundC = readingC;
      this.flickerStimulus = 0;
      if (this.verdict === 'stuck') this.verdict = undefined;
    }
    if (isUnconnected) this.judgeAfresh(readingC);
    this.isSuspect = this.seemsStuck();
    if ((this.isSuspect && this.isStuck()) || this.flickerStimulus >= 1) this.verdict ??= 'stuck';
  }

  private seemsStuck(): boolean {
    const { exact } = this;
    if (exact.isUnusual(ABRUPT_HOURS) || (this.hasJumped && exact.hours >= ABRUPT_HOURS)) return true;
    return this.stimulus >= 1 && (exact.isKnown || exact.hours >= MIN_UNKNOWN_HOURS);
  }

  /** A room heats differently without its thermometer, and a working one answers to that. */
  private isStuck(): boolean {
    const { coarseness, exact, suspectHours, value = 0 } = this;
    const shareChange = Math.abs(
      this.suspectHeatHours / suspectHours - this.trustedHeatHours / this.trustedHours,
    );
    const isProbed = this.hasJumped || this.isAbrupt || shareChange >= PROBE_HEAT_SHARE * coarseness;
    if (isProbed && suspectHours >= PROBE_HOURS * coarseness ** 2) return true;
    // Until it has moved, only the value itself tells of its steps.
    const mayBeCoarse = exact.changes > 0 ? coarseness > 1 : Number.isInteger(2 * value);
    const isIdle = mayBeCoarse && this.drivenHours < DRIVEN_HOURS;
    return exact.hours >= (isIdle ? IDLE_HOURS : DAY_HOURS * coarseness);
  }

  private judgeAfresh(readingC: number): void {
    const isAsBeforeRestart = this.value !== undefined && this.isReachable(this.value, readingC, 0);
    if (isAsBeforeRestart) return;
    this.verdict = isWithin(readingC, CREDIBLE_C) ? undefined : 'out-of-range';
    this.isUnvouched = this.valueAtMs > Number.NEGATIVE_INFINITY || !isWithin(readingC, ORDINARY_C);
  }
}

function stimulusPerHour(roomC: number, { isHeating, opening, outdoorC }: Activity): number {
  // Heat may only just make up for an open window.
  if (isHeating) return 1 / HEAT_HOURS / (1 + opening);
  const warmerK = roomC - (outdoorC ?? UNMEASURED_OUTDOOR_C);
  return (
    Math.max(0, warmerK - FREE_WARMTH_K) / UNHEATED_KELVIN_HOURS +
    (opening * Math.abs(warmerK)) / OPEN_KELVIN_HOURS
  );
}

function isWithin(value: number, [min, max]: readonly [number, number]): boolean {
  return value >= min && value < max;
}

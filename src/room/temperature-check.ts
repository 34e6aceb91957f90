import { clamp } from '../common/numbers.ts';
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

/** Each of these alone moves a working thermometer: heat, the lack of it in the cold, cold air, and the day's round. */
const HEAT_HOURS = 1.5;
const UNHEATED_KELVIN_HOURS = 100;
const OPEN_KELVIN_HOURS = 30;
const DAY_HOURS = 20;
const MIN_RUN_HOURS = 0.5;
/** Sun and people keep a room this much warmer than outdoors. */
const FREE_WARMTH_K = 6;
/** With no outdoor sensor, only a mild day can be counted on. */
const UNMEASURED_OUTDOOR_C = 16;
/** A value that only flickers is stuck after a day, or sooner if heat does not lift it from this cold. */
const FLICKER_K = 0.12;
const FLICKER_COLD_C = 18;
const FLICKER_HEAT_HOURS = 4;
/** A thermometer that reports in coarser steps than this is given longer, unless it came to its value by a larger step. */
const FINE_STEP_K = 0.15;
const MAX_COARSE_FACTOR = 2.5;
const MAX_COARSE_STEP_K = 1;
const CHANGES_TO_KNOW_STEP = 2;

/** Tracks whether one sensor's temperature can be believed. */
export class TemperatureCheck extends ReadingCheck<'stuck' | 'out-of-range'> {
  /** No run of readings leads to its value, and no other sensor has agreed with it yet. */
  isUnvouched = false;
  /** This is how much has acted on the room since the value last changed, where 1 would have moved it. */
  private stimulus = 0;
  private flickerStimulus = 0;
  private flickerAroundC = Number.NaN;
  private finestStepK = Number.POSITIVE_INFINITY;
  private changes = 0;
  private hasJumped = false;
  private wasHeating = false;
  private runHours = 0;
  private hadHeatingFailed = false;

  /** Carries on from before a restart. */
  restore(value: number, verdict: TemperatureCheck['verdict'], isUnvouched: boolean): void {
    Object.assign(this, { value, verdict, isUnvouched, flickerAroundC: value });
  }

  assess(activity: Activity): void {
    const { hours, isHeating, hasHeatingFailed } = activity;
    if (this.value === undefined) return;
    // Heating that had failed while the value still moved is no test of the sensor.
    if (this.flickerStimulus === 0) this.hadHeatingFailed = hasHeatingFailed;
    if (isHeating && hasHeatingFailed && this.hadHeatingFailed) return;
    // A thermostat that switches on and off can hold a true temperature very still, so only long runs test it.
    if (isHeating !== this.wasHeating) {
      this.wasHeating = isHeating;
      this.runHours = 0;
      this.flickerStimulus = 0;
    }
    this.runHours += hours;
    const perHour = this.runHours > MIN_RUN_HOURS ? stimulusPerHour(this.value, activity) : 0;
    const coarseness =
      this.changes < CHANGES_TO_KNOW_STEP || this.hasJumped
        ? 1
        : clamp(Math.sqrt(this.finestStepK / FINE_STEP_K), 1, MAX_COARSE_FACTOR);
    this.stimulus += (hours * Math.max(perHour, 1 / DAY_HOURS)) / coarseness;
    const flickerHours = isHeating && this.value < FLICKER_COLD_C ? FLICKER_HEAT_HOURS : DAY_HOURS;
    if (perHour > 1 / DAY_HOURS) this.flickerStimulus += hours / flickerHours / coarseness;
  }

  protected isReachable(fromC: number, toC: number, minutes: number): boolean {
    return Math.abs(toC - fromC) <= MAX_STEP_K + MAX_K_PER_ROOT_MINUTE * Math.sqrt(minutes);
  }

  protected isHarmless(fromC: number, toC: number): boolean {
    return toC < fromC && isWithin(fromC, COMFORTABLE_C) && isWithin(toC, COMFORTABLE_C);
  }

  protected accept(readingC: number, isUnconnected: boolean): void {
    const { value } = this;
    if (value !== undefined && readingC !== value) {
      this.finestStepK = Math.min(this.finestStepK, Math.abs(readingC - value));
      this.changes += 1;
      this.stimulus = 0;
      this.hasJumped = Math.abs(readingC - value) > MAX_COARSE_STEP_K;
    }
    if (!(Math.abs(readingC - this.flickerAroundC) <= FLICKER_K)) {
      this.flickerAroundC = readingC;
      this.flickerStimulus = 0;
      if (this.verdict === 'stuck') this.verdict = undefined;
    }
    if (isUnconnected) this.judgeAfresh(readingC);
    if (this.stimulus >= 1 || this.flickerStimulus >= 1) this.verdict ??= 'stuck';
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
  if (isHeating) return 1 / HEAT_HOURS / (1 + 3 * opening);
  const warmerK = roomC - (outdoorC ?? UNMEASURED_OUTDOOR_C);
  return (
    Math.max(0, warmerK - FREE_WARMTH_K) / UNHEATED_KELVIN_HOURS +
    (opening * Math.abs(warmerK)) / OPEN_KELVIN_HOURS
  );
}

function isWithin(value: number, [min, max]: readonly [number, number]): boolean {
  return value >= min && value < max;
}

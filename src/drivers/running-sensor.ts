import type { Observer, Subscription } from 'rxjs';
import { InputError } from '../common/errors.ts';
import { SECOND_MS, sleep } from '../time/clock.ts';
import { adjust } from './adjust.ts';
import { kindOf, type SensorOptions, warmUpSecondsOf } from './options.ts';
import { isPlausible } from './plausible.ts';
import { type Barometer, correctedPpm } from './pressure.ts';
import { HAZARDS, type Sample } from './sample.ts';
import type { CalibrationRules, Driver, SiteContext } from './sensor-kind.ts';
import type { Adjustments } from './sensor-options.ts';
import { runOnce } from './session.ts';
import { StabilityWindow } from './stability-window.ts';

const STRICTEST_RULES: CalibrationRules = { steadyMinutes: 20, minPpm: 400, maxPpm: 400 };
/** This is what a chip that calibrates itself takes the lowest level for, at whatever pressure. */
const SELF_CALIBRATED_PPM = 400;
const CHIP_ACCURACY_PPM = 50;
/** This gives a chip time to finish its last command, and a port to close, before another user comes. */
const HANDOVER_MS = 500;
const CALIBRATION_TIMEOUT_MS = 60 * SECOND_MS;
/** One may be a garbled message. */
const MAX_IMPOSSIBLE_WINDS = 2;

export interface Calibration {
  /** The sensor read this before the calibration. */
  readPpm: number;
  /** This is absent if the chip reports no correction. */
  correctionPpm: number | undefined;
}

interface RunningSensorParts {
  options: SensorOptions;
  driver: Driver<SensorOptions>;
  site: SiteContext;
  barometer: Barometer;
  samples: Pick<Observer<Sample>, 'next'>;
  /** Hears of the first sample, and of the driver's failure. */
  attempt: Pick<Observer<void>, 'next' | 'error'>;
}

/** Runs a driver, and adds what is the same for every sensor: warm-up, compensation, offsets and calibration. */
export class RunningSensor implements Pick<Observer<Sample>, 'next' | 'error'> {
  private readonly context: SiteContext;
  /** What each reading needs is kept here, and not a few objects away. */
  private readonly samples: RunningSensorParts['samples'];
  private readonly adjustments: Adjustments | undefined;
  private readonly rules: CalibrationRules;
  private readonly stability: StabilityWindow | undefined;
  private readonly needsCorrection: boolean;
  private subscription: Subscription | undefined;
  private isStopped = false;
  private isCo2Faulty = false;
  private impossibleWinds = 0;
  private hasSpoken = false;
  /** This is absent once the sensor is warm. */
  private warmAtMs: number | undefined;

  constructor(private readonly parts: RunningSensorParts) {
    const { options, driver, site, barometer } = parts;
    this.context = { onPowerLoss: () => this.warmUp(), pressureHpa: () => barometer.hPa(), ...site };
    this.samples = parts.samples;
    this.adjustments = options.offsets || options.ignore ? options : undefined;
    this.rules = driver.calibrationRules ?? STRICTEST_RULES;
    this.stability = driver.calibrate && new StabilityWindow(this.rules.steadyMinutes);
    this.needsCorrection = kindOf(options).needsPressureCorrection ?? false;
    this.warmUp();
  }

  start(): void {
    const { options, driver } = this.parts;
    if (this.isStopped) return;
    this.subscription = driver.read(options, this.context).subscribe(this);
  }

  stop(): void {
    this.isStopped = true;
    this.subscription?.unsubscribe();
  }

  next(raw: Sample): void {
    if (this.warmAtMs !== undefined && this.nowMs() < this.warmAtMs) {
      this.passHazards(raw);
      return;
    }
    this.warmAtMs = undefined;
    if (raw.co2 !== undefined) this.stability?.receive(raw.co2, this.nowMs());
    const compensated =
      this.needsCorrection && isPlausible.co2(raw.co2) ? { ...raw, co2: this.compensated(raw.co2) } : raw;
    const sample = this.adjustments ? adjust(compensated, this.adjustments) : compensated;
    if (!sample) return;
    if (sample.pressure !== undefined) this.parts.barometer.receive(sample.pressure);
    if (!this.hasSpoken) this.parts.attempt.next();
    this.hasSpoken = true;
    this.samples.next(sample);
    if (sample.co2 !== undefined) this.watchCo2(sample.co2);
    if (sample.wind !== undefined) this.watchWind(sample.wind);
  }

  error(cause: unknown): void {
    this.parts.attempt.error(cause);
  }

  async calibrate(referencePpm: number): Promise<Calibration> {
    const { context, stability } = this;
    const { options, driver } = this.parts;
    const { calibrate } = driver;
    if (!calibrate || !stability)
      throw new InputError(`A "${options.driver}" sensor cannot be calibrated from here.`);
    this.checkReference(referencePpm);
    const steadyPpm = stability.steadyPpm(this.nowMs() - options.staleSeconds * SECOND_MS);
    const readPpm = Math.round(this.compensated(steadyPpm));
    if (this.compensated(referencePpm) - referencePpm > CHIP_ACCURACY_PPM) {
      throw new InputError(
        `In air this thin, calibrating would make this chip read high. Set its offsets.co2Ppm to ${referencePpm - readPpm} instead.`,
      );
    }

    this.subscription?.unsubscribe();
    stability.forget();
    try {
      const correctionPpm = await runOnce(context.clock, async (session) => {
        await session.sleep(HANDOVER_MS);
        return session.waitFor(calibrate(options, context, referencePpm), CALIBRATION_TIMEOUT_MS);
      });
      return { readPpm, correctionPpm };
    } finally {
      await sleep(context.clock, HANDOVER_MS);
      this.start();
    }
  }

  private checkReference(ppm: number): void {
    const { minPpm, maxPpm } = this.rules;
    if (!Number.isInteger(ppm) || ppm < minPpm || ppm > maxPpm) {
      const range = minPpm === maxPpm ? minPpm : `a whole number from ${minPpm} to ${maxPpm}`;
      throw new InputError(`This sensor can only be calibrated to ${range} ppm.`);
    }
    if (this.parts.options.offsets?.co2Ppm) {
      throw new InputError(
        "Remove this sensor's offsets.co2Ppm first: it would spoil the calibrated readings.",
      );
    }
  }

  private warmUp(): void {
    this.warmAtMs = this.nowMs() + warmUpSecondsOf(this.parts.options) * SECOND_MS;
    this.stability?.forget();
  }

  /** A warm-up is for a chip's air readings. A hazard on the same device must not wait for it. */
  private passHazards(raw: Sample): void {
    for (const hazard of HAZARDS)
      if (raw[hazard] && !this.adjustments?.ignore?.includes(hazard)) this.samples.next({ [hazard]: 1 });
  }

  private nowMs(): number {
    return this.context.clock.monotonicMs();
  }

  private compensated(ppm: number): number {
    const { options, barometer } = this.parts;
    const hPa = this.needsCorrection ? barometer.hPa() : undefined;
    const calibratesItself = 'selfCalibration' in options && options.selfCalibration;
    return hPa === undefined ? ppm : correctedPpm(ppm, hPa, calibratesItself ? SELF_CALIBRATED_PPM : 0);
  }

  /** A good temperature beside it would otherwise hide that half of the sensor has failed. */
  private watchCo2(ppm: number): void {
    const isFaulty = !isPlausible.co2(ppm);
    if (isFaulty && !this.isCo2Faulty)
      this.context.onFault(`It reads ${Math.round(ppm)} ppm of CO2, which cannot be. Check its supply.`);
    this.isCo2Faulty = isFaulty;
  }

  /** The room drops an impossible wind, and would go on trusting the last calm. */
  private watchWind(speed: number): void {
    this.impossibleWinds = isPlausible.wind(speed) ? 0 : this.impossibleWinds + 1;
    if (this.impossibleWinds !== MAX_IMPOSSIBLE_WINDS) return;
    const message = `it reads a wind of ${Math.round(speed)} m/s, which cannot be. Check the anemometer and its unit`;
    this.context.onFault(message, ['wind']);
  }
}

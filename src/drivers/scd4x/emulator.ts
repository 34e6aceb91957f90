import type { Clock } from '../../time/clock.ts';
import { EmulatedI2cChip, type Response } from '../emulated-i2c-chip.ts';
import type { Air } from '../emulation.ts';
import { decodeCommand, encodeWords } from '../sensirion-words.ts';
import { SCD4X_ADDRESS } from './options.ts';
import * as protocol from './protocol.ts';

export interface Scd4xEmulatorOptions {
  measurementPeriodMs?: number;
  /** Starts the chip as a restarted host finds it. */
  alreadyMeasuring?: boolean;
}

const READY: Response = { busyMs: protocol.GET_STATUS.busyMs, reply: encodeWords([0x8006]) };
const NOT_READY: Response = { busyMs: protocol.GET_STATUS.busyMs, reply: encodeWords([0x8000]) };

/** Emulates an SCD4x as its bus sees it. Like the chip, it refuses commands that come too soon or in the wrong mode. */
export class Scd4xEmulator extends EmulatedI2cChip {
  selfCalibration = true;
  ambientPressureHpa: number | undefined;
  /** Added to the air's CO2, until a calibration takes it away. */
  driftPpm = 0;
  private readonly periodMs: number;
  private hasMeasured = false;
  /** This is undefined while the chip is idle. */
  private readyAtMs: number | undefined;

  constructor(air: () => Air, clock: Clock, options: Scd4xEmulatorOptions = {}) {
    super(air, clock, SCD4X_ADDRESS);
    this.periodMs = options.measurementPeriodMs ?? protocol.MEASUREMENT_PERIOD_MS;
    if (options.alreadyMeasuring) this.readyAtMs = clock.monotonicMs();
  }

  /** Leaves the chip idle, with its factory settings. */
  override powerDip(): void {
    super.powerDip();
    this.readyAtMs = undefined;
    this.hasMeasured = false;
    this.loadSettings();
  }

  protected execute(bytes: Uint8Array): Response | undefined {
    const { code, argument } = decodeCommand(bytes) ?? {};
    switch (code) {
      case protocol.GET_STATUS.code:
        return this.clock.monotonicMs() >= (this.readyAtMs ?? Infinity) ? READY : NOT_READY;
      case protocol.GET_MEASUREMENT.code:
        return { busyMs: protocol.GET_MEASUREMENT.busyMs, reply: this.takeMeasurement() };
      case protocol.SET_PRESSURE.code:
        this.ambientPressureHpa = argument;
        return protocol.SET_PRESSURE;
      case protocol.STOP.code:
        this.readyAtMs = undefined;
        return protocol.STOP;
      default:
        return this.readyAtMs === undefined ? this.executeWhileIdle(code, argument) : undefined;
    }
  }

  private executeWhileIdle(code: number | undefined, argument = 0): Response | undefined {
    switch (code) {
      case protocol.START.code:
        this.readyAtMs = this.clock.monotonicMs() + this.periodMs;
        return protocol.START;
      case protocol.REINIT.code:
        this.loadSettings();
        return protocol.REINIT;
      case protocol.GET_SELF_CALIBRATION.code:
        return { ...protocol.GET_SELF_CALIBRATION, reply: encodeWords([Number(this.selfCalibration)]) };
      case protocol.SET_SELF_CALIBRATION.code:
        this.selfCalibration = argument !== 0;
        return protocol.SET_SELF_CALIBRATION;
      case protocol.CALIBRATE.code:
        return { ...protocol.CALIBRATE, reply: encodeWords([this.calibrate(argument)]) };
      default:
        // Includes WAKE, which the chip never acknowledges.
        return undefined;
    }
  }

  private loadSettings(): void {
    this.selfCalibration = true;
    this.ambientPressureHpa = undefined;
  }

  private calibrate(referencePpm: number): number {
    if (!this.hasMeasured) return protocol.CALIBRATION_FAILED;
    const correctionPpm = Math.round(referencePpm - this.air().co2Ppm - this.driftPpm);
    this.driftPpm += correctionPpm;
    return protocol.NO_CORRECTION + correctionPpm;
  }

  private takeMeasurement(): Uint8Array | undefined {
    const nowMs = this.clock.monotonicMs();
    if (this.readyAtMs === undefined || nowMs < this.readyAtMs) return undefined;
    this.readyAtMs += this.periodMs * (1 + Math.floor((nowMs - this.readyAtMs) / this.periodMs));
    this.hasMeasured = true;
    return protocol.encodeMeasurement(this.air(), this.driftPpm);
  }
}

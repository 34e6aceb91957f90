import type { Clock } from '../../time/clock.ts';
import { type Air, type I2cChip, notAcknowledged } from '../emulation.ts';
import { encodeWords, wordAt } from '../sensirion-words.ts';
import { SCD4X_ADDRESS } from './options.ts';
import * as protocol from './protocol.ts';

/** `silent` acknowledges nothing, `hang` never ends a transfer, and `garbage` replaces each reply. */
export type Scd4xFault = 'silent' | 'hang' | 'badCrc' | { garbage: Uint8Array };

export interface Scd4xEmulatorOptions {
  measurementPeriodMs?: number;
  /** As a restarted host finds the chip. */
  alreadyMeasuring?: boolean;
}

const READY = encodeWords([0x8006]);
const NOT_READY = encodeWords([0x8000]);
const ACKNOWLEDGED = Promise.resolve();
/** What a read sees when nothing drives the data line. */
const IDLE_BYTE = 0xff;

/** An SCD4x as its bus sees it. Like the chip, it refuses commands that come too soon or in the wrong mode. */
export class Scd4xEmulator implements I2cChip {
  readonly address = SCD4X_ADDRESS;
  fault: Scd4xFault | undefined;
  selfCalibration = true;
  private readonly periodMs: number;
  private pluggedIn = true;
  private busyUntilMs = 0;
  /** Undefined while idle. */
  private readyAtMs: number | undefined;
  private reply: Uint8Array | undefined;

  constructor(
    private readonly air: () => Air,
    private readonly clock: Clock,
    options: Scd4xEmulatorOptions = {},
  ) {
    this.periodMs = options.measurementPeriodMs ?? protocol.MEASUREMENT_PERIOD_MS;
    if (options.alreadyMeasuring) this.readyAtMs = clock.monotonicMs();
  }

  /** Leaves the chip idle, with its factory settings. */
  powerDip(): void {
    this.readyAtMs = undefined;
    this.reply = undefined;
    this.selfCalibration = true;
  }

  unplug(): void {
    this.pluggedIn = false;
    this.powerDip();
  }

  replug(): void {
    this.pluggedIn = true;
  }

  write(bytes: Uint8Array): Promise<void> {
    if (this.fault === 'hang') return new Promise(() => {});
    const command = this.isListening() ? this.execute(bytes) : undefined;
    if (!command) return notAcknowledged(this.address);
    this.busyUntilMs = this.clock.monotonicMs() + command.busyMs;
    return ACKNOWLEDGED;
  }

  read(length: number): Promise<Uint8Array> {
    if (this.fault === 'hang') return new Promise(() => {});
    if (!this.isListening() || !this.reply) return notAcknowledged(this.address);
    const bytes = this.spoil(this.reply);
    this.reply = undefined;
    return Promise.resolve(
      bytes.length === length ? bytes : Uint8Array.from({ length }, (_, index) => bytes[index] ?? IDLE_BYTE),
    );
  }

  private isListening(): boolean {
    return this.pluggedIn && this.fault !== 'silent' && this.clock.monotonicMs() >= this.busyUntilMs;
  }

  /** Returns the command if the chip acknowledges it. */
  private execute(bytes: Uint8Array): protocol.Command | undefined {
    const code = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
    this.reply = undefined;
    switch (code) {
      case protocol.GET_STATUS.code:
        this.reply = this.clock.monotonicMs() >= (this.readyAtMs ?? Infinity) ? READY : NOT_READY;
        return protocol.GET_STATUS;
      case protocol.GET_MEASUREMENT.code:
        this.reply = this.takeMeasurement();
        return protocol.GET_MEASUREMENT;
      case protocol.STOP.code:
        this.readyAtMs = undefined;
        return protocol.STOP;
      default:
        return this.readyAtMs === undefined ? this.executeWhileIdle(code, bytes.subarray(2)) : undefined;
    }
  }

  private executeWhileIdle(code: number, argument: Uint8Array): protocol.Command | undefined {
    switch (code) {
      case protocol.START.code:
        this.readyAtMs = this.clock.monotonicMs() + this.periodMs;
        return protocol.START;
      case protocol.REINIT.code:
        this.selfCalibration = true;
        return protocol.REINIT;
      case protocol.SELF_CALIBRATION_ON.code:
        try {
          this.selfCalibration = wordAt(argument, 0) !== 0;
          return protocol.SELF_CALIBRATION_ON;
        } catch {
          return undefined;
        }
      default:
        // Includes WAKE, which the chip never acknowledges.
        return undefined;
    }
  }

  private takeMeasurement(): Uint8Array | undefined {
    const nowMs = this.clock.monotonicMs();
    if (this.readyAtMs === undefined || nowMs < this.readyAtMs) return undefined;
    this.readyAtMs += this.periodMs * (1 + Math.floor((nowMs - this.readyAtMs) / this.periodMs));
    return protocol.encodeMeasurement(this.air());
  }

  private spoil(reply: Uint8Array): Uint8Array {
    if (this.fault === 'badCrc') return reply.map((byte, index) => (index === 1 ? byte ^ 1 : byte));
    return typeof this.fault === 'object' ? this.fault.garbage : reply;
  }
}

import { type Clock, SECOND_MS } from '../../time/clock.ts';
import { EmulatedI2cChip, type Response } from '../emulated-i2c-chip.ts';
import type { Air } from '../emulation.ts';
import { decodeCommand, encodeWords } from '../sensirion-words.ts';
import { SCD30_ADDRESS } from './options.ts';
import * as protocol from './protocol.ts';

const BUSY_MS = 3;
const FIRMWARE = 0x0342;

/** Emulates an SCD30 as its bus sees it. Its settings, and that it is measuring, outlast a loss of power. */
export class Scd30Emulator extends EmulatedI2cChip {
  /** Each setting is keyed by the code of the command that sets it. */
  readonly settings = new Map([
    [protocol.START.code, 0],
    [protocol.PERIOD.code, protocol.PERIOD_SECONDS],
    [protocol.SELF_CALIBRATION.code, 0],
    [protocol.CALIBRATION.code, 400],
  ]);
  /** Added to the air's CO2, until a calibration takes it away. */
  driftPpm = 0;
  private readyAtMs = Infinity;

  constructor(air: () => Air, clock: Clock) {
    super(air, clock, SCD30_ADDRESS);
  }

  protected execute(bytes: Uint8Array): Response | undefined {
    const command = decodeCommand(bytes);
    if (!command) return undefined;
    const { code, argument } = command;
    if (argument === undefined) {
      const reply = this.answer(code);
      return reply && { busyMs: BUSY_MS, reply };
    }
    if (!this.settings.has(code)) return undefined;
    this.settings.set(code, argument);
    if (code === protocol.START.code) this.measureNext();
    if (code === protocol.CALIBRATION.code) this.driftPpm = argument - this.air().co2Ppm;
    return { busyMs: BUSY_MS };
  }

  private answer(code: number): Uint8Array | undefined {
    switch (code) {
      case protocol.GET_READY.code:
        return encodeWords([Number(this.clock.monotonicMs() >= this.readyAtMs)]);
      case protocol.GET_FIRMWARE.code:
        return encodeWords([FIRMWARE]);
      case protocol.GET_MEASUREMENT.code: {
        const { co2Ppm, temperatureC, humidityPercent } = this.air();
        this.measureNext();
        return protocol.encodeFloats([co2Ppm + this.driftPpm, temperatureC, humidityPercent]);
      }
      default: {
        const value = this.settings.get(code);
        return value === undefined ? undefined : encodeWords([value]);
      }
    }
  }

  private measureNext(): void {
    this.readyAtMs = this.clock.monotonicMs() + (this.settings.get(protocol.PERIOD.code) ?? 0) * SECOND_MS;
  }
}

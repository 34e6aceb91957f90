import type { Clock } from '../../time/clock.ts';
import { EmulatedI2cChip, type Response } from '../emulated-i2c-chip.ts';
import type { Air } from '../emulation.ts';
import { decodeCommand, encodeWords } from '../sensirion-words.ts';
import { encodeMeasurement } from '../sht.ts';
import { SHT3X_ADDRESSES } from './options.ts';
import * as protocol from './protocol.ts';

const HEATER_BIT = 1 << 13;
const HEATER_K = 5;

/** Emulates an SHT3x as its bus sees it. */
export class Sht3xEmulator extends EmulatedI2cChip {
  /** Another program may have left the heater on. */
  isHeating = false;
  isPeriodic = false;

  constructor(air: () => Air, clock: Clock, address: number = SHT3X_ADDRESSES[0]) {
    super(air, clock, address);
  }

  protected execute(bytes: Uint8Array): Response | undefined {
    // Half of a command is acknowledged, and does nothing.
    if (bytes.length === 1) return { busyMs: 0 };
    const code = decodeCommand(bytes)?.code;
    if (this.isPeriodic && code !== protocol.STOP_PERIODIC.code) return undefined;
    switch (code) {
      case protocol.STOP_PERIODIC.code:
        this.isPeriodic = false;
        return protocol.STOP_PERIODIC;
      case protocol.GET_STATUS.code:
        return { busyMs: 0, reply: encodeWords([this.isHeating ? HEATER_BIT : 0]) };
      case protocol.RESET.code:
        this.isHeating = false;
        return protocol.RESET;
      case protocol.MEASURE.code: {
        const air = this.air();
        const temperatureC = air.temperatureC + (this.isHeating ? HEATER_K : 0);
        return { ...protocol.MEASURE, reply: encodeMeasurement(protocol.SHT3X, { ...air, temperatureC }) };
      }
      default:
        return undefined;
    }
  }
}

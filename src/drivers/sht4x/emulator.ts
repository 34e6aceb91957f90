import type { Clock } from '../../time/clock.ts';
import { EmulatedI2cChip, type Response } from '../emulated-i2c-chip.ts';
import type { Air } from '../emulation.ts';
import { encodeWords } from '../sensirion-words.ts';
import { encodeMeasurement } from '../sht.ts';
import { SHT4X_ADDRESSES } from './options.ts';
import * as protocol from './protocol.ts';

const SERIAL = encodeWords([0x1234, 0x5678]);
const HEATER_CODES = [0x39, 0x2f, 0x1e, 0x32, 0x24, 0x15];

/** Emulates an SHT4x as its bus sees it. It acts on the first byte that it is sent. */
export class Sht4xEmulator extends EmulatedI2cChip {
  heaterPulses = 0;

  constructor(air: () => Air, clock: Clock, address: number = SHT4X_ADDRESSES[0]) {
    super(air, clock, address);
  }

  protected execute([code = 0]: Uint8Array): Response | undefined {
    if (HEATER_CODES.includes(code)) this.heaterPulses++;
    switch (code) {
      case protocol.GET_SERIAL.bytes[0]:
        return { ...protocol.GET_SERIAL, reply: SERIAL };
      case protocol.RESET.bytes[0]:
        return protocol.RESET;
      case protocol.MEASURE.bytes[0]:
        return { ...protocol.MEASURE, reply: encodeMeasurement(protocol.SHT4X, this.air()) };
      default:
        return undefined;
    }
  }
}

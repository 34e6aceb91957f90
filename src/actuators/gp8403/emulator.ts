import { type I2cChip, notAcknowledged } from '../../drivers/emulation.ts';
import {
  CHANNEL_REGISTERS,
  FULL_SCALE_CODE,
  FULL_SCALE_VOLTS,
  RANGE_REGISTER,
  TEN_VOLT_RANGE,
} from './protocol.ts';

/** A GP8403 that has never had a voltage stored: it powers up at 0 V, in its 5 V range. */
export class Gp8403Emulator implements I2cChip {
  isConnected = true;
  private readonly registers = Buffer.alloc(6);

  constructor(readonly address = 0x58) {}

  volts(channel: 0 | 1): number {
    const code = this.registers.readUInt16LE(CHANNEL_REGISTERS[channel]) >> 4;
    const rangeShare = this.registers[RANGE_REGISTER] === TEN_VOLT_RANGE ? 1 : 0.5;
    return (rangeShare * FULL_SCALE_VOLTS * code) / FULL_SCALE_CODE;
  }

  powerDip(): void {
    this.registers.fill(0);
  }

  async write(bytes: Uint8Array): Promise<void> {
    if (!this.isConnected) return notAcknowledged(this.address);
    this.registers.set(bytes.subarray(1), bytes[0]);
  }

  read(): Promise<Uint8Array> {
    return notAcknowledged(this.address);
  }
}

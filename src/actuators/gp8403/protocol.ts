import type { Ports } from '../../drivers/ports.ts';
import type { Gp8403Channel } from './options.ts';

export const FULL_SCALE_VOLTS = 10;
export const FULL_SCALE_CODE = 4095;
export const RANGE_REGISTER = 0x01;
export const TEN_VOLT_RANGE = 0x11;
export const CHANNEL_REGISTERS = [0x02, 0x04] as const;

/** The chip takes its 12 bits at the top of a word, low byte first. */
export function writeCode(
  { bus, address, channel }: Gp8403Channel,
  ports: Ports,
  code: number,
): Promise<void> {
  return ports.i2c(bus).write(address, Uint8Array.of(CHANNEL_REGISTERS[channel], code << 4, code >> 4));
}

export function selectTenVolts({ bus, address }: Gp8403Channel, ports: Ports): Promise<void> {
  return ports.i2c(bus).write(address, Uint8Array.of(RANGE_REGISTER, TEN_VOLT_RANGE));
}

/** Puts one channel to 0 V. The chip has no timeout, and holds its last voltage when the service dies. */
export function zeroGp8403(output: Gp8403Channel, ports: Ports): Promise<void> {
  return writeCode(output, ports, 0);
}

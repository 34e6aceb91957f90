import type { Ports } from '../../drivers/ports.ts';
import type { OutputContext } from '../actuator-kind.ts';
import type { Channel } from '../remote/channel.ts';
import { CHANNEL_REGISTERS, RANGE_REGISTER, TEN_VOLT_RANGE } from './protocol.ts';

interface Gp8403Channel {
  bus: number;
  address: number;
  channel: 0 | 1;
}

export function openChannel(output: Gp8403Channel, { ports }: OutputContext): Channel {
  return {
    reports: 'never',
    async send(code, signal) {
      // The chip cannot be read, and a dip in its supply loses the range unseen. So the range goes with every value.
      await ports.i2c(output.bus).write(output.address, Uint8Array.of(RANGE_REGISTER, TEN_VOLT_RANGE));
      if (!signal.aborted) await writeCode(output, ports, code);
    },
  };
}

/** Puts one channel to 0 V. The chip has no timeout, and holds its last voltage when the service dies. */
export function switchOff(output: Gp8403Channel, ports: Ports): Promise<void> {
  return writeCode(output, ports, 0);
}

/** The chip takes its 12 bits at the top of a word, low byte first. */
function writeCode({ bus, address, channel }: Gp8403Channel, ports: Ports, code: number): Promise<void> {
  return ports.i2c(bus).write(address, Uint8Array.of(CHANNEL_REGISTERS[channel], code << 4, code >> 4));
}

import crc81wire from 'crc/calculators/crc81wire';
import { type Clock, sleep } from '../../time/clock.ts';
import type { Air, OneWireChip } from '../emulation.ts';
import { STEPS_PER_C } from './protocol.ts';

/** `silent` is the empty file that newer kernels give, and `scratchpad` replaces the chip's nine bytes. */
type Ds18b20Fault = 'silent' | 'hang' | 'unplugged' | { scratchpad: Uint8Array };

const CONVERSION_MS = 750;
/** These are the factory's alarm limits, and a resolution of twelve bits. */
const SETTINGS = [0x4b, 0x46, 0x7f, 0xff];

/** Emulates a DS18B20 together with the kernel's driver for it. */
export class Ds18b20Emulator implements OneWireChip {
  fault: Ds18b20Fault | undefined;

  constructor(
    private readonly air: () => Air,
    private readonly clock: Clock,
    readonly id = '28-0316a2795aff',
  ) {}

  async readFile(): Promise<string> {
    const { fault } = this;
    if (fault === 'hang') return new Promise(() => {});
    if (fault === 'unplugged') throw new Error(`There is no 1-Wire device ${this.id}.`);
    await sleep(this.clock, CONVERSION_MS);
    return fault === 'silent' ? '' : printed(Buffer.from(fault?.scratchpad ?? this.measure()));
  }

  private measure(): Uint8Array {
    const steps = Math.round(this.air().temperatureC * STEPS_PER_C);
    const body = Uint8Array.of(steps, steps >> 8, ...SETTINGS, 0x10 - (steps & 0x0f), 0x10);
    return Uint8Array.of(...body, crc81wire(body));
  }
}

function printed(scratchpad: Buffer): string {
  const hex = (byte: number): string => byte.toString(16).padStart(2, '0');
  const bytes = Array.from(scratchpad, hex).join(' ');
  const crc = crc81wire(scratchpad.subarray(0, 8));
  const millidegrees = Math.trunc((1000 * scratchpad.readInt16LE(0)) / STEPS_PER_C);
  return `${bytes} : crc=${hex(crc)} ${crc === scratchpad[8] ? 'YES' : 'NO'}\n${bytes} t=${millidegrees}\n`;
}

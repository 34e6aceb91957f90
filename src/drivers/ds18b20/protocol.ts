import crc81wire from 'crc/calculators/crc81wire';

// The scratchpad is as in Maxim's DS18B20 datasheet, and the text as Linux's w1_therm prints it.
export const STEPS_PER_C = 16;

const POWER_ON_C = 85;
/** Byte 6 holds this beside the power-on value. A measured 85 °C has 0x10 there. */
const POWER_ON_REMAINDER = 0x0c;
const MIN_C = -55;
const MAX_C = 125;

/** Judges the bytes themselves: the kernel's "YES" and "t=" also come with several kinds of failure. */
export function temperatureFrom(fileText: string): number {
  const hex = /^(?:[0-9a-f]{2} ){9}/.exec(fileText)?.[0];
  const scratchpad = Buffer.from(hex?.replaceAll(' ', '') ?? '', 'hex');
  if (scratchpad.every((byte) => byte === 0xff)) {
    throw new Error('No answer from the DS18B20. Check its wiring and the 4.7 kΩ pull-up.');
  }
  // Nine zeros pass the CRC, and would read as 0 °C.
  if (scratchpad.every((byte) => byte === 0)) {
    throw new Error("The DS18B20's data line is stuck low. Check for a short, and the 4.7 kΩ pull-up.");
  }
  if (crc81wire(scratchpad) !== 0)
    throw new Error('Data from the DS18B20 fails its checksum. Shorten the cable.');
  const celsius = scratchpad.readInt16LE(0) / STEPS_PER_C;
  const hasRestarted = celsius === POWER_ON_C && scratchpad[6] === POWER_ON_REMAINDER;
  if (hasRestarted || celsius < MIN_C || celsius > MAX_C) {
    throw new Error('The DS18B20 loses power while it measures. Give it a supply wire of its own.');
  }
  return celsius;
}

import type { I2cCommand } from '../i2c-device.ts';
import { Scale, WORD_BYTES, wordAt } from '../sensirion-words.ts';
import type { ShtModel } from '../sht.ts';

// Codes, times and conversions are those of Sensirion's SHT4x datasheet. Its commands are single bytes.
export const GET_SERIAL: I2cCommand = { bytes: Uint8Array.of(0x89), busyMs: 10 };
export const RESET: I2cCommand = { bytes: Uint8Array.of(0x94), busyMs: 10 };
export const MEASURE: I2cCommand = { bytes: Uint8Array.of(0xfd), busyMs: 10 };

export const SHT4X: ShtModel = {
  name: 'SHT4x',
  async identify(chip): Promise<void> {
    // It asks twice, because an SHT3x with a measurement left unread would answer once with two good words.
    for (let asked = 0; asked < 2; asked++) wordAt(await chip.ask(GET_SERIAL, 2 * WORD_BYTES), 1);
  },
  reset: RESET,
  measure: MEASURE,
  humidity: new Scale(-6, 125),
};

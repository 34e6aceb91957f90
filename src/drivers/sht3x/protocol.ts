import { askWord, command, PERCENT } from '../sensirion-words.ts';
import type { ShtModel } from '../sht.ts';

// Codes and times are those of Sensirion's SHT3x-DIS datasheet.
export const STOP_PERIODIC = command(0x3093, 1);
export const GET_STATUS = command(0xf32d, 1);
export const RESET = command(0x30a2, 2);
/** This is the variant that does not stretch the clock, which a Pi mishandles. */
export const MEASURE = command(0x2400, 16);

export const SHT3X: ShtModel = {
  name: 'SHT3x',
  async identify(chip): Promise<number> {
    // Another program may have left it measuring by itself, and deaf to most commands.
    await chip.offer(STOP_PERIODIC);
    return askWord(chip, GET_STATUS);
  },
  reset: RESET,
  measure: MEASURE,
  humidity: PERCENT,
};

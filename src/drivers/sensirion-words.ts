import { clamp } from '../common/numbers.ts';
import type { I2cCommand, I2cDevice } from './i2c-device.ts';

/** Sensirion chips send and take data as big-endian 16-bit words, each followed by its CRC-8. */
export const WORD_BYTES = 3;

export const FULL_SCALE = 0xffff;

const CRC_POLYNOMIAL = 0x31;
const CRC_INITIAL = 0xff;

const CRC_TABLE = Uint8Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 0x80 ? (crc << 1) ^ CRC_POLYNOMIAL : crc << 1;
  return crc;
});

function crcOf(word: number): number {
  const afterHighByte = CRC_TABLE[CRC_INITIAL ^ (word >> 8)] as number;
  return CRC_TABLE[afterHighByte ^ (word & 0xff)] as number;
}

export function encodeWords(words: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(words.length * WORD_BYTES);
  let offset = 0;
  for (const word of words) {
    bytes[offset++] = word >> 8;
    bytes[offset++] = word;
    bytes[offset++] = crcOf(word);
  }
  return bytes;
}

/** Throws if the word is cut short or fails its CRC. */
export function wordAt(bytes: Uint8Array, index: number): number {
  const offset = index * WORD_BYTES;
  const word = ((bytes[offset] ?? 0) << 8) | (bytes[offset + 1] ?? 0);
  if (bytes[offset + 2] !== crcOf(word)) {
    throw new Error('Data on the I2C bus fails its checksum. Shorten the cable or slow the bus down.');
  }
  return word;
}

export interface SensirionCommand extends I2cCommand {
  code: number;
}

export function command(code: number, busyMs: number): SensirionCommand {
  return { code, busyMs, bytes: Uint8Array.of(code >> 8, code) };
}

/** A command's code has no CRC; its argument does. */
export function withArgument({ bytes, busyMs }: I2cCommand, word: number): I2cCommand {
  return { busyMs, bytes: Uint8Array.of(...bytes, ...encodeWords([word])) };
}

/** Reads a command as a chip hears it. An argument that fails its CRC makes the whole of it void. */
export function decodeCommand(bytes: Uint8Array): { code: number; argument?: number } | undefined {
  const code = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  if (bytes.length === 2) return { code };
  const argument = ((bytes[2] ?? 0) << 8) | (bytes[3] ?? 0);
  return bytes[4] === crcOf(argument) ? { code, argument } : undefined;
}

export async function askWord(device: I2cDevice, question: I2cCommand): Promise<number> {
  return wordAt(await device.ask(question, WORD_BYTES), 0);
}

/** A quantity that a word spans evenly. */
export class Scale {
  constructor(
    private readonly min: number,
    private readonly span: number,
  ) {}

  valueOfWord(word: number): number {
    return this.min + (this.span * word) / FULL_SCALE;
  }

  wordFor(value: number): number {
    return clamp(Math.round(((value - this.min) * FULL_SCALE) / this.span), 0, FULL_SCALE);
  }
}

export const CELSIUS = new Scale(-45, 175);
export const PERCENT = new Scale(0, 100);

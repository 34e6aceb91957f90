/** Sensirion chips send and take data as big-endian 16-bit words, each followed by its CRC-8. */
export const WORD_BYTES = 3;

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

/** A command's code has no CRC; its arguments do. */
export function encodeCommand(code: number, ...words: number[]): Uint8Array {
  return Uint8Array.of(code >> 8, code, ...encodeWords(words));
}

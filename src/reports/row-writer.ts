const FIRST_BYTES = 64 * 1024;
/** No number is longer when it is written out, with its comma. */
const MAX_NUMBER_BYTES = 32;
/** Up to this many bytes, a loop copies quicker than a call does. */
const MAX_LOOPED_BYTES = 12;
/** Below this, hundredths are whole numbers of 31 bits. */
const MAX_PLAIN = 1e7;
const [COMMA, POINT, ZERO] = [0x2c, 0x2e, 0x30];

/** Writes CSV straight into bytes. Making a string of each cell and row would take most of an export's time. */
export class RowWriter {
  private bytes = Buffer.allocUnsafe(FIRST_BYTES);
  private end = 0;

  /** The bytes must be escaped already, and bring their own comma. */
  write(encoded: Uint8Array): void {
    const { length } = encoded;
    this.reserve(length);
    const { bytes, end } = this;
    if (length > MAX_LOOPED_BYTES) bytes.set(encoded, end);
    else for (let index = 0; index < length; index++) bytes[end + index] = encoded[index] as number;
    this.end += length;
  }

  /** Writes a comma, and then the number as `String` does. NaN leaves the cell empty. */
  writeNumber(value: number): void {
    this.reserve(MAX_NUMBER_BYTES);
    const { bytes } = this;
    bytes[this.end++] = COMMA;
    if (Number.isNaN(value)) return;
    const hundredths = Math.round(value * 100) | 0;
    if (!(value >= 0 && value < MAX_PLAIN && hundredths / 100 === value)) {
      this.end += bytes.write(String(value), this.end);
      return;
    }
    this.writeWhole((hundredths / 100) | 0);
    const fraction = hundredths % 100;
    if (fraction === 0) return;
    bytes[this.end++] = POINT;
    bytes[this.end++] = ZERO + ((fraction / 10) | 0);
    if (fraction % 10 !== 0) bytes[this.end++] = ZERO + (fraction % 10);
  }

  /** Hands over all that has been written, and starts afresh. */
  take(): Buffer {
    const written = this.bytes.subarray(0, this.end);
    this.bytes = Buffer.allocUnsafe(this.bytes.length);
    this.end = 0;
    return written;
  }

  private writeWhole(whole: number): void {
    let last = this.end;
    for (let limit = 10; whole >= limit; limit *= 10) last++;
    for (let at = last, rest = whole; at >= this.end; at--, rest = (rest / 10) | 0)
      this.bytes[at] = ZERO + (rest % 10);
    this.end = last + 1;
  }

  private reserve(length: number): void {
    if (this.end + length > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], 2 * (this.end + length));
  }
}

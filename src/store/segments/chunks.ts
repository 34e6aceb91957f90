// A digest is a list of chunks, each after its length. A chunk is a text, or a column of numbers. A column starts with
// its scale, and goes on with a token for each value: mostly one byte, for its step from the value before.

/** Readings have two decimals at most. A column of finer or larger numbers has no scale, and holds doubles. */
const SCALES = [1, 10, 100];
const NO_SCALE = 0;
const DOUBLE_BYTES = 8;
/** The token for a step between two such numbers still fits in 31 bits. */
const MAX_SCALED = 2 ** 28;
const MISSING = 0;
/** The byte after this token says how many times the last value comes again. */
const REPEAT = 1;
const MAX_REPEATS = 255;
const FIRST_STEP = 2;
/** A whole number takes seven bits a byte, lowest first. This bit says that more follow. */
const MORE = 0x80;

export class ChunkWriter {
  private readonly chunks: Uint8Array[] = [];

  text(text: string): void {
    this.add(Buffer.from(text));
  }

  /** A missing value is NaN. */
  column(values: number[]): void {
    const scale = SCALES.find((candidate) => values.every((value) => fits(value, candidate)));
    this.add(scale === undefined ? doublesOf(values) : Uint8Array.from(tokensOf(values, scale)));
  }

  finish(): Buffer {
    return Buffer.concat(this.chunks);
  }

  private add(chunk: Uint8Array): void {
    this.chunks.push(Uint8Array.from(pushWhole([], chunk.length)), chunk);
  }
}

function fits(value: number, scale: number): boolean {
  const whole = Math.round(value * scale);
  return Number.isNaN(value) || (Math.abs(whole) < MAX_SCALED && whole / scale === value);
}

function doublesOf(values: number[]): Buffer {
  const bytes = Buffer.alloc(1 + values.length * DOUBLE_BYTES, NO_SCALE);
  for (const [index, value] of values.entries()) bytes.writeDoubleLE(value, 1 + index * DOUBLE_BYTES);
  return bytes;
}

function tokensOf(values: number[], scale: number): number[] {
  const bytes = [scale];
  for (let index = 0, whole = 0; index < values.length; ) {
    let repeats = 0;
    while (repeats < MAX_REPEATS && Object.is(values[index + repeats], values[index - 1] ?? Number.NaN))
      repeats++;
    if (repeats > 1) {
      bytes.push(REPEAT, repeats);
      index += repeats;
      continue;
    }
    const step = Math.round((values[index++] as number) * scale) - whole;
    if (Number.isNaN(step)) bytes.push(MISSING);
    else {
      // The sign goes in the lowest bit, so that a small step either way is a small token.
      pushWhole(bytes, FIRST_STEP + ((step << 1) ^ (step >> 31)));
      whole += step;
    }
  }
  return bytes;
}

function pushWhole(bytes: number[], whole: number): number[] {
  let rest = whole;
  for (; rest >= MORE; rest >>= 7) bytes.push(MORE | (rest % MORE));
  bytes.push(rest);
  return bytes;
}

/** Finds the chunks, and reads only those that are asked for. The bytes must have passed their checksum. */
export class ChunkReader {
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private at = 0;

  constructor(private readonly bytes: Buffer) {
    while (this.at < bytes.length) {
      const length = this.whole();
      this.starts.push(this.at);
      this.at += length;
      this.ends.push(this.at);
    }
  }

  get count(): number {
    return this.starts.length;
  }

  text(chunk: number): string {
    return this.bytes.toString('utf8', this.starts[chunk], this.ends[chunk]);
  }

  column(chunk: number, length: number): number[] {
    const { bytes } = this;
    const start = this.starts[chunk] as number;
    const scale = bytes[start] as number;
    if (scale === NO_SCALE) return this.doubles(start + 1, length);
    const values: number[] = Array(length);
    this.at = start + 1;
    for (let index = 0, whole = 0, value = Number.NaN; index < length; ) {
      const token = this.whole();
      if (token >= FIRST_STEP) {
        whole += ((token - FIRST_STEP) >> 1) ^ -(token & 1);
        value = whole / scale;
        values[index++] = value;
        continue;
      }
      if (token === MISSING) value = Number.NaN;
      for (let left = token === REPEAT ? (bytes[this.at++] as number) : 1; left > 0; left--)
        values[index++] = value;
    }
    return values;
  }

  private doubles(start: number, length: number): number[] {
    return Array.from({ length }, (_, index) => this.bytes.readDoubleLE(start + index * DOUBLE_BYTES));
  }

  private whole(): number {
    let byte = this.bytes[this.at++] as number;
    let whole = byte & (MORE - 1);
    for (let shift = 7; byte >= MORE; shift += 7) {
      byte = this.bytes[this.at++] as number;
      whole |= (byte & (MORE - 1)) << shift;
    }
    return whole;
  }
}

// Bosch's formulas for turning counts into values. `t1` to `h6` are the datasheet's names for the trim,
// which each chip is given in the factory.

/** The datasheet's `t_fine`, on which the other two depend, is this many times the temperature. */
const FINE_PER_C = 5120;

export function temperatureC(trim: Buffer, count: number): number {
  const [t1, t2, t3] = [trim.readUInt16LE(0), trim.readInt16LE(2), trim.readInt16LE(4)];
  const x = count / 2 ** 14 - t1 / 2 ** 10;
  return (x * t2 + (x * x * t3) / 64) / FINE_PER_C;
}

export function pressureHpa(trim: Buffer, count: number, atC: number): number {
  const p = (index: number): number => (index === 1 ? trim.readUInt16LE(6) : trim.readInt16LE(4 + 2 * index));
  const u = Math.trunc(atC * FINE_PER_C) / 2 - 64_000;
  const offset = (u * u * p(6)) / 2 ** 17 + (u * p(5)) / 2 + p(4) * 2 ** 16;
  const gain = p(1) * (1 + ((p(3) * u * u) / 2 ** 19 + p(2) * u) / 2 ** 34);
  const q = ((2 ** 20 - count - offset / 4096) * 6250) / gain;
  return (q + ((p(9) * q * q) / 2 ** 31 + (p(8) * q) / 2 ** 15 + p(7)) / 16) / 100;
}

/** Runs a little past 0 and 100 in very dry or wet air. */
export function humidityPercent(trim: Buffer, humidityTrim: Buffer, count: number, atC: number): number {
  const [h1, h2, h3] = [trim.readUInt8(25), humidityTrim.readInt16LE(0), humidityTrim.readUInt8(2)];
  const sharedByte = humidityTrim.readUInt8(4);
  const h4 = humidityTrim.readInt8(3) * 16 + (sharedByte & 0x0f);
  const h5 = humidityTrim.readInt8(5) * 16 + (sharedByte >> 4);
  const h6 = humidityTrim.readInt8(6);
  const v = Math.trunc(atC * FINE_PER_C) - 76_800;
  const k = 1 + (h3 * v) / 2 ** 26;
  const y = (count - 64 * h4 - (h5 * v) / 2 ** 14) * (h2 / 2 ** 16) * k * (1 + (h6 * v * k) / 2 ** 26);
  return y * (1 - (h1 * y) / 2 ** 19);
}

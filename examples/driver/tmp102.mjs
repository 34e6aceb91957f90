// @ts-check
// A driver for Texas Instruments' TMP102 thermometer. It imports nothing; the next line only names its types.
/** @typedef {import('./driver.d.ts').Context<{ bus?: number, address?: number }>} Context */

const TEMPERATURE_REGISTER = 0x00;
const STEPS_PER_C = 256;

/** @param {Context} context */
export async function read({ i2c, options: { bus = 1, address = 0x48 } }) {
  await i2c(bus).write(address, [TEMPERATURE_REGISTER]);
  const bytes = await i2c(bus).read(address, 2);
  return { temperature: Buffer.from(bytes).readInt16BE() / STEPS_PER_C };
}

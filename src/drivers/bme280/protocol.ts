import type { I2cCommand } from '../i2c-device.ts';

// Registers and times are those of Bosch's BME280 datasheet.
export const TRIM_REGISTER = 0x88;
export const ID_REGISTER = 0xd0;
export const HUMIDITY_TRIM_REGISTER = 0xe1;
export const HUMIDITY_CONTROL_REGISTER = 0xf2;
export const CONTROL_REGISTER = 0xf4;
export const DATA_REGISTER = 0xf7;

export const TRIM_BYTES = 26;
export const HUMIDITY_TRIM_BYTES = 7;
export const DATA_BYTES = 8;

export const BME280_ID = 0x60;
/** A BMP280 is often sold as a BME280. */
export const BMP280_IDS = [0x56, 0x57, 0x58];

/** Brings back the default of no filter, whatever another program has set. */
export const RESET: I2cCommand = { bytes: Uint8Array.of(0xe0, 0xb6), busyMs: 5 };
/** Takes effect with the next `MEASURE`. */
export const INCLUDE_HUMIDITY: I2cCommand = {
  bytes: Uint8Array.of(HUMIDITY_CONTROL_REGISTER, 0x01),
  busyMs: 0,
};
/** Takes one sample of each quantity and then sleeps, which keeps the chip from warming itself. */
export const MEASURE: I2cCommand = { bytes: Uint8Array.of(CONTROL_REGISTER, 0x25), busyMs: 10 };

/** This is what the data registers hold for a quantity that was skipped. These convert to believable values. */
export const NOT_MEASURED: Counts = { pressure: 0x80000, temperature: 0x80000, humidity: 0x8000 };

/** These are the converters' outputs, before compensation. */
export interface Counts {
  pressure: number;
  temperature: number;
  humidity: number;
}

export function pointAt(register: number): I2cCommand {
  return { bytes: Uint8Array.of(register), busyMs: 0 };
}

export function decodeCounts(data: Buffer): Counts {
  return {
    pressure: data.readUIntBE(0, 3) >> 4,
    temperature: data.readUIntBE(3, 3) >> 4,
    humidity: data.readUInt16BE(6),
  };
}

export function encodeCounts({ pressure, temperature, humidity }: Counts): Buffer {
  const data = Buffer.alloc(DATA_BYTES);
  data.writeUIntBE(pressure << 4, 0, 3);
  data.writeUIntBE(temperature << 4, 3, 3);
  data.writeUInt16BE(humidity, 6);
  return data;
}

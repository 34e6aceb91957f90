import type { SerialLink } from './ports.ts';

/** Describes what an emulated sensor breathes. */
export interface Air {
  co2Ppm: number;
  temperatureC: number;
  humidityPercent: number;
  /** Default: the pressure at sea level. */
  pressureHpa?: number;
}

/** The chip's side of an I2C bus. A transfer that it does not acknowledge rejects. */
export interface I2cChip {
  readonly address: number;
  write(bytes: Uint8Array): Promise<void>;
  read(length: number): Promise<Uint8Array>;
}

/** A chip together with the serial port that it is wired to. */
export interface SerialChip {
  open(): SerialLink;
}

export interface OneWireChip {
  readonly id: string;
  /** Returns the text that the kernel would give for its `w1_slave` file. */
  readFile(): Promise<string>;
}

export function notAcknowledged(address: number): Promise<never> {
  return Promise.reject(new Error(`No answer at I2C address 0x${address.toString(16)}.`));
}

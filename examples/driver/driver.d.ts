/** What a driver's file exports. Copy this file beside yours to have an editor check it. */
export interface Driver<Options = Record<string, unknown>> {
  /** Runs before the first `read`, and again after any failure. */
  start?(context: Context<Options>): void | Promise<void>;
  /** Runs every `intervalSeconds`. Return nothing if there is nothing new, and throw to report a fault. */
  read(context: Context<Options>): Reading | undefined | Promise<Reading | undefined>;
}

export interface Context<Options = Record<string, unknown>> {
  /** The sensor's `options` from the site file. */
  options: Options;
  /** Plain transfers on /dev/i2c-N, which take turns with the other sensors'. */
  i2c(bus: number): {
    write(address: number, bytes: ArrayLike<number>): Promise<void>;
    read(address: number, length: number): Promise<Uint8Array>;
  };
}

export interface Reading {
  /** ppm */
  co2?: number;
  /** °C */
  temperature?: number;
  /** % */
  humidity?: number;
  /** µg/m³ */
  pm25?: number;
  /** m/s */
  wind?: number;
  /** hPa, where the sensor stands */
  pressure?: number;
  rain?: boolean;
  fire?: boolean;
  armed?: boolean;
  windAlarm?: boolean;
  windowOpen?: boolean;
  /** True once for each press. */
  button?: boolean;
}

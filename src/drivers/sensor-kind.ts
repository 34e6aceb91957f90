import type { Observable } from 'rxjs';
import type * as v from 'valibot';
import type { Broker } from '../mqtt/broker.ts';
import type { Store } from '../store/store.ts';
import type { ResourceClaim } from './claims.ts';
import type { GpioBackend } from './gpio/line.ts';
import type { DriverContext } from './ports.ts';
import type { Quantity, Sample } from './sample.ts';

/** Describes what a driver may need from its site, besides a way to its chip. */
export interface SiteContext extends DriverContext {
  broker: Broker;
  /** Says where a driver keeps what it must know after a restart. Only the service has one. */
  store?: Pick<Store, 'cell'> | undefined;
  /** This is the GPIO chip's label, on a board that is not a Pi. */
  gpioChip?: string | undefined;
  gpioBackend?: GpioBackend | undefined;
  /** Says where the site file is, for the files that it names. Without it, the working folder. */
  siteFolder?: string | undefined;
}

/** Says where to look for chips. */
export interface DetectContext extends DriverContext {
  i2cBuses: readonly number[];
  serialPaths: readonly string[];
}

/** Describes what a chip's datasheet asks before a calibration. `SensorBank` enforces it. */
export interface CalibrationRules {
  steadyMinutes: number;
  minPpm: number;
  maxPpm: number;
}

/** A sensor folder's `driver.ts` exports this. */
export interface Driver<Options> {
  /** Recovers from faults by itself: never errors and never completes. */
  read(options: Options, context: SiteContext): Observable<Sample>;
  /** It cannot ask again for what it missed, so a reload restarts it in the same turn that stops it. */
  onlyListens?: boolean;
  /**
   * Tells the chip that the air now holds `referencePpm`. `read` is unsubscribed meanwhile.
   * Resolves with the correction made, if the chip reports one.
   */
  calibrate?(options: Options, context: SiteContext, referencePpm: number): Promise<number | undefined>;
  /** The default is the strictest of any chip: 20 steady minutes, and 400 ppm only. */
  calibrationRules?: CalibrationRules;
  /**
   * Finds chips by what they say, never by a mere acknowledgement, and changes no stored setting.
   * Resolves with each one's entry for the site file, having closed every port that it opened.
   */
  detect?(context: DetectContext): Promise<object[]>;
}

/** A sensor folder's `options.ts` exports this as `kind`. `npm run schema` lists each in the catalogue. */
export interface SensorKind<Schema extends v.GenericSchema = v.GenericSchema> {
  options: Schema;
  claims(options: v.InferOutput<Schema>): ResourceClaim[];
  /** Finds an option that is valid alone, but not with the others. */
  conflict?(options: v.InferOutput<Schema>): { key: string; message: string } | undefined;
  /** Lists all that the sensor can give. It is absent if that shows only when the sensor speaks. */
  gives?(options: v.InferOutput<Schema>): readonly Quantity[];
  /** Marks a CO2 chip that cannot be told the air pressure. `SensorBank` then corrects its readings. */
  needsPressureCorrection?: boolean;
  /** Loads the driver on demand, so that a gateway holds only those that it uses. A simulated sensor has none. */
  load?(): Promise<Driver<v.InferOutput<Schema>>>;
}

export function sensorKind<Schema extends v.GenericSchema>(kind: SensorKind<Schema>): SensorKind<Schema> {
  return kind;
}

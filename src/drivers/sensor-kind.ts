import type { Observable } from 'rxjs';
import type * as v from 'valibot';
import type { Broker } from '../mqtt/broker.ts';
import type { Claim } from './claims.ts';
import type { DriverContext } from './ports.ts';
import type { Sample } from './sample.ts';

/** What a driver may need from its site, besides a way to its chip. */
export interface SiteContext extends DriverContext {
  broker: Broker;
  /** The GPIO chip's label, on a board that is not a Pi. */
  gpioChip?: string | undefined;
}

/** What a folder's `driver.ts` exports. */
export interface Driver<Options> {
  /** Recovers from faults by itself: never errors and never completes. */
  read(options: Options, context: SiteContext): Observable<Sample>;
  /**
   * Tells the chip that the air now holds `referencePpm`. `read` is unsubscribed meanwhile.
   * Resolves with the correction made, if the chip reports one.
   */
  calibrate?(options: Options, context: SiteContext, referencePpm: number): Promise<number | undefined>;
}

/** What a folder's `options.ts` exports as `kind`. `npm run schema` lists each in the catalogue. */
export interface SensorKind<Schema extends v.GenericSchema = v.GenericSchema> {
  options: Schema;
  claims(options: v.InferOutput<Schema>): Claim[];
  /** On demand, so that a gateway holds only the drivers that it uses. Absent for a simulated sensor. */
  load?(): Promise<Driver<v.InferOutput<Schema>>>;
}

export function sensorKind<Schema extends v.GenericSchema>(kind: SensorKind<Schema>): SensorKind<Schema> {
  return kind;
}

import type { Observable } from 'rxjs';
import type { Lamp } from '../actuators/indicator.ts';
import type { LevelOutput } from '../actuators/level-output.ts';
import type {
  BoilerOptions,
  DrivenWindowOptions,
  FanOptions,
  HeatingOptions,
  IndicatorOptions,
} from '../actuators/options.ts';
import type { Relay } from '../actuators/relay.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { OnFault, Sample } from '../drivers/sample.ts';
import type { LockFileAccess } from './service-locks.ts';

/** A single-relay window's one relay is its `open`. */
export type RelayRole = 'open' | 'close' | 'heat' | 'fan' | Lamp;

type RoomOutput = DrivenWindowOptions | HeatingOptions | FanOptions | IndicatorOptions;
type TakesLevel = { driver: 'mqtt-cover' | 'modbus-cover' | 'gp8403' };
export type LevelOptions = Extract<RoomOutput, TakesLevel>;
export type RelayOptions = Exclude<RoomOutput, TakesLevel>;

/** The world outside. The service, the simulator and a replay differ only in this and their clock. */
export interface Devices {
  /** `room` is `undefined` for an outdoor sensor. The stream recovers from faults by itself. */
  sensor(room: string | undefined, options: SensorOptions, onFault: OnFault): Observable<Sample>;
  relay(room: string, role: RelayRole, options: RelayOptions): Relay;
  /** A cover, or a fan that takes a speed. */
  level(room: string, options: LevelOptions): LevelOutput;
  boilerRelay(options: BoilerOptions): Relay;
  /** Only real motors need them. */
  readonly lockNotes?: LockFileAccess | undefined;
}

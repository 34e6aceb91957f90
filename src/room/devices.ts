import type { Observable } from 'rxjs';
import type { LevelOutput } from '../actuators/level-output.ts';
import type { BoilerOptions, OutputOptions } from '../actuators/options.ts';
import type { Relay } from '../actuators/relay.ts';
import type { AirUnitRole, RelayName, Role } from '../actuators/roles.ts';
import type { Window } from '../actuators/window.ts';
import type { WindowDrive } from '../actuators/window-drive.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { OnFault, Sample } from '../drivers/sample.ts';
import type { LockFileAccess } from './service-locks.ts';

/** The world outside. The service, the simulator and a replay differ only in this and their clock. */
export interface Devices {
  /** `room` is `undefined` for an outdoor sensor. The stream recovers from faults by itself. */
  sensor(room: string | undefined, options: SensorOptions, onFault: OnFault): Observable<Sample>;
  relay(room: string, name: RelayName, options: OutputOptions): Relay;
  /** A cover, or a fan that takes a speed. */
  level(room: string, role: Role, options: OutputOptions): LevelOutput;
  /** Checks a timed window against its end switches or its position sensor. Only real windows have them. */
  withFeedback?(window: Window, options: OutputOptions, onManualMove: (opening: number) => void): WindowDrive;
  boilerRelay(options: BoilerOptions): Relay;
  airUnitRelay(unit: string, role: AirUnitRole, options: OutputOptions): Relay;
  /** An air unit that takes a speed. */
  airUnitLevel(unit: string, options: OutputOptions): LevelOutput;
  /** The outputs do not reach the air that the sensors read, as in a replay, so they are no test of a sensor. */
  readonly isOpenLoop?: boolean;
  /** Only real motors need them. */
  readonly lockNotes?: LockFileAccess | undefined;
}

import type { Observable } from 'rxjs';
import type { Relay } from '../actuators/relay.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { Sample } from '../drivers/sample.ts';

export type RelayRole = 'open' | 'close' | 'heat' | 'fan';

/** The world outside. The service, the simulator and a replay differ only in this and their clock. */
export interface Devices {
  /** `room` is `undefined` for an outdoor sensor. The stream recovers from faults by itself. */
  sensor(
    room: string | undefined,
    options: SensorOptions,
    onFault: (message: string) => void,
  ): Observable<Sample>;
  relay(room: string, role: RelayRole): Relay;
  boilerRelay(): Relay;
}

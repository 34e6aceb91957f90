import type { Log } from '../common/log.ts';
import type { Safety } from '../control/options.ts';
import type { Sky } from '../control/sky.ts';
import type { Alarm } from '../language/codes.ts';
import type { StateObjects } from '../store/state-objects.ts';
import type { Store } from '../store/store.ts';
import type { Clock } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { Chains } from './chain.ts';
import type { Devices } from './devices.ts';
import type { HeldCalendars } from './held-calendars.ts';
import type { HeldForecast } from './held-forecast.ts';
import type { PlantClient, PlantLink } from './plant-link.ts';
import type { ServiceLocks } from './service-locks.ts';

/** What every room of a gateway shares. A reload may replace `zone`, `sky` and `safety`. */
export interface RoomContext {
  clock: Clock;
  zone: Zone;
  sky: Sky;
  store: Store;
  objects: StateObjects;
  devices: Devices;
  safety: Safety;
  chains: Chains;
  locks: ServiceLocks;
  log: Log;
  plant: { connect(room: string, client: PlantClient): PlantLink };
  building: {
    /** The time at which the building is due back, while it is away. */
    readonly awayUntilWallMs: number | undefined;
    readonly calendars: HeldCalendars;
    readonly forecast: HeldForecast;
    readonly isStopping: boolean;
    readonly historyWarning: Alarm | undefined;
    readonly duplicateWarning: Alarm | undefined;
    readonly alertWarnings: readonly Alarm[];
    readonly siteWarning: Alarm | undefined;
  };
}

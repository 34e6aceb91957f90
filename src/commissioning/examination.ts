import type { Site } from '../config/site.ts';
import type { Backends } from '../drivers/gpio/lines.ts';
import type { Ports } from '../drivers/ports.ts';
import type { Sample } from '../drivers/sample.ts';
import type { Status } from '../rpc/service-requests.ts';
import type { Clock } from '../time/clock.ts';
import type { Account } from './accounts.ts';
import type { Machine } from './machine.ts';

export const UNIT = 'casement.service';
export const ENVIRONMENT_FILE = '/etc/casement/environment';

/** A service that is `unreachable` may well be using its buses. */
export type ServiceState =
  { is: 'running'; status: Status } | { is: 'stopped' } | { is: 'unreachable'; reason: string };

/** All that the checks can see. Paths are absolute, within `machine`. */
export interface DoctorContext {
  machine: Machine;
  configPath: string;
  dataFolder: string;
  /** Whether the data folder is the systemd unit's, and not that of a service run by hand. */
  isForUnit: boolean;
  /** Whoever runs the checks. */
  caller: Account;
  environment: NodeJS.ProcessEnv;
  service: ServiceState;
  clock: Clock;
  systemZone: string | undefined;
  ports: Ports;
  gpioBackends: Backends;
  /** Throws if it is missing. */
  loadPackage(name: string): void;
  isClockSynchronised(): Promise<boolean>;
  describeSample(sample: Sample): string;
}

export interface Examination extends DoctorContext {
  /** The user that the service runs as. */
  account: Account;
}

export interface SiteExamination extends Examination {
  site: Site;
}

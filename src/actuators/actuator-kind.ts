import type * as v from 'valibot';
import type { ResourceClaim } from '../drivers/claims.ts';
import type { GpioBackend } from '../drivers/gpio/line.ts';
import type { Ports } from '../drivers/ports.ts';
import type { Broker } from '../mqtt/broker.ts';
import type { Clock } from '../time/clock.ts';
import type { Relay } from './relay.ts';
import type { Channel, ChannelEvents } from './remote/channel.ts';
import type { Policy } from './remote/policy.ts';
import type { MotorRole, RelayName, SiteRole } from './roles.ts';

/**
 * What a device can be told. A `switch` is on or off. A `multi-switch` has a relay for each direction of a motor, or
 * for each lamp. A `level` takes 0 to 1. A `position` does too, but runs a motor to get there, and can be stopped.
 */
export type Capability = 'switch' | 'multi-switch' | 'level' | 'position';

/** What a driver may need from its site. */
export interface OutputContext {
  clock: Clock;
  /** It is there for each kind that says `needsBroker`. */
  broker?: Broker;
  /** The same object that the sensors are given, so that a bus or a line is shared with them. */
  ports: Ports;
  gpioChip?: string | undefined;
  gpioBackend?: GpioBackend | undefined;
}

/** What a folder's `driver.ts` exports: `openRelay` or `openChannel`. */
export interface ActuatorDriver<Options> {
  /** This suits hardware that is switched at once, and can be read back. */
  openRelay?(options: Options, name: RelayName, context: OutputContext): Relay;
  /** This suits hardware that is sent values. The kind's `policy` says which, and how often. */
  openChannel?(options: Options, context: OutputContext, events: ChannelEvents): Channel;
  /** A `latch` needs it. Of the options, it is given only the `addressKeys`. */
  switchOff?(address: Options, ports: Ports): Promise<void>;
}

/** How `casement safe-state` switches a device off, perhaps after a crash and with a broken site file. */
export type SafeState<Options> =
  /** Its GPIO pins are noted in the pin map, and released before anything else. */
  | { via: 'pins'; pins(options: Options): { pin: number; activeLow: boolean }[] }
  /** It is a local chip that holds its last value. Its address is noted in the pin map, for `switchOff`. */
  | { via: 'latch'; label: string; addressKeys: readonly (keyof Options)[] }
  /** It is reached by the site file and sent "off" or "stop". Each last command is seen through, or reported. */
  | { via: 'remote'; needsBroker: boolean }
  | { via: 'nothing' };

export type SchemasByRole = Partial<Record<SiteRole, v.GenericSchema>>;
export type OptionsIn<Schemas, Role extends keyof Schemas = keyof Schemas> = v.InferOutput<
  Extract<Schemas[Role], v.GenericSchema>
>;

/** One value of `driver`. A folder's `options.ts` exports its `kinds`, and `npm run schema` lists the folders. */
export interface ActuatorKind<Schemas extends SchemasByRole, Can extends Capability = Capability> {
  /** Its entry in the site file, for each role that it can play. */
  options: Schemas;
  capability: Can;
  /** The first claim is the device's identity, across reloads and renamings. */
  claims(options: OptionsIn<Schemas>): ResourceClaim[];
  /** What it reads besides, such as the pins of end switches. These are no part of its identity. */
  inputClaims?(options: OptionsIn<Schemas>): ResourceClaim[];
  safeState: SafeState<OptionsIn<Schemas>>;
  /** A driver that opens a channel needs it. */
  policy?(options: OptionsIn<Schemas>): Policy;
  /** It runs on demand, so that a gateway holds only the drivers that it uses. A simulated device has none. */
  load?(): Promise<ActuatorDriver<OptionsIn<Schemas>>>;
  /** What it opens as heating. The default is a relay's wax head. */
  valve?(options: OptionsIn<Schemas, 'heating'>): 'wax' | 'motor' | 'thermostat';
  /** Names the stored position of a `multi-switch` window or shade. The default is made from its claims. */
  positionKey?(options: OptionsIn<Schemas, MotorRole>): string;
  /** Finds options that are each valid, but would tell the device the same for off as for on. */
  conflict?(options: OptionsIn<Schemas>): { key: string; message: string } | undefined;
  /** These two read any entry of any driver, valid or not, so that one check reports all that is wrong. */
  draftClaims?(json: Record<string, unknown>): ResourceClaim[];
  draftProblem?(json: Record<string, unknown>, role: SiteRole): string | undefined;
  /** Its place where errors and editors list the drivers. Those without one follow the built-in hardware. */
  listOrder?: number;
}

export function actuatorKind<Schemas extends SchemasByRole, Can extends Capability>(
  kind: ActuatorKind<Schemas, Can>,
): ActuatorKind<Schemas, Can> {
  return kind;
}

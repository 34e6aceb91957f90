import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { type GpioOutput, gpioRelay } from '../actuators/gpio/driver.ts';
import { holdNoteKey } from '../actuators/single-relay-window.ts';
import { replaceFileSync } from '../common/durable-file.ts';
import { messageOf } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import { GPIO_BACKENDS } from '../drivers/gpio/line.ts';
import type { Holders } from '../room/service-locks.ts';

const FILE_NAME = 'pin-map.json';
const MAX_FILE_BYTES = 1024 * 1024;

const pinMapFile = v.object({
  format: v.literal(1),
  outputs: v.array(
    v.object({
      pin: v.number(),
      activeLow: v.boolean(),
      chip: v.optional(v.string()),
      backend: v.optional(v.picklist(GPIO_BACKENDS)),
      motor: v.optional(v.string()),
    }),
  ),
  // Earlier releases had only one such chip, and wrote no driver.
  channels: v.optional(v.array(v.looseObject({ driver: v.optional(v.string(), 'gp8403') })), []),
  hasRemote: v.optional(v.boolean()),
  lastStop: v.optional(v.object({ wallMs: v.number(), unsafeDevices: v.array(v.string()) })),
});

/** When the service stopped of its own accord, and the remote outputs that it could not leave safe. */
export interface LastStop {
  wallMs: number;
  unsafeDevices: string[];
}

export interface MappedPin extends GpioOutput {
  /** It is given for a single-relay window, which would shut if the pin went off. */
  motor?: string | undefined;
}

/** The local outputs that keep their level when the process dies: GPIO pins, and the channels of chips that latch. */
export interface PinMap {
  outputs: MappedPin[];
  /** Each has its driver, and the options that give its address. */
  channels: { driver: string }[];
  /** The site also has remote outputs. Only the site file says how to reach them. */
  hasRemote?: boolean | undefined;
  /** It is absent while a service runs, and after a crash. */
  lastStop?: LastStop | undefined;
}

export const NO_PINS: PinMap = { outputs: [], channels: [] };

/** The part of `map` that `other` does not use. */
export function without(map: PinMap, other: PinMap): PinMap {
  return {
    outputs: map.outputs.filter(
      ({ pin, chip }) => !other.outputs.some((used) => used.pin === pin && used.chip === chip),
    ),
    channels: map.channels.filter(
      (channel) => !other.channels.some((used) => isDeepStrictEqual(used, channel)),
    ),
  };
}

/** Says whether `other` has every output of `map`, with the same level for off. */
export function isWithin(map: PinMap, other: PinMap): boolean {
  const hasPins = map.outputs.every(({ pin, chip, activeLow }) =>
    other.outputs.some((used) => used.pin === pin && used.chip === chip && used.activeLow === activeLow),
  );
  return hasPins && without(map, other).channels.length === 0;
}

/** Where both have a pin, the first says which level is off. */
export function joined(first: PinMap, second: PinMap): PinMap {
  const rest = without(second, first);
  return {
    ...first,
    outputs: [...first.outputs, ...rest.outputs],
    channels: [...first.channels, ...rest.channels],
  };
}

/** A plain file beside the database, which `safe-state` can read while the service holds that. */
export function savePinMap(dataFolder: string, map: PinMap): void {
  replaceFileSync(join(dataFolder, FILE_NAME), JSON.stringify({ format: 1, ...map }));
}

/** Nothing, if no service has run on this folder. */
export function readPinMap(dataFolder: string): PinMap | undefined {
  const path = join(dataFolder, FILE_NAME);
  if (!existsSync(path)) return undefined;
  try {
    const { format: _, ...map } = v.parse(pinMapFile, JSON.parse(readTextFile(path, MAX_FILE_BYTES)));
    return map;
  } catch (error) {
    throw new Error(`The pin map ${path} is unusable: ${messageOf(error)}`);
  }
}

/** Leaves out the relays of windows that a service lock or the fire input holds open. */
export function unheld({ outputs }: PinMap, notes: Holders): MappedPin[] {
  return outputs.filter(({ motor }) => !isHeldOn(motor, notes));
}

export function isHeldOn(motor: string | undefined, notes: Holders): boolean {
  return motor !== undefined && holdNoteKey(motor) in notes;
}

interface SwitchFailure {
  output: GpioOutput;
  error: unknown;
}

/** Tries every output whatever happens to the others, and returns what went wrong. */
export function switchOff(outputs: GpioOutput[]): SwitchFailure[] {
  return outputs.flatMap((output) => {
    try {
      gpioRelay(output).set(false);
      return [];
    } catch (error) {
      return [{ output, error }];
    }
  });
}

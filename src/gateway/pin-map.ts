import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { type GpioOutput, gpioRelay } from '../actuators/gpio.ts';
import type { SlowRelayOptions } from '../actuators/options.ts';
import { messageOf } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import type { Site } from '../config/site.ts';
import type { RelayRole } from '../room/devices.ts';

const FILE_NAME = 'pin-map.json';
const LARGEST_FILE_BYTES = 1024 * 1024;
const ROLES: RelayRole[] = ['open', 'close', 'heat', 'fan'];

const pinMapFile = v.object({
  format: v.literal(1),
  outputs: v.array(v.object({ pin: v.number(), activeLow: v.boolean(), chip: v.optional(v.string()) })),
});

/** The pin behind one of a room's relays, if it is on GPIO. */
export function outputFor(site: Site, room: string, role: RelayRole): GpioOutput | undefined {
  const { window, heating, fan } = site.rooms[room] ?? {};
  const chip = site.gpioChip;
  if (role === 'heat' || role === 'fan') return slowRelayOutput(site, role === 'heat' ? heating : fan);
  return window?.driver === 'gpio' ? { pin: window[role], activeLow: window.activeLow, chip } : undefined;
}

export function slowRelayOutput(site: Site, options: SlowRelayOptions | undefined): GpioOutput | undefined {
  return options?.driver === 'gpio'
    ? { pin: options.pin, activeLow: options.activeLow, chip: site.gpioChip }
    : undefined;
}

export function outputsOf(site: Site): GpioOutput[] {
  const inRooms = Object.keys(site.rooms).flatMap((room) => ROLES.map((role) => outputFor(site, room, role)));
  return [...inRooms, slowRelayOutput(site, site.boiler)].filter((output) => output !== undefined);
}

/** Those of `outputs` on lines that none of `others` uses. */
export function outputsBeyond(outputs: GpioOutput[], others: GpioOutput[]): GpioOutput[] {
  return outputs.filter(({ pin, chip }) => !others.some((other) => other.pin === pin && other.chip === chip));
}

/** A plain file beside the database, which `safe-state` can read while the service holds that. */
export function savePinMap(dataFolder: string, outputs: GpioOutput[]): void {
  const path = join(dataFolder, FILE_NAME);
  writeFileSync(`${path}.new`, JSON.stringify({ format: 1, outputs }), { flush: true });
  renameSync(`${path}.new`, path);
}

/** Nothing, if no service has run on this folder. */
export function readPinMap(dataFolder: string): GpioOutput[] | undefined {
  const path = join(dataFolder, FILE_NAME);
  if (!existsSync(path)) return undefined;
  try {
    return v.parse(pinMapFile, JSON.parse(readTextFile(path, LARGEST_FILE_BYTES))).outputs;
  } catch (error) {
    throw new Error(`The pin map ${path} is unusable: ${messageOf(error)}`);
  }
}

export interface SwitchFailure {
  output: GpioOutput;
  message: string;
}

/** Tries every output whatever happens to the others, and returns what went wrong. */
export function switchOff(outputs: GpioOutput[]): SwitchFailure[] {
  return outputs.flatMap((output) => {
    try {
      gpioRelay(output).set(false);
      return [];
    } catch (error) {
      return [{ output, message: messageOf(error) }];
    }
  });
}

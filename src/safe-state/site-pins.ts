import {
  type DrivenWindowOptions,
  isRemote,
  isSingleRelay,
  kindOf,
  motorOf,
  type NamedOutput,
} from '../actuators/options.ts';
import { namedOutputsOf, type Site } from '../config/site.ts';
import type { Holders } from '../room/service-locks.ts';
import { isHeldOn, type PinMap } from './pin-map.ts';

export function pinMapOf(site: Site): PinMap {
  const { gpioChip: chip, gpioBackend: backend } = site;
  const map: PinMap = { outputs: [], channels: [], hasRemote: false };
  for (const output of namedOutputsOf(site)) {
    const { options } = output;
    const motor = singleRelayMotorOf(output);
    const { safeState } = kindOf(options);
    if (safeState.via === 'remote') map.hasRemote = true;
    else if (safeState.via === 'pins')
      map.outputs.push(...safeState.pins(options).map((pin) => ({ ...pin, chip, backend, motor })));
    else if (safeState.via === 'latch') {
      const address = Object.fromEntries(safeState.addressKeys.map((key) => [key, options[key]]));
      map.channels.push({ driver: options.driver, ...address });
    }
  }
  return map;
}

/** Leaves out the relays of windows that a service lock or the fire input holds open. */
export function remoteOutputsOf(site: Site, notes: Holders): NamedOutput[] {
  return namedOutputsOf(site).filter(
    (output) => isRemote(output.options) && !isHeldOn(singleRelayMotorOf(output), notes),
  );
}

export function singleRelayMotorsOf(site: Site): string[] {
  return namedOutputsOf(site).flatMap((output) => singleRelayMotorOf(output) ?? []);
}

function singleRelayMotorOf({ role, options }: NamedOutput): string | undefined {
  const window = options as DrivenWindowOptions;
  return role === 'window' && isSingleRelay(window) ? motorOf(window) : undefined;
}

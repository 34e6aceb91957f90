import type { GpioOutput } from '../actuators/gpio.ts';
import type { NamedOutput } from '../actuators/remote/remote-outputs.ts';
import { pinsOf } from '../actuators/wiring.ts';
import { outputsOf, type Site, windowsOf } from '../config/site.ts';
import type { PinMap } from './pin-map.ts';

export function gpioOutput(site: Site, pin: number, activeLow: boolean): GpioOutput {
  return { pin, activeLow, chip: site.gpioChip, backend: site.gpioBackend };
}

export function pinMapOf(site: Site): PinMap {
  const all = outputsOf(site);
  return {
    outputs: all.flatMap((options) =>
      'activeLow' in options
        ? [...pinsOf(options).values()].map((pin) => gpioOutput(site, pin, options.activeLow))
        : [],
    ),
    channels: all
      .filter((options) => options.driver === 'gp8403')
      .map(({ bus, address, channel }) => ({ bus, address, channel })),
    hasRemote: all.some((options) => 'resendSeconds' in options),
  };
}

export function remoteOutputsOf({ rooms, boiler }: Site): NamedOutput[] {
  const inRooms = Object.entries(rooms).flatMap(([room, options]) => [
    ...windowsOf(options).map((window) => ({ room, name: window.name, options: window })),
    { room, name: 'heating', options: options.heating },
    { room, name: 'fan', options: options.fan },
  ]);
  return [...inRooms, { room: undefined, name: 'boiler', options: boiler }].flatMap(
    ({ options, ...names }) => (options && 'resendSeconds' in options ? [{ ...names, options }] : []),
  );
}

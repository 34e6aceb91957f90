import type { GpioOutput } from '../actuators/gpio.ts';
import { pinsOf } from '../actuators/wiring.ts';
import { outputsOf, type Site } from '../config/site.ts';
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
  };
}

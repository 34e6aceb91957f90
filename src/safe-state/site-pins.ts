import { isRemote, kindOf, type NamedOutput } from '../actuators/options.ts';
import { namedOutputsOf, outputsOf, type Site } from '../config/site.ts';
import type { PinMap } from './pin-map.ts';

export function pinMapOf(site: Site): PinMap {
  const { gpioChip: chip, gpioBackend: backend } = site;
  const map: PinMap = { outputs: [], channels: [], hasRemote: false };
  for (const options of outputsOf(site)) {
    const { safeState } = kindOf(options);
    if (safeState.via === 'remote') map.hasRemote = true;
    else if (safeState.via === 'pins')
      map.outputs.push(...safeState.pins(options).map((pin) => ({ ...pin, chip, backend })));
    else if (safeState.via === 'latch') {
      const address = Object.fromEntries(safeState.addressKeys.map((key) => [key, options[key]]));
      map.channels.push({ driver: options.driver, ...address });
    }
  }
  return map;
}

export function remoteOutputsOf(site: Site): NamedOutput[] {
  return namedOutputsOf(site).filter(({ options }) => isRemote(options));
}

import type { LineAddress } from '../../drivers/gpio/line.ts';
import { type Lines, machineLines } from '../../drivers/gpio/lines.ts';
import type { OutputContext } from '../actuator-kind.ts';
import type { Relay } from '../relay.ts';
import type { RelayName } from '../roles.ts';

export interface GpioOutput extends LineAddress {
  activeLow: boolean;
}

/** Relays for one pin share its line. Both calls throw a `LineBusyError` while another process holds it. */
export function gpioRelay(output: GpioOutput, lines: Lines = machineLines): Relay {
  const onLevel = output.activeLow ? 0 : 1;
  const offLevel = output.activeLow ? 1 : 0;
  const line = lines.output(output, offLevel);
  return {
    set: (on) => line.write(on ? onLevel : offLevel),
    isOn: () => line.read() === onLevel,
  };
}

/** An output with several relays has each pin under the relay's name. */
export function openRelay(
  options: Partial<Record<RelayName | 'pin', number>> & { activeLow: boolean },
  name: RelayName,
  { gpioChip: chip, gpioBackend: backend }: OutputContext,
): Relay {
  return gpioRelay({
    pin: (options[name] ?? options.pin) as number,
    activeLow: options.activeLow,
    chip,
    backend,
  });
}

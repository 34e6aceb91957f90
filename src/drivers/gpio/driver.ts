import type { Observable } from 'rxjs';
import type { Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { keepRunning } from '../session.ts';
import { countPulses } from './anemometer.ts';
import { followContact } from './contact.ts';
import type { OpenInput } from './line.ts';
import { type Lines, machineLines } from './lines.ts';
import type { GpioSensorOptions } from './options.ts';

export function read(
  options: GpioSensorOptions,
  context: SiteContext,
  lines: Lines = machineLines,
): Observable<Sample> {
  const address = { pin: options.pin, chip: context.gpioChip, backend: context.gpioBackend };
  return keepRunning(context, async (session) => {
    const open: OpenInput = (onEdge) => {
      const line = lines.input(address, { direction: 'in', pull: options.pull, onEdge });
      session.onEnd(line.close);
      return line;
    };
    return options.metresPerPulse === undefined
      ? followContact(options, open, session, context)
      : countPulses(options, options.metresPerPulse, open, session, context);
  });
}

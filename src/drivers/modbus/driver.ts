import type { Observable } from 'rxjs';
import { SECOND_MS } from '../../time/clock.ts';
import type { DriverContext } from '../ports.ts';
import type { Sample } from '../sample.ts';
import { keepRunning } from '../session.ts';
import { toOurUnits } from '../units.ts';
import type { ModbusSensorOptions } from './options.ts';
import { blocksOf, decode } from './register-map.ts';
import { Refusal, Unit } from './unit.ts';

export function read(options: ModbusSensorOptions, context: DriverContext): Observable<Sample> {
  const { clock } = context;
  const blocks = blocksOf(options.registers);
  return keepRunning(context, async (session) => {
    const unit = new Unit(options, context);
    session.onEnd(() => unit.close());
    for (;;) {
      const nextAtMs = clock.monotonicMs() + options.intervalSeconds * SECOND_MS;
      const sample: Sample = {};
      let refusal: Refusal | undefined;
      for (const { table, address, count, entries } of blocks) {
        try {
          const words = await unit.read(table, address, count);
          for (const [name, entry] of entries)
            sample[name] = decode(entry, words.slice(entry.register - address));
        } catch (error) {
          // One wrong address in the map must not cost the other quantities.
          if (!(error instanceof Refusal)) throw error;
          refusal = error;
        }
        // Shows the session's watchdog that a long map on a busy line is not a hang.
        await session.sleep(0);
      }
      session.emit(toOurUnits(sample, options));
      if (refusal) context.onFault(refusal.message);
      await session.sleep(nextAtMs - clock.monotonicMs());
    }
  });
}

import type { Observable } from 'rxjs';
import { SECOND_MS } from '../../time/clock.ts';
import type { DriverContext } from '../ports.ts';
import { SAFETY_INPUTS, type Sample } from '../sample.ts';
import { keepRunning } from '../session.ts';
import { isExpected } from '../sources.ts';
import { toOurUnits } from '../units.ts';
import type { ModbusSensorOptions } from './options.ts';
import { blocksOf, decode } from './register-map.ts';
import { ModbusException, Unit } from './unit.ts';

/** One blank reading may be chance. */
const MAX_MISSES = 2;

export function read(options: ModbusSensorOptions, context: DriverContext): Observable<Sample> {
  const { clock } = context;
  const blocks = blocksOf(options.registers);
  const misses = new Map(
    SAFETY_INPUTS.filter((input) => isExpected(options, input)).map((input) => [input, 0]),
  );
  // The device's other values would keep it looking healthy.
  const checkSafetyInputs = (sample: Sample, refusal: ModbusException | undefined): void => {
    for (const [input, before] of misses) {
      const count = sample[input] === undefined ? before + 1 : 0;
      misses.set(input, count);
      if (count === MAX_MISSES)
        context.onFault(
          `its ${input} register cannot be read. ${refusal?.message ?? 'It says "no reading"'}`,
          [input],
        );
    }
  };
  return keepRunning(context, async (session) => {
    const unit = new Unit(options, context);
    session.onEnd(() => unit.close());
    for (;;) {
      const nextAtMs = clock.monotonicMs() + options.intervalSeconds * SECOND_MS;
      const sample: Sample = {};
      let refusal: ModbusException | undefined;
      for (const { table, address, count, entries } of blocks) {
        try {
          const words = await unit.read(table, address, count);
          for (const [name, entry] of entries)
            sample[name] = decode(entry, words.slice(entry.register - address));
        } catch (error) {
          // One wrong address in the map must not cost the other quantities.
          if (!(error instanceof ModbusException)) throw error;
          refusal = error;
        }
        // Shows the session's watchdog that a long map on a busy line is not a hang.
        await session.sleep(0);
      }
      session.emit(toOurUnits(sample, options));
      if (refusal) context.onFault(refusal.message);
      checkSafetyInputs(sample, refusal);
      await session.sleep(nextAtMs - clock.monotonicMs());
    }
  });
}

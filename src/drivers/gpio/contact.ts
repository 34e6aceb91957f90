import { SECOND_MS, type Timer } from '../../time/clock.ts';
import type { DriverContext } from '../ports.ts';
import type { DriverSession } from '../session.ts';
import type { OpenInput } from './line.ts';
import type { GpioSensorOptions } from './options.ts';

const DEBOUNCE_MS = 20;
const MAX_REPEAT_MS = 5 * SECOND_MS;

/** Reports each settled change, and repeats itself so as not to go stale. A repeat also finds a lost line. */
export function followContact(
  options: GpioSensorOptions,
  open: OpenInput,
  session: DriverSession,
  { clock, onFault }: DriverContext,
): Promise<never> {
  const { input, pin, activeLow, debounceMs = DEBOUNCE_MS, staleSeconds } = options;
  const repeatMs = Math.min(MAX_REPEAT_MS, (staleSeconds * SECOND_MS) / 3);
  let wasActive: boolean | undefined;
  let settling: { sinceMs: number; timer: Timer } | undefined;

  return new Promise((_resolve, fail) => {
    const report = (): void => {
      const isActive = line.read() === (activeLow ? 0 : 1);
      // A button that is down at the start may be stuck.
      const isOn = input === 'button' ? isActive && wasActive === false : isActive;
      wasActive = isActive;
      session.emit({ [input]: Number(isOn) });
    };
    const onSettled = (): void => {
      settling = undefined;
      try {
        report();
      } catch (error) {
        fail(error);
      }
    };
    const settle = (): void => {
      settling?.timer.cancel();
      settling = {
        sinceMs: settling?.sinceMs ?? clock.monotonicMs(),
        timer: clock.after(debounceMs, onSettled),
      };
    };
    const repeat = async (): Promise<never> => {
      for (;;) {
        await session.sleep(repeatMs);
        if (!settling) settle();
        else if (clock.monotonicMs() - settling.sinceMs > debounceMs + repeatMs) {
          onFault(`GPIO ${pin} never holds a level. Check its pull resistor, and keep its cable from mains.`);
        }
      }
    };

    const line = open(settle);
    session.onEnd(() => settling?.timer.cancel());
    // A pull resistor needs a moment to charge a long cable.
    settle();
    repeat().catch(fail);
  });
}

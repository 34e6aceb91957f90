import { type Clock, SECOND_MS } from '../time/clock.ts';
import type { I2cBus } from './ports.ts';

/** Counted from the request. A healthy transfer takes about a millisecond. */
const TIMEOUT_MS = 2 * SECOND_MS;
const MOST_WAITING = 16;

/**
 * Lets one transfer at a time onto `bus`. A hung transfer cannot be cancelled and holds one of Node's four
 * file threads, so its caller is told but it keeps its turn: four of them would stall all file access.
 */
export function takingTurns(bus: I2cBus, busNumber: number, clock: Clock): I2cBus {
  const waiting = new Set<() => void>();
  let busy = false;

  function startNext(): void {
    const [start] = waiting;
    busy = start !== undefined;
    start?.();
  }

  function inTurn<Result>(transfer: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (waiting.size >= MOST_WAITING)
        throw new Error(`I2C bus ${busNumber} has too many transfers waiting.`);
      const timeout = clock.after(TIMEOUT_MS, () => {
        waiting.delete(start);
        reject(
          new Error(`I2C bus ${busNumber} is stuck. Check for a short, or a chip holding SDA or SCL low.`),
        );
      });
      function start(): void {
        waiting.delete(start);
        void transfer()
          .then(resolve, reject)
          .then(() => {
            timeout.cancel();
            startNext();
          });
      }
      waiting.add(start);
      if (!busy) startNext();
    });
  }

  return {
    write: (address, bytes) => inTurn(() => bus.write(address, bytes)),
    read: (address, length) => inTurn(() => bus.read(address, length)),
  };
}

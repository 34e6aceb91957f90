import { type Clock, SECOND_MS } from '../time/clock.ts';
import type { Sample } from './sample.ts';
import type { DriverSession } from './session.ts';

const RETRY_MS = 250;

export interface Polling {
  intervalSeconds: number;
  /** This is how long a reading may be overdue before the session is given up. */
  overdueTimeoutSeconds: number;
  /** Resolves with nothing if the chip has nothing new. */
  measure(): Promise<Sample | undefined>;
  /** Says what to say if it goes on having nothing new. */
  stalledMessage?: string;
}

/** Rides out failed transfers until a reading is long overdue, since a new start-up costs readings too. */
export async function poll(session: DriverSession, clock: Clock, polling: Polling): Promise<never> {
  const {
    intervalSeconds,
    overdueTimeoutSeconds,
    measure,
    stalledMessage = 'It has stopped measuring.',
  } = polling;
  let overdueMs = 0;
  let failure: unknown;
  for (;;) {
    const askedAtMs = clock.monotonicMs();
    let sample: Sample | undefined;
    try {
      sample = await measure();
    } catch (error) {
      failure = error;
    }
    const spentMs = clock.monotonicMs() - askedAtMs;

    if (sample) {
      overdueMs = 0;
      failure = undefined;
      session.emit(sample);
      await session.sleep(intervalSeconds * SECOND_MS - spentMs);
    } else if (overdueMs < overdueTimeoutSeconds * SECOND_MS) {
      overdueMs += spentMs + RETRY_MS;
      await session.sleep(RETRY_MS);
    } else {
      throw failure ?? new Error(stalledMessage);
    }
  }
}

import { firstValueFrom, Observable, type Subscriber } from 'rxjs';
import { messageOf } from '../common/errors.ts';
import { type Clock, SECOND_MS, type Timer } from '../time/clock.ts';
import { retryWithBackoff } from '../time/scheduler.ts';
import type { DriverContext } from './ports.ts';
import type { Sample } from './sample.ts';

/** A session that stays awake this long is waiting for something that will not come. */
const MAX_AWAKE_MS = 10 * SECOND_MS;

/** One attempt at running a chip, from start-up until something goes wrong or nobody listens. */
export interface DriverSession {
  emit(sample: Sample): void;
  /** Never returns once the session has ended, which is what stops a driver's loop. */
  sleep(delayMs: number): Promise<void>;
  /** Waits for work that may rightly take longer than a transfer does. */
  waitFor<Result>(work: Promise<Result>, timeoutMs: number): Promise<Result>;
  /** Unlike a `finally` block, `release` also runs when the session hangs, or at once if it has ended. */
  onEnd(release: () => void): void;
}

/** Runs one session after another for as long as it is subscribed. Never errors and never completes. */
export function keepRunning(
  context: DriverContext,
  run: (session: DriverSession) => Promise<never>,
): Observable<Sample> {
  let hasFailed = false;
  return new Observable<Sample>((subscriber) => {
    if (hasFailed) context.onPowerLoss?.();
    const session = new WatchedSession(context.clock, subscriber, (sample) => subscriber.next(sample));
    run(session).catch((error) => subscriber.error(error));
  }).pipe(
    retryWithBackoff(context.clock, {
      firstMs: SECOND_MS,
      maxMs: 30 * SECOND_MS,
      onFailure(error): void {
        hasFailed = true;
        context.onFault(messageOf(error));
      },
    }),
  );
}

/** Runs one session for a job with an end, such as calibrating. Rejects if it hangs. */
export function runOnce<Result>(
  clock: Clock,
  run: (session: DriverSession) => Promise<Result>,
): Promise<Result> {
  return firstValueFrom(
    new Observable<Result>((subscriber) => {
      run(new WatchedSession(clock, subscriber, () => {})).then(
        (result) => subscriber.next(result),
        (error) => subscriber.error(error),
      );
    }),
  );
}

class WatchedSession implements DriverSession {
  private hungAtMs: number;
  private watchdog: Timer;
  private alarm: Timer | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly subscriber: Subscriber<never>,
    readonly emit: (sample: Sample) => void,
  ) {
    this.hungAtMs = clock.monotonicMs() + MAX_AWAKE_MS;
    this.watchdog = clock.after(MAX_AWAKE_MS, this.checkProgress);
    this.onEnd(() => {
      this.watchdog.cancel();
      this.alarm?.cancel();
    });
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.subscriber.closed) return;
      this.allow(Math.max(0, delayMs) + MAX_AWAKE_MS);
      this.alarm = this.clock.after(delayMs, () => {
        // Waking late, after the process has stalled, is not the chip's fault.
        this.allow(MAX_AWAKE_MS);
        resolve();
      });
    });
  }

  waitFor<Result>(work: Promise<Result>, timeoutMs: number): Promise<Result> {
    this.allow(timeoutMs);
    return work.finally(() => this.allow(MAX_AWAKE_MS));
  }

  onEnd(release: () => void): void {
    this.subscriber.add(release);
  }

  private allow(durationMs: number): void {
    this.hungAtMs = this.clock.monotonicMs() + durationMs;
  }

  /** One timer chases a moving deadline: a timer for each transfer would dominate a simulated year. */
  private readonly checkProgress = (): void => {
    const leftMs = this.hungAtMs - this.clock.monotonicMs();
    if (leftMs > 0) this.watchdog = this.clock.after(leftMs, this.checkProgress);
    else this.subscriber.error(new Error("The sensor's port has hung. Check the wiring."));
  };
}

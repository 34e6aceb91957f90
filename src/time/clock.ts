export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export interface Timer {
  cancel(): void;
}

/** The only source of time. Durations use `monotonicMs`; timetables and labels use `wallMs`, which may jump. */
export interface Clock {
  monotonicMs(): number;
  wallMs(): number;
  after(delayMs: number, action: () => void): Timer;
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}

/** Runs `action` each period without drift. Periods missed during a stall are skipped, not bunched. */
export function every(clock: Clock, periodMs: number, action: () => void): Timer {
  let dueMs = clock.monotonicMs() + periodMs;
  let timer = clock.after(periodMs, tick);
  function tick(): void {
    const nowMs = clock.monotonicMs();
    dueMs += periodMs * (1 + Math.max(0, Math.floor((nowMs - dueMs) / periodMs)));
    timer = clock.after(dueMs - nowMs, tick);
    action();
  }
  return { cancel: () => timer.cancel() };
}

/** Waits for `work` to settle either way, but no longer than `limitMs`. */
export function waitAtMost(clock: Clock, limitMs: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = clock.after(limitMs, resolve);
    const finish = (): void => {
      timer.cancel();
      resolve();
    };
    work.then(finish, finish);
  });
}

/** Settles as `work` does, unless `limitMs` passes first. Then it rejects with what `giveUp` returns. */
export function withinTime<Result>(
  clock: Clock,
  limitMs: number,
  work: () => Promise<Result>,
  giveUp: () => Error,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = clock.after(limitMs, () => reject(giveUp()));
    void work()
      .then(resolve, reject)
      .finally(() => timer.cancel());
  });
}

export function isoTime(wallMs: number): string {
  return new Date(wallMs).toISOString();
}

/** Gives `08:30` for 510 whole minutes after midnight. */
export function timeOfDayText(minutes: number): string {
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0')).join(':');
}

import type { Timer } from '../time/clock.ts';
import type { Aggregate } from './aggregates.ts';
import { checkCount, checkPositive } from './checks.ts';
import { FifoQueue } from './fifo.ts';
import { Keyed, type KeyOptions, maxKeysOf } from './keyed.ts';
import { type Oplet, unary } from './oplet.ts';
import type { Accumulator } from './statistics.ts';

/** This limit holds for each key of a window that only time bounds. */
const MAX_TUPLES = 1_000_000;

/** With both `count` and `durationMs`, both apply. */
export type WindowOptions<Tuple, Key> = KeyOptions<Tuple, Key> &
  ({ count: number; durationMs?: number } | { count?: number; durationMs: number });

export type Windowed<Key, Result> = { key: Key; count: number } & Result;

/** Holds one key's window. */
class Pane<Tuple, Key, Result> {
  timer: Timer | undefined;
  private readonly arrivalsMs = new FifoQueue<number>();

  constructor(
    readonly key: Key,
    private readonly accumulator: Accumulator<Tuple, Result>,
  ) {}

  get size(): number {
    return this.arrivalsMs.size;
  }

  add(tuple: Tuple, nowMs: number, count: number): void {
    if (this.size >= MAX_TUPLES && count === Number.POSITIVE_INFINITY)
      throw new RangeError(`The window already holds ${MAX_TUPLES} tuples. Give it a count`);
    this.accumulator.add(tuple, nowMs);
    this.arrivalsMs.push(nowMs);
    if (this.size > count) this.removeOldest();
  }

  expire(untilMs: number): void {
    while (this.size > 0 && (this.arrivalsMs.oldest as number) <= untilMs) this.removeOldest();
  }

  result(): Windowed<Key, Result> {
    return { key: this.key, count: this.size, ...this.accumulator.result() };
  }

  private removeOldest(): void {
    this.arrivalsMs.shift();
    this.accumulator.removeOldest();
  }
}

function settingsOf<Tuple, Key>(options: WindowOptions<Tuple, Key>): Required<WindowOptions<Tuple, Key>> {
  const { count, durationMs, key = () => undefined as Key } = options;
  if ((count ?? durationMs) === undefined) throw new RangeError('A window needs a count or a durationMs');
  return {
    count: count === undefined ? Number.POSITIVE_INFINITY : checkCount('count', count),
    durationMs: checkPositive('durationMs', durationMs ?? Number.POSITIVE_INFINITY),
    key,
    mostKeys: maxKeysOf(options),
  };
}

/** At each tuple, emits the aggregate of its key's latest tuples. */
export function sliding<Tuple, Result extends object, Key = undefined>(
  options: WindowOptions<Tuple, Key>,
  aggregate: Aggregate<Tuple, Result>,
): Oplet<Tuple, Windowed<Key, Result>> {
  const { count, durationMs, key: keyOf, mostKeys } = settingsOf(options);
  return unary(({ clock, output, fail }) => {
    const emit = output(0);
    const panes = new Keyed(
      mostKeys,
      (key: Key) => new Pane(key, aggregate()),
      (pane) => {
        pane.expire(clock.monotonicMs() - durationMs);
        if (pane.size > 0)
          fail(new RangeError(`A window was forgotten, since there are over ${mostKeys} keys`));
      },
    );
    return {
      accept(tuple) {
        const nowMs = clock.monotonicMs();
        const pane = panes.use(keyOf(tuple));
        pane.expire(nowMs - durationMs);
        pane.add(tuple, nowMs, count);
        emit(pane.result());
      },
    };
  });
}

/** Emits each key's tuples in batches. A batch's time runs from its first tuple, and a stop ends it early. */
export function batch<Tuple, Result extends object, Key = undefined>(
  options: WindowOptions<Tuple, Key>,
  aggregate: Aggregate<Tuple, Result>,
): Oplet<Tuple, Windowed<Key, Result>> {
  const { count, durationMs, key: keyOf, mostKeys } = settingsOf(options);
  return unary(({ clock, output }) => {
    const emit = output(0);
    const end = (pane: Pane<Tuple, Key, Result>): void => {
      pane.timer?.cancel();
      panes.states.delete(pane.key);
      if (pane.size > 0) emit(pane.result());
    };
    const panes = new Keyed(mostKeys, (key: Key) => new Pane(key, aggregate()), end);
    return {
      accept(tuple) {
        const pane = panes.use(keyOf(tuple));
        pane.add(tuple, clock.monotonicMs(), count);
        if (pane.size === count) end(pane);
        else if (Number.isFinite(durationMs)) pane.timer ??= clock.after(durationMs, () => end(pane));
      },
      stop: () => panes.states.forEach(end),
    };
  });
}

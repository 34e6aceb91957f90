import { checkFinite, type Measure, measureOf } from './checks.ts';
import { FifoQueue } from './fifo.ts';
import type { Accumulator, Statistic } from './statistics.ts';

/** Describes what a window works out. If `add` throws, it must have changed nothing. */
export type Aggregate<Tuple, Result extends object> = () => Accumulator<Tuple, Result>;

export type Results<Statistics> = {
  [Name in keyof Statistics]: Statistics[Name] extends Statistic<infer Result> ? Result : never;
};

/** Computes named statistics of one number in each tuple. A slope is over arrival time, unless `timeMs` is given. */
export function summary<Tuple, Statistics extends Record<string, Statistic<unknown>>>(
  value: Measure<Tuple>,
  statistics: Statistics,
  timeMs?: Measure<Tuple>,
): Aggregate<Tuple, Results<Statistics>> {
  const measure = measureOf({ value });
  return () => {
    const named = Object.entries(statistics).map(([name, statistic]) => ({ name, accumulator: statistic() }));
    return {
      add(tuple, arrivalMs) {
        const number = measure(tuple);
        const atMs = timeMs ? checkFinite("A tuple's time", timeMs(tuple)) : arrivalMs;
        for (const { accumulator } of named) accumulator.add(number, atMs);
      },
      removeOldest() {
        for (const { accumulator } of named) accumulator.removeOldest();
      },
      result() {
        const results: Record<string, unknown> = {};
        for (const { name, accumulator } of named) results[name] = accumulator.result();
        return results as Results<Statistics>;
      },
    };
  };
}

/** Keeps the tuples themselves, oldest first. Each result is a copy, and so costs O(n). */
export function contents<Tuple>(): Aggregate<Tuple, { tuples: Tuple[] }> {
  return () => {
    const tuples = new FifoQueue<Tuple>();
    return {
      add: (tuple) => tuples.push(tuple),
      removeOldest: () => tuples.shift(),
      result: () => ({ tuples: tuples.toArray() }),
    };
  };
}

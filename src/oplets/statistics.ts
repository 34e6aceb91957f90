import { RunningMedian } from './median.ts';

/** Follows a window's contents as they come and go, oldest out first. */
export interface Accumulator<In, Result> {
  add(item: In, atMs: number): void;
  removeOldest(): void;
  /** This is asked only of a window that holds something. */
  result(): Result;
}

export type Statistic<Result = number> = () => Accumulator<number, Result>;

/**
 * A queue of two stacks, of which the older holds running totals. Each value costs O(1), and nothing is
 * ever subtracted, so a huge value leaves no rounding error behind when it goes.
 */
function folded<Total, Result>(
  totalOf: (value: number, atMs: number) => Total,
  combine: (a: Total, b: Total) => Total,
  resultOf: (total: Total) => Result,
): Statistic<Result> {
  const plus = (a: Total | undefined, b: Total): Total => (a === undefined ? b : combine(a, b));
  return () => {
    const older: Total[] = [];
    const newer: Total[] = [];
    let newerTotal: Total | undefined;
    return {
      add(value, atMs) {
        const total = totalOf(value, atMs);
        newer.push(total);
        newerTotal = plus(newerTotal, total);
      },
      removeOldest() {
        if (older.length === 0) {
          for (const total of newer.splice(0).reverse()) older.push(plus(older.at(-1), total));
          newerTotal = undefined;
        }
        older.pop();
      },
      result: () =>
        resultOf(newerTotal === undefined ? (older.at(-1) as Total) : plus(older.at(-1), newerTotal)),
    };
  };
}

/** Means, and sums of products of distances from them, which stay exact where sums of squares would not. */
interface Moments {
  count: number;
  meanValue: number;
  meanMs: number;
  valueByValue: number;
  valueByMs: number;
  msByMs: number;
}

function fromMoments<Result>(resultOf: (moments: Moments) => Result): Statistic<Result> {
  return folded(
    (meanValue, meanMs): Moments => ({
      count: 1,
      meanValue,
      meanMs,
      valueByValue: 0,
      valueByMs: 0,
      msByMs: 0,
    }),
    (a, b) => {
      const count = a.count + b.count;
      const valueGap = b.meanValue - a.meanValue;
      const gapMs = b.meanMs - a.meanMs;
      const weight = (a.count * b.count) / count;
      return {
        count,
        meanValue: (a.meanValue * a.count + b.meanValue * b.count) / count,
        meanMs: a.meanMs + (gapMs * b.count) / count,
        valueByValue: a.valueByValue + b.valueByValue + weight * valueGap * valueGap,
        valueByMs: a.valueByMs + b.valueByMs + weight * valueGap * gapMs,
        msByMs: a.msByMs + b.msByMs + weight * gapMs * gapMs,
      };
    },
    resultOf,
  );
}

const same = (value: number): number => value;

export const min: Statistic = folded(same, Math.min, same);

export const max: Statistic = folded(same, Math.max, same);

export const mean: Statistic = fromMoments(({ meanValue }) => meanValue);

/** This is the sample standard deviation, which is 0 for one value. */
export const deviation: Statistic = fromMoments(({ count, valueByValue }) =>
  Math.sqrt(valueByValue / Math.max(1, count - 1)),
);

/** The slope is a least-squares fit, per second. There is none until the values span some time. */
export const slope: Statistic<number | undefined> = fromMoments(({ valueByMs, msByMs }) =>
  msByMs > 0 ? (1000 * valueByMs) / msByMs : undefined,
);

export const median: Statistic = () => {
  const middle = new RunningMedian();
  return {
    add: (value) => middle.add(value),
    removeOldest: () => middle.removeOldest(),
    result: () => (middle.lower + middle.upper) / 2,
  };
};

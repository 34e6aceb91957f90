import { step } from './basic.ts';
import { checkCount, checkNotNegative, checkPositive, type Measured, measureOf } from './checks.ts';
import { RunningMedian } from './median.ts';
import type { Oplet } from './oplet.ts';
import { Period } from './period.ts';

/** Both ends are inside, and either may be left out. */
export interface Band {
  lowest?: number | undefined;
  highest?: number | undefined;
}

function testFor({ lowest, highest }: Band): (value: number) => boolean {
  if ((lowest ?? highest) === undefined) throw new RangeError('Give lowest, highest or both');
  const [from, to] = [lowest ?? Number.NEGATIVE_INFINITY, highest ?? Number.POSITIVE_INFINITY];
  checkNotNegative('highest minus lowest', to - from);
  return (value) => value >= from && value <= to;
}

export type RangeOptions<Tuple> = Measured<Tuple> & Band;

export function range<Tuple>(options: RangeOptions<Tuple>): Oplet<Tuple, Tuple> {
  const measure = measureOf<Tuple>(options);
  const isInside = testFor(options);
  return step('filter', () => (tuple) => isInside(measure(tuple)));
}

export type SpikeOptions<Tuple> = Measured<Tuple> & { tolerance: number; count?: number };

/** Drops a value further than `tolerance` from the median of the last `count`. A lasting step gets through. */
export function spike<Tuple>(options: SpikeOptions<Tuple>): Oplet<Tuple, Tuple> {
  const measure = measureOf<Tuple>(options);
  const tolerance = checkNotNegative('tolerance', options.tolerance);
  const count = checkCount('count', options.count ?? 3);
  return step('filter', () => {
    const middle = new RunningMedian();
    return (tuple) => {
      const value = measure(tuple);
      middle.add(value, count);
      // With two middle values it must be near both, or a spike in second place would vouch for itself.
      return value - middle.lower <= tolerance && middle.upper - value <= tolerance;
    };
  });
}

export type DeadbandOptions<Tuple> = Measured<Tuple> &
  ({ width: number } | Band) & { longestSilenceMs?: number };

/**
 * Drops what is no news: a value within `width` of the last one passed, or one that stays inside a fixed
 * band. The first tuple passes, and so does the first after `longestSilenceMs`.
 */
export function deadband<Tuple>(options: DeadbandOptions<Tuple>): Oplet<Tuple, Tuple> {
  const measure = measureOf<Tuple>(options);
  const silenceMs = checkPositive('longestSilenceMs', options.longestSilenceMs ?? Number.POSITIVE_INFINITY);
  const isNoNews = noNewsTest(options);
  return step('filter', (clock) => {
    let passedValue = Number.NaN;
    let passedAtMs = 0;
    return (tuple) => {
      const value = measure(tuple);
      const nowMs = clock.monotonicMs();
      if (isNoNews(value, passedValue) && nowMs - passedAtMs < silenceMs) return false;
      passedValue = value;
      passedAtMs = nowMs;
      return true;
    };
  });
}

function noNewsTest(options: { width: number } | Band): (value: number, passedValue: number) => boolean {
  if ('width' in options) {
    const width = checkNotNegative('width', options.width);
    return (value, passedValue) => Math.abs(value - passedValue) <= width;
  }
  const isInside = testFor(options);
  return (value, passedValue) => isInside(value) && isInside(passedValue);
}

/** After passing a tuple, drops all others for the period. */
export function deadtime<Tuple>(period: number | Period): Oplet<Tuple, Tuple> {
  const dead = Period.of(period);
  return step('filter', (clock) => {
    let passedAtMs = Number.NEGATIVE_INFINITY;
    return () => {
      const nowMs = clock.monotonicMs();
      if (nowMs - passedAtMs < dead.ms) return false;
      passedAtMs = nowMs;
      return true;
    };
  });
}

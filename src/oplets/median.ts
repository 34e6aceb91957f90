/**
 * Returns a function that takes each new value and gives the median of the last `count`. With an even
 * number in hand it takes the middle value nearer the newest, so that it only returns values it was given.
 */
export function slidingMedian(count: number): (value: number) => number {
  const recent: number[] = [];
  return (value) => {
    if (recent.push(value) > count) recent.shift();
    const sorted = recent.toSorted((a, b) => a - b);
    const lower = sorted[(sorted.length - 1) >> 1] ?? value;
    const upper = sorted[sorted.length >> 1] ?? value;
    return value >= upper ? upper : lower;
  };
}

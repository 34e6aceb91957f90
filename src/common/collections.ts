/** Appends to the list under a key, and starts one if there is none. */
export function appendTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Adds to the sum under a key, which starts at 0. */
export function increment<Key extends PropertyKey>(
  sums: Partial<Record<Key, number>>,
  key: Key,
  amount: number,
): void {
  sums[key] = (sums[key] ?? 0) + amount;
}

/** Counts the leading items for which a test holds. It searches by halves, so the test must fail for all after them. */
export function countWhile<Item>(sorted: ArrayLike<Item>, holds: (item: Item) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(sorted[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

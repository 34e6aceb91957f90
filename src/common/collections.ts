/** Appends to the list under a key, and starts one if there is none. */
export function appendTo<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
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

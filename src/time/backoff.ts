export interface Backoff {
  firstMs: number;
  maxMs: number;
}

/** The pause after some failures in a row, counted from one. It doubles each time, up to its limit. */
export function backoffMs(failures: number, { firstMs, maxMs }: Backoff): number {
  return Math.min(maxMs, firstMs * 2 ** (failures - 1));
}

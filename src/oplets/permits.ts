import { checkCount } from './checks.ts';

/** A semaphore: each permit lets one tuple through a gate. */
export class Permits {
  private count = 0;
  private readonly waiting = new Set<() => void>();

  constructor(count = 0) {
    if (count !== 0) this.release(count);
  }

  get available(): number {
    return this.count;
  }

  release(count = 1): void {
    this.count += checkCount('The number of permits', count);
    for (const retry of [...this.waiting]) if (this.waiting.delete(retry)) retry();
  }

  /** Takes a permit, or else calls `retry` at the next release. */
  take(retry: () => void): boolean {
    if (this.count === 0) {
      this.waiting.add(retry);
      return false;
    }
    this.count -= 1;
    return true;
  }
}

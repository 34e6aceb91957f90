import type { Clock, Timer } from '../time/clock.ts';
import type { Collected } from './envelope.ts';
import type { Runner } from './runner.ts';

/** One order on one gateway, from its first round until it ends or expires. */
export interface Run {
  orderId: string;
  runner: Runner;
  /** The last answer is kept, since a stand-in for this node's parent asks for the same round again. */
  latest?: { round: number; answer: Promise<Collected> };
  isBusy: boolean;
}

/** Holds a bounded set of runs. The one idle longest makes room for a new one. */
export class Runs {
  private readonly byDigest = new Map<string, { run: Run; expiry: Timer }>();

  constructor(
    private readonly maxRuns: number,
    private readonly clock: Clock,
  ) {}

  find(digest: string): Run | undefined {
    const entry = this.byDigest.get(digest);
    if (entry && this.byDigest.delete(digest)) this.byDigest.set(digest, entry);
    return entry?.run;
  }

  open(digest: string, lifeMs: number, start: () => Run): Run {
    if (this.byDigest.size >= this.maxRuns) {
      const [idle] = [...this.byDigest].find(([, { run }]) => !run.isBusy) ?? [];
      if (idle === undefined) throw new Error('It is busy with other tools.');
      this.close(idle);
    }
    const run = start();
    this.byDigest.set(digest, { run, expiry: this.clock.after(lifeMs, () => this.close(digest)) });
    return run;
  }

  end(isOver: (run: Run) => boolean): void {
    for (const [digest, { run }] of this.byDigest) if (isOver(run)) this.close(digest);
  }

  private close(digest: string): void {
    const entry = this.byDigest.get(digest);
    this.byDigest.delete(digest);
    entry?.expiry.cancel();
    entry?.run.runner.close();
  }
}

import { type Firing, isSelected, type Selection } from './firing.ts';

export interface Subscription extends Selection {
  guard?(firing: Firing): boolean;
}

/** `isLocal` is true if this process published the transition. */
export type Handler = (firing: Firing, isLocal: boolean) => void;

/** Tells handlers of firings in order: one that a handler publishes waits until all have heard this one. */
export class FiringSubscriptions {
  private readonly entries = new Set<{ subscription: Subscription; handler: Handler }>();
  private readonly untold: Firing[] = [];

  constructor(private readonly onError: (error: unknown, firing: Firing) => void) {}

  add(subscription: Subscription, handler: Handler): () => void {
    const entry = { subscription, handler };
    this.entries.add(entry);
    return () => this.entries.delete(entry);
  }

  tell(firing: Firing): void {
    if (this.untold.push(firing) > 1) return;
    try {
      for (const next of this.untold) this.tellAll(next);
    } finally {
      this.untold.length = 0;
    }
  }

  private tellAll(firing: Firing): void {
    for (const { subscription, handler } of this.entries) {
      try {
        if (isSelected(subscription, firing) && (subscription.guard?.(firing) ?? true))
          handler(firing, firing.publisher === undefined);
      } catch (error) {
        this.onError(error, firing);
      }
    }
  }
}

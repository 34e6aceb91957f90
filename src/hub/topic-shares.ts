/** Counts each topic's places in a shared queue, so that a flood on one leaves room for the others. */
export class TopicShares {
  private readonly counts = new Map<string, number>();

  constructor(private readonly maxPerTopic: number) {}

  /** Says whether the topic had a place left. */
  take(topic: string): boolean {
    const count = this.counts.get(topic) ?? 0;
    if (count < this.maxPerTopic) this.counts.set(topic, count + 1);
    return count < this.maxPerTopic;
  }

  release(topic: string): void {
    const count = (this.counts.get(topic) ?? 0) - 1;
    if (count > 0) this.counts.set(topic, count);
    else this.counts.delete(topic);
  }
}

import type { Broker } from '../mqtt/broker.ts';
import { type Clock, SECOND_MS, sleep } from '../time/clock.ts';

/** A broker that has just restarted has no subscribers yet, and would confirm the backlog to nobody. */
const SETTLE_MS = 2 * SECOND_MS;

/** The way to the broker for whatever counts as delivered once it is confirmed. */
export class SettledLink {
  private settled = Promise.resolve();
  private isClosed = false;
  private readonly stopListening: () => void;

  constructor(
    private readonly broker: Broker,
    clock: Clock,
    onConnect?: () => void,
  ) {
    const settle = (): void => {
      this.settled = sleep(clock, SETTLE_MS);
    };
    if (broker.isConnected) settle();
    this.stopListening = broker.onLink((isUp) => {
      if (!isUp) return;
      settle();
      onConnect?.();
    });
  }

  get connected(): boolean {
    return this.broker.isConnected && !this.isClosed;
  }

  async publishAsync(topic: string, payload: string): Promise<void> {
    const { settled } = this;
    await settled;
    if (settled !== this.settled || this.isClosed) throw new Error('the link to the broker was lost');
    await this.broker.deliver({ topic, payload, retain: false });
  }

  close(): void {
    this.isClosed = true;
    this.stopListening();
  }
}

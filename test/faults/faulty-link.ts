import type { Message } from '../../src/mqtt/message.ts';
import { TopicSubscriptions } from '../../src/mqtt/subscriptions.ts';
import type { Clock } from '../../src/time/clock.ts';

/** A `frozen` broker keeps the connection and takes nothing. A `mute` one takes messages and confirms none. */
export const LINK_FAULTS = ['down', 'frozen', 'mute', 'refusing'] as const;
export type LinkFault = (typeof LINK_FAULTS)[number] | undefined;

const ROUND_TRIP_MS = 10;

/** Stands in for one process's `Broker`. */
export class FaultyLink {
  isConnected = false;
  unconfirmed = [];
  private readonly subscriptions: TopicSubscriptions;
  private readonly linkListeners = new Set<(isUp: boolean) => void>();

  constructor(
    private readonly clock: Clock,
    private fault: LinkFault,
    private readonly onMessage: (message: Message) => void,
  ) {
    this.subscriptions = new TopicSubscriptions(clock);
  }

  listen(filter, kind, listener) {
    const subscriber = { kind, listener };
    this.subscriptions.add(filter, subscriber);
    return () => this.subscriptions.remove(filter, subscriber);
  }

  onLink(listener) {
    this.linkListeners.add(listener);
    return () => this.linkListeners.delete(listener);
  }

  connect() {
    this.clock.after(ROUND_TRIP_MS, () => this.setLink(this.fault !== 'down'));
  }

  publish(message: Message) {
    if (this.isFlowing) this.onMessage(message);
  }

  deliver(message: Message) {
    if (!this.isConnected) return Promise.reject(new Error('the broker is not connected'));
    return new Promise((resolve, reject) => {
      if (this.unconfirmed.length === 0) this.clock.after(ROUND_TRIP_MS, () => this.answer());
      this.unconfirmed.push({ message, resolve, reject });
      if (this.fault !== 'refusing') this.publish(message);
    });
  }

  get isFlowing() {
    return this.isConnected && this.fault !== 'frozen';
  }

  /** A message for the gateway. */
  tell(topic: string, payload: string) {
    if (this.isFlowing) this.subscriptions.tell(topic, Buffer.from(payload), false);
  }

  /** The old connection ends, as a keep-alive would end it. */
  setFault(fault: LinkFault) {
    this.setLink(false);
    this.fault = fault;
    this.connect();
  }

  private answer() {
    if (this.fault === 'frozen' || this.fault === 'mute') return;
    for (const { resolve, reject } of this.unconfirmed.splice(0)) {
      if (this.fault === 'refusing') reject(new Error('Not authorized'));
      else resolve();
    }
  }

  private setLink(isUp: boolean) {
    if (isUp === this.isConnected) return;
    this.isConnected = isUp;
    for (const { reject } of this.unconfirmed.splice(0)) reject(new Error('the connection closed'));
    for (const listener of this.linkListeners) listener(isUp);
  }
}

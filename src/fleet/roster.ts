import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import type { Broker } from '../mqtt/broker.ts';
import { topicLevel } from '../mqtt/options.ts';
import { type Clock, SECOND_MS, sleep } from '../time/clock.ts';
import { MAX_GATEWAYS } from './envelope.ts';
import type { Missing } from './tool.ts';
import { fleetTopic } from './transport.ts';

export const OFFLINE = 'It is offline.';
const POLL_INTERVAL_MS = 25;
const WAIT_TIMEOUT_MS = 10 * SECOND_MS;

/** Tracks who is in the fleet, by the statuses that the broker retains. */
export class Roster {
  readonly close: () => void;
  private readonly isOnline = new Map<string, boolean>();

  constructor(
    private readonly broker: Broker,
    private readonly clock: Clock,
  ) {
    this.close = broker.listen('casement/+/status', 'status', (status, topic) => {
      const name = topic.split('/')[1];
      if (!v.is(topicLevel, name)) return;
      if (status === '') this.isOnline.delete(name);
      else if (this.isOnline.size <= MAX_GATEWAYS || this.isOnline.has(name))
        this.isOnline.set(name, status === 'online');
    });
  }

  /** MQTT marks no end to retained messages. They are over once a later message is back, and no more come. */
  async settle(ownName: string): Promise<void> {
    const { broker, clock } = this;
    const probe = { topic: fleetTopic(ownName, ownName), payload: randomUUID(), retain: false };
    let isBack = false;
    const stop = broker.listen(fleetTopic('+', ownName), 'commands', (payload) => {
      isBack ||= payload === probe.payload;
    });
    try {
      const endMs = clock.monotonicMs() + WAIT_TIMEOUT_MS;
      for (let known = -1; known !== this.isOnline.size; ) {
        if (clock.monotonicMs() > endMs)
          throw new Error(`The broker passes nothing on ${probe.topic}. Check the link and its access list.`);
        if (isBack) known = this.isOnline.size;
        else broker.publish(probe);
        await sleep(clock, POLL_INTERVAL_MS);
      }
    } finally {
      stop();
    }
  }

  /** Sorts the wanted gateways, or else all, into those that are online and those that are not. */
  partition(wanted?: readonly string[]): { online: string[]; missing: Missing[] } {
    if (this.isOnline.size > MAX_GATEWAYS)
      throw new Error(`A fleet may have ${MAX_GATEWAYS} gateways at most.`);
    const names = [...new Set(wanted ?? this.isOnline.keys())].sort();
    const reasonFor = (name: string): string =>
      this.isOnline.has(name) ? OFFLINE : 'The broker knows no gateway of that name.';
    return {
      online: names.filter((name) => this.isOnline.get(name)),
      missing: names
        .filter((name) => !this.isOnline.get(name))
        .map((gateway) => ({ gateway, reason: reasonFor(gateway) })),
    };
  }
}

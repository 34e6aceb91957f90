import * as v from 'valibot';
import { gatewayName } from '../config/site.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { type Alarm, alarm, isSameAlarm } from '../language/codes.ts';
import { SECOND_MS, type Timer } from '../time/clock.ts';
import type { BrokerLink } from './topics.ts';

/** The broker gets this long to replay the last connection's mark before ours replaces it. */
const MARK_DELAY_MS = 200;
/** A gateway that is thrown off is back within 5 s, so this much peace means that the other one has gone. */
const DUPLICATE_TIMEOUT_MS = 20 * SECOND_MS;
const MAX_OTHER_RUNS = 16;

const markSchema = v.pipe(
  v.string(),
  v.maxLength(256),
  v.parseJson(),
  v.object({ run: v.string(), connection: v.number() }),
);

/**
 * Keeps the `status` topic true, and notices another gateway with this one's name.
 *
 * Two such gateways share a client id, so they throw each other off and are never on the broker together. Not
 * every broker says why it hangs up, so each connection leaves a retained mark with its run and its number. The
 * mark of an earlier run of ours stands still. One whose number rises comes from a gateway that is alive.
 */
export class OnlineStatus {
  private readonly connectionsByRun = new Map<string, number>();
  private connections = 0;
  private markTimer: Timer | undefined;
  private duplicateTimer: Timer | undefined;
  private isClosed = false;

  constructor(private readonly parts: BrokerLink & { gateway: Gateway }) {
    const { broker, topics } = parts;
    const online = topics.status('online');
    broker.listen(topics.connection, 'status', (payload) => this.receiveMark(payload));
    // The last will of a connection that this one has replaced can arrive after our "online".
    broker.listen(online.topic, 'readings', (payload) => {
      if (payload === 'offline' && !this.isClosed) broker.publish(online);
    });
    broker.onLink((isUp) => {
      this.markTimer?.cancel();
      if (!isUp || this.isClosed) return;
      broker.publish(online);
      this.markTimer = parts.clock.after(MARK_DELAY_MS, () => this.leaveMark());
    });
  }

  /** Resolves when the broker has confirmed "offline". */
  close(): Promise<void> {
    this.isClosed = true;
    this.markTimer?.cancel();
    this.duplicateTimer?.cancel();
    return this.parts.broker.deliver(this.parts.topics.status('offline'));
  }

  private leaveMark(): void {
    const { broker, topics, gateway } = this.parts;
    this.connections += 1;
    const payload = JSON.stringify({ run: gateway.run, connection: this.connections });
    broker.publish({ topic: topics.connection, payload, retain: true });
  }

  private receiveMark(payload: string): void {
    const { gateway, clock } = this.parts;
    const mark = v.safeParse(markSchema, payload);
    if (!mark.success || mark.output.run === gateway.run || this.isClosed) return;
    const { run, connection } = mark.output;
    const before = this.connectionsByRun.get(run);
    // A broker that restarts may bring back an older mark.
    if (before !== undefined && connection <= before) return;
    if (this.connectionsByRun.size >= MAX_OTHER_RUNS) this.connectionsByRun.clear();
    this.connectionsByRun.set(run, connection);
    if (before === undefined) return;
    this.warn(alarm('duplicate-gateway', gatewayName(gateway.site)));
    this.duplicateTimer?.cancel();
    this.duplicateTimer = clock.after(DUPLICATE_TIMEOUT_MS, () => this.warn(undefined));
  }

  private warn(warning: Alarm | undefined): void {
    const { gateway } = this.parts;
    const before = gateway.building.duplicateWarning;
    if (warning ? isSameAlarm(warning, before) : !before) return;
    gateway.building.duplicateWarning = warning;
    for (const room of gateway.roomNames) gateway.room(room).decideNow();
  }
}

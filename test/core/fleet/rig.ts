import { generateKeyPairSync } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { FleetClient } from '../../../src/fleet/client.ts';
import { FleetMember, type MemberParts } from '../../../src/fleet/member.ts';
import { pinOf } from '../../../src/fleet/signatures.ts';
import { Topics } from '../../../src/hub/topics.ts';
import { Broker } from '../../../src/mqtt/broker.ts';
import { plainEndpoint } from '../../../src/mqtt/endpoint.ts';
import { realClock } from '../../../src/time/real-clock.ts';
import { startAedes } from '../../support/aedes.ts';
import { LOOPBACK } from '../../support/processes.ts';

export const { privateKey: key } = generateKeyPairSync('ed25519');

export function namesOf(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `g${String(index).padStart(2, '0')}`);
}

/** A real broker, and members that each have a connection of their own. */
export class FleetRig {
  readonly members = new Map<string, { member: FleetMember; broker: Broker }>();

  static async start(): Promise<FleetRig> {
    return new FleetRig(await startAedes());
  }

  private constructor(readonly url: string) {}

  /** With a name, it is online as a gateway. */
  async link(name?: string): Promise<Broker> {
    const topics = name === undefined ? undefined : new Topics(name);
    const broker = new Broker({
      endpoint: plainEndpoint(LOOPBACK, Number(new URL(this.url).port)),
      clientId: `test-${Math.random()}`,
      will: topics?.status('offline'),
      clock: realClock,
      log: silentLog,
    });
    onTestFinished(() => broker.disconnect());
    await new Promise((resolve) => {
      broker.onLink(resolve);
      broker.connect();
    });
    if (topics) await broker.deliver(topics.status('online'));
    return broker;
  }

  async join(names: string[], parts: Partial<MemberParts> = {}): Promise<void> {
    for (const name of names) {
      const broker = await this.link(name);
      const usual = { name, broker, clock: realClock, log: silentLog, keys: [pinOf(key)], rooms: () => ({}) };
      const member = new FleetMember({ ...usual, ...parts });
      onTestFinished(() => member.close());
      this.members.set(name, { member, broker });
    }
  }

  async client(): Promise<FleetClient> {
    return FleetClient.open(await this.link(), 'operator', realClock);
  }

  kill(name: string): void {
    this.members.get(name)?.broker.disconnect();
    this.members.get(name)?.member.close();
  }
}

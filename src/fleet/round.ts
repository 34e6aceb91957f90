import { setMaxListeners } from 'node:events';
import { type Clock, withinTime } from '../time/clock.ts';
import { unpackedSizeOf } from './codec.ts';
import { type Branch, type Collected, type RoundTerms, reasonOf } from './envelope.ts';
import type { Share } from './memory-budget.ts';
import { type Absence, OUT_OF_TIME, type Requester } from './requester.ts';
import type { RoomStates, Runner, ToolCall } from './runner.ts';
import { childrenOf, placeOf } from './tree.ts';

/** Shares of the time left. The rest is kept for reaching the children of nodes that fail. */
const SHARE_TO_DISTRIBUTE = 1 / 4;
const SHARE_TO_ACT = 1 / 2;

interface RoundParts {
  orderId: string;
  terms: RoundTerms;
  withinMs: number;
  runner: Runner;
  requester: Requester;
  clock: Clock;
  /** A client controls no rooms, and needs none. */
  share?: Share;
}

/**
 * Does one party's share of a round. For each child it takes either that child's answer or, standing in for it, the
 * answers of its children, and never both. That is why nobody is counted twice.
 */
export class RoundWork {
  private readonly dueMs: number;
  private readonly ending = new AbortController();

  constructor(private readonly parts: RoundParts) {
    this.dueMs = parts.clock.monotonicMs() + parts.withinMs;
    setMaxListeners(0, this.ending.signal);
  }

  /** After a failure, other branches may still be waited for, each with its message in memory. */
  end(): void {
    this.ending.abort();
  }

  /** Gets a branch's answer from its first node, or else by going round it. */
  async reach(branch: Branch, message: Uint8Array): Promise<Collected> {
    const { requester, terms } = this.parts;
    const heard = await requester.ask({ terms, branch, message }, this.leftMs, this.ending.signal);
    const reply = 'absence' in heard ? heard : await this.accept(branch, heard);
    if (!('absence' in reply)) return reply;
    if (branch.members.length > 1 && this.leftMs > terms.marginMs) return this.cover(branch, message, reply);
    const reasonAt = (index: number): string => (index === 0 ? reply.absence : OUT_OF_TIME);
    return { missing: branch.members.map(({ name }, index) => ({ gateway: name, reason: reasonAt(index) })) };
  }

  /** A node speaks for its own branch alone, and nonsense costs only its own answer. */
  private async accept(
    { members }: Branch,
    { value, missing: named }: Collected,
  ): Promise<Collected | Absence> {
    const { terms, runner, share } = this.parts;
    const answered = new Set(members.map(({ name }) => name));
    const missing = named.filter(({ gateway }) => answered.delete(gateway));
    if ((value === undefined) !== (answered.size === 0))
      return nonsense('It does not match those who are missing.');
    let valueBytes = 0;
    try {
      if (value && share) valueBytes = unpackedSizeOf(value);
    } catch (error) {
      return nonsense(reasonOf(error));
    }
    this.ending.signal.throwIfAborted();
    share?.holdAnswer(missing, valueBytes);
    if (!value) return { missing };
    // Sent code checks it only once its own work is done.
    const problem = await this.inTime(this.leftMs + terms.patienceMs, (signal) =>
      runner.validate({ value, gateways: [...answered] }, signal),
    );
    return problem === undefined ? { value, missing } : nonsense(problem);
  }

  private get leftMs(): number {
    return Math.max(0, this.dueMs - this.parts.clock.monotonicMs());
  }

  /** Does the work of a branch's first node, or stands in for an absent one. If it rejects, the parent stands in. */
  async cover(
    branch: Branch,
    message: Uint8Array,
    { rooms, absence }: { rooms?: RoomStates; absence?: string },
  ): Promise<Collected> {
    const { orderId, terms, runner } = this.parts;
    const children = childrenOf(branch, terms.fanOut);
    const call: ToolCall = { place: placeOf(`${orderId}/${terms.round}`, branch, children), rooms };
    const parts = await this.inTime(this.leftMs * SHARE_TO_DISTRIBUTE, (signal) =>
      runner.distribute(message, call, signal),
    );
    const partAt = (index: number): Uint8Array => parts[index] as Uint8Array;
    const lost = (reason: string): Collected => ({ missing: [{ gateway: call.place.name, reason }] });

    const below = children.map((child, index) => this.reach(child, partAt(index + 1)));
    const own =
      absence === undefined
        ? this.inTime(this.leftMs * SHARE_TO_ACT, (signal) => runner.act(partAt(0), call, signal)).then(
            (value): Collected => ({ value, missing: [] }),
            (error: unknown) => lost(reasonOf(error)),
          )
        : lost(absence);
    const all = await Promise.all([own, ...below]);

    const missing = all.flatMap((collected) => collected.missing);
    const values = all.map(({ value }) => value);
    if (values.every((value) => value === undefined)) return { missing };
    return {
      value: await this.inTime(terms.patienceMs, (signal) => runner.collate(values, call, signal)),
      missing,
    };
  }

  private inTime<Result>(limitMs: number, hook: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    const giveUp = (): Error => {
      controller.abort(new Error('The tool ran over its time.'));
      return controller.signal.reason;
    };
    return withinTime(this.parts.clock, limitMs, () => hook(controller.signal), giveUp);
  }
}

function nonsense(detail: string): Absence {
  return { absence: reasonOf(`Its answer makes no sense. ${detail}`) };
}

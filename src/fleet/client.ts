import { type KeyObject, randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { integerIn, numberIn } from '../common/options.ts';
import type { Broker } from '../mqtt/broker.ts';
import { type Clock, HOUR_MS, SECOND_MS, sleep } from '../time/clock.ts';
import { decode, encode, withinSize } from './codec.ts';
import {
  type Addressee,
  MAX_FAN_OUT,
  MAX_LIFE_MS,
  MAX_ORDER_BYTES,
  MAX_ROUND_MS,
  MIN_SILENCE_MS,
  type ToolOrder,
} from './envelope.ts';
import { minRoundMs } from './rate-limiter.ts';
import { Requester } from './requester.ts';
import { Roster } from './roster.ts';
import { RoundWork } from './round.ts';
import { localRunner, type Runner } from './runner.ts';
import { digestOf, signatureFor } from './signatures.ts';
import { type AnyTool, argumentsOf, type EndedRound, type Missing, type Tool } from './tool.ts';
import { TICKET_TOOL, ticketTool } from './tools/ticket.ts';
import { FleetTransport } from './transport.ts';
import { levelsOf } from './tree.ts';

export const DEFAULT_DEADLINE_MS = 20 * SECOND_MS;
const MAX_SILENCE_MS = 3 * SECOND_MS;

const limitsSchema = v.object({
  fanOut: v.optional(integerIn(2, MAX_FAN_OUT), 8),
  deadlineMs: v.optional(numberIn(100, MAX_ROUND_MS), DEFAULT_DEADLINE_MS),
  lifeMs: v.optional(numberIn(1, MAX_LIFE_MS)),
});

type Limits = v.InferOutput<typeof limitsSchema>;

export interface TreeOptions {
  /** Default: all that the broker knows. */
  gateways?: readonly string[] | undefined;
  /** This is the most children that a node has. Default: 8. */
  fanOut?: number | undefined;
  /** Each round must end within this time, and `onTree` gets half of it. Default: 20 s. */
  deadlineMs?: number | undefined;
  /** Gateways forget the run after this long, and refuse a signed one. Default: an hour, or less without `stopLoop`. */
  lifeMs?: number | undefined;
  /** Signs each round for each gateway. */
  key?: KeyObject | undefined;
}

/** A built-in tool is named. Any other travels as `code`, the source of a module whose default export it is. */
export type RunOptions = TreeOptions &
  ToolOrder['tool'] & {
    args?: unknown;
    /** Gives each gateway its `ownArgs`, which travel only down that gateway's branch. It needs a `key`. */
    argsByGateway?: ReadonlyMap<string, unknown> | undefined;
  };

export interface Outcome<Reaped> extends Pick<EndedRound, 'answered' | 'missing'> {
  /** The result and the two lists are the last round's. */
  result: Reaped;
  rounds: number;
}

interface Issued {
  order: ToolOrder;
  bytes: Uint8Array;
  runner: Runner;
  limits: Limits;
}

/** Runs tools over the gateways on a broker. */
export class FleetClient {
  private readonly transport: FleetTransport;
  private readonly requester: Requester;
  private readonly roster: Roster;

  /** `name` is the client's level in topics. Resolves once it knows who is online. */
  static async open(broker: Broker, name: string, clock: Clock): Promise<FleetClient> {
    const client = new FleetClient(broker, name, clock);
    await client.roster.settle(name).catch((error: unknown) => {
      client.close();
      throw error;
    });
    return client;
  }

  private constructor(
    broker: Broker,
    name: string,
    readonly clock: Clock,
  ) {
    this.roster = new Roster(broker, clock);
    this.transport = new FleetTransport(broker, name, (from, envelope) =>
      this.requester.receive(from, envelope),
    );
    this.requester = new Requester(this.transport, clock);
  }

  close(): void {
    this.roster.close();
    this.transport.close();
  }

  /** Each round's tree is built afresh from the gateways that are online. */
  async run<Args, Part, Result, Collated, Reaped>(
    tool: Tool<Args, Part, Result, Collated, Reaped>,
    options: RunOptions,
  ): Promise<Outcome<Reaped>> {
    const args = await argumentsOf(tool, options.args);
    const issued = issue(tool, options, await tool.initOnClient?.(args));
    const tickets = new Map<string, string>();
    try {
      let result: Reaped | undefined;
      for (let number = 1; ; number += 1) {
        const startMs = this.clock.monotonicMs();
        const { members, missing: absent } = await this.enlist(issued, number, options, tickets);
        const round = { args, number, gateways: members.map(({ name }) => name) };
        const message = tool.distributeToTree ? await tool.distributeToTree(result, round) : result;
        const { collated, lost, byteCount } = await this.descend(issued, number, members, message);
        const answered = round.gateways.filter((name) => !lost.has(name));
        const missing = [...absent, ...round.gateways.flatMap((name) => lost.get(name) ?? [])];
        const ended = { ...round, answered, missing };
        result = tool.reapOnClient
          ? await tool.reapOnClient(collated as Collated, ended)
          : (collated as Reaped);
        if (!tool.stopLoop || (await tool.stopLoop(result, ended)))
          return { result, answered, missing, rounds: number };
        await sleep(this.clock, startMs + minRoundMs(byteCount) - this.clock.monotonicMs());
      }
    } finally {
      if ('code' in options)
        for (const name of tickets.keys())
          this.transport.sendAndForget(name, { kind: 'end', id: issued.order.id });
    }
  }

  /** With a key, only gateways that have given a ticket take part, each with a signature of its own. */
  private async enlist(
    { bytes }: Issued,
    round: number,
    { gateways, key, fanOut, deadlineMs, argsByGateway }: RunOptions,
    tickets: Map<string, string>,
  ): Promise<{ members: Addressee[]; missing: Missing[] }> {
    const { online, missing } = this.roster.partition(gateways);
    if (!key) return { members: online.map((name) => ({ name })), missing };
    const newcomers = online.filter((name) => !tickets.has(name));
    const asked = await this.run(ticketTool, { name: TICKET_TOOL, gateways: newcomers, fanOut, deadlineMs });
    for (const [name, ticket] of asked.result) tickets.set(name, ticket);
    const digest = digestOf(bytes);
    const members = online.flatMap((gateway) => {
      const ticket = tickets.get(gateway);
      const own = argsByGateway?.has(gateway) ? encode(argsByGateway.get(gateway)) : undefined;
      return ticket
        ? { name: gateway, seal: signatureFor({ digest, round, gateway, ticket, own }, key) }
        : [];
    });
    return { members, missing: [...missing, ...asked.missing] };
  }

  private async descend(
    { order, bytes, runner, limits: { fanOut, deadlineMs } }: Issued,
    round: number,
    [root, ...others]: Addressee[],
    message: unknown,
  ): Promise<{ collated: unknown; lost: Map<string, Missing>; byteCount: number }> {
    const levels = levelsOf(others.length + 1, fanOut);
    // Half of the round is enough to find a dead node on every level, one after another.
    const timeoutMs = Math.max(MIN_SILENCE_MS, Math.min(MAX_SILENCE_MS, deadlineMs / 2 / (levels + 2)));
    const terms = { order: bytes, round, fanOut, patienceMs: timeoutMs, marginMs: timeoutMs / levels };
    const { requester, clock } = this;
    const work = new RoundWork({ orderId: order.id, terms, withinMs: deadlineMs, runner, requester, clock });
    const top = { parent: null, depth: 0, index: 0 };
    const packed = withinSize(encode(message));
    const { value, missing } = root
      ? await work.reach({ members: [root, ...others], ...top }, packed).finally(() => work.end())
      : { value: undefined, missing: [] };
    const nowhere = { place: { roundId: `${order.id}/${round}`, name: '', ...top, branches: [] } };
    return {
      collated: decode(value ?? (await runner.collate([undefined], nowhere, new AbortController().signal))),
      lost: new Map(missing.map((entry) => [entry.gateway, entry])),
      byteCount: Math.max(bytes.length + packed.length, value?.length ?? 0),
    };
  }
}

function issue(tool: AnyTool, options: RunOptions, fromClient: unknown): Issued {
  const checked = v.safeParse(limitsSchema, options);
  if (!checked.success)
    throw new InputError(`${v.getDotPath(checked.issues[0])} ${checked.issues[0].message}.`);
  if (options.argsByGateway?.size && !options.key)
    throw new InputError('argsByGateway is signed, and so needs a key.');
  const limits = checked.output;
  // A signed round comes after one for its tickets.
  const { lifeMs = tool.stopLoop ? HOUR_MS : 2 * limits.deadlineMs } = limits;
  const named = 'code' in options ? { code: options.code } : { name: options.name };
  const order = { id: randomUUID(), tool: named, args: options.args, fromClient, lifeMs };
  const bytes = encode(order);
  if (bytes.length > MAX_ORDER_BYTES)
    throw new InputError(`A tool's code and arguments may have ${MAX_ORDER_BYTES / 1024} kB at most.`);
  return { order, bytes, runner: localRunner(tool, order), limits };
}

import * as v from 'valibot';
import type { Log } from '../common/log.ts';
import type { Broker } from '../mqtt/broker.ts';
import { type CommandEntry, logCommand, logRefusal } from '../room/command-log.ts';
import { type Clock, every } from '../time/clock.ts';
import { processRunner } from './code/process-runner.ts';
import { decode, encode, withinSize } from './codec.ts';
import {
  type AskEnvelope,
  type Collected,
  type Envelope,
  orderSchema,
  reasonOf,
  type ToolOrder,
} from './envelope.ts';
import { MemoryBudget, type Share } from './memory-budget.ts';
import { RateLimiter } from './rate-limiter.ts';
import { Requester } from './requester.ts';
import { RoundWork } from './round.ts';
import { localRunner, type OwnOrder, type RoomStates, type Runner } from './runner.ts';
import { type Run, Runs } from './runs.ts';
import { digestOf, SignatureVerifier } from './signatures.ts';
import type { AnyTool } from './tool.ts';
import { TICKET_TOOL, ticketTool } from './tools/ticket.ts';
import { FleetTransport } from './transport.ts';

const MAX_OPEN_ASKS = 32;
/** When a large branch is all silent, going round it is left to the client, which controls no rooms. */
const MAX_ASKED_AT_ONCE = 256;
/** Each kind has its own limit, so that unsigned runs cannot crowd out signed ones. A run of sent code is a process. */
const MAX_RUNS = { unsigned: 8, signed: 8, code: 2 };
/** A run keeps its order until it expires, and anyone may open an unsigned one. */
const MAX_UNSIGNED_ORDER_BYTES = 4 * 1024;
const HEARTBEATS_PER_TIMEOUT = 4;

export interface MemberParts {
  name: string;
  broker: Broker;
  clock: Clock;
  log: Log;
  /** These are the public keys that the site file pins. */
  keys: readonly string[];
  rooms(): RoomStates;
  /** Anyone who can reach the gateway may run these built-in tools. Their hooks share control's thread. */
  tools?: Record<string, AnyTool>;
  /** Only holders of a pinned key may run these. */
  signedTools?: Record<string, AnyTool>;
}

/** A gateway as a node of whatever trees are built over it. It does nothing until it is asked. */
export class FleetMember {
  private readonly transport: FleetTransport;
  private readonly requester: Requester;
  private readonly signatures: SignatureVerifier;
  private readonly tools: Map<string, AnyTool>;
  private readonly signedTools: Map<string, AnyTool>;
  private readonly runs: Record<keyof typeof MAX_RUNS, Runs>;
  private readonly memory = new MemoryBudget();
  private openAsks = 0;

  constructor(private readonly parts: MemberParts) {
    const { name, broker, clock, log, keys, tools = {}, signedTools = {} } = parts;
    this.transport = new FleetTransport(
      broker,
      name,
      (from, envelope) => this.receive(from, envelope),
      new RateLimiter(clock, log),
    );
    this.requester = new Requester(this.transport, clock, MAX_ASKED_AT_ONCE);
    this.signatures = new SignatureVerifier(keys, clock);
    const ticket: AnyTool = { ...ticketTool, onTree: () => [name, this.signatures.issueTicket()] };
    this.tools = new Map([...Object.entries(tools), [TICKET_TOOL, ticket]]);
    this.signedTools = new Map(Object.entries(signedTools));
    this.runs = {
      unsigned: new Runs(MAX_RUNS.unsigned, clock),
      signed: new Runs(MAX_RUNS.signed, clock),
      code: new Runs(MAX_RUNS.code, clock),
    };
  }

  close(): void {
    this.transport.close();
    for (const runs of Object.values(this.runs)) runs.end(() => true);
  }

  private receive(from: string, envelope: Envelope): void {
    if (envelope.kind === 'ask') void this.reply(from, envelope);
    else if (envelope.kind === 'end') this.runs.code.end(({ orderId }) => orderId === envelope.id);
    else this.requester.receive(from, envelope);
  }

  private async reply(to: string, ask: AskEnvelope): Promise<void> {
    const { id, terms } = ask;
    const heartbeat = every(this.parts.clock, terms.patienceMs / HEARTBEATS_PER_TIMEOUT, () =>
      this.transport.sendAndForget(to, { kind: 'working', id }),
    );
    let share: Share | undefined;
    this.openAsks += 1;
    try {
      if (this.openAsks > MAX_OPEN_ASKS) throw new Error('It is busy with other tools.');
      share = this.memory.shareFor(ask);
      await this.transport.send(to, { kind: 'answer', id, collected: await this.answer(ask, share) });
    } catch (error) {
      this.transport.sendAndForget(to, { kind: 'refusal', id, reason: reasonOf(error) });
    } finally {
      this.openAsks -= 1;
      share?.release();
      heartbeat.cancel();
    }
  }

  /** Each round of a run is worked once, however often it is asked for. */
  private answer(ask: AskEnvelope, share: Share): Promise<Collected> {
    const { terms, branch, message, withinMs } = ask;
    const { clock, rooms } = this.parts;
    const run = this.runFor(ask);
    if (run.latest?.round === terms.round) return run.latest.answer;
    if (run.latest && run.latest.round > terms.round) throw new Error('That round is over.');
    if (run.isBusy) throw new Error('It is still busy with the round before.');
    const work = new RoundWork({ ...run, terms, withinMs, requester: this.requester, clock, share });
    const answer = work
      .cover(branch, message, { rooms: rooms() })
      .then(checkSize)
      .finally(() => {
        work.end();
        run.isBusy = false;
      });
    run.isBusy = true;
    run.latest = { round: terms.round, answer };
    return answer;
  }

  private runFor({ terms, branch }: AskEnvelope): Run {
    const [{ name: gateway, seal: signature }] = branch.members;
    if (gateway !== this.parts.name) throw new Error('The order is for another gateway.');
    const order = v.parse(orderSchema, decode(terms.order));
    const digest = digestOf(terms.order);
    const { kind, start } = this.toolFor(order);
    if (kind === 'unsigned' && terms.order.length > MAX_UNSIGNED_ORDER_BYTES)
      throw new Error(`An unsigned tool's arguments may have ${MAX_UNSIGNED_ORDER_BYTES / 1024} kB at most.`);
    const ticket =
      kind === 'unsigned'
        ? undefined
        : this.checkSignature(order, signature, { digest, round: terms.round, gateway });
    const run = this.runs[kind].find(digest);
    if (run) return run;
    const lifeMs = ticket === undefined ? order.lifeMs : this.signatures.redeem(ticket, order.lifeMs);
    return this.runs[kind].open(digest, lifeMs, () => ({
      orderId: order.id,
      runner: start(
        kind !== 'unsigned' && signature?.own ? { ...order, ownArgs: decode(signature.own) } : order,
      ),
      isBusy: false,
    }));
  }

  /** Returns the ticket that the signature covers. Only signed orders can change anything, so only they are logged. */
  private checkSignature(order: ToolOrder, ...given: Parameters<SignatureVerifier['check']>): string {
    try {
      return this.signatures.check(...given);
    } catch (error) {
      logRefusal(this.parts.log, entryOf(order), reasonOf(error));
      throw error;
    }
  }

  private toolFor({ tool: wanted }: ToolOrder): {
    kind: keyof typeof MAX_RUNS;
    start(order: OwnOrder): Runner;
  } {
    if ('code' in wanted) {
      const start = (order: OwnOrder): Runner => {
        logCommand(this.parts.log, entryOf(order), 'It runs signed code.');
        return processRunner(order);
      };
      return { kind: 'code', start };
    }
    const { name } = wanted;
    const tool = this.signedTools.get(name) ?? this.tools.get(name);
    if (!tool) throw new Error(`It has no tool named "${name}".`);
    return {
      kind: this.signedTools.has(name) ? 'signed' : 'unsigned',
      start: (order) => localRunner(tool, order),
    };
  }
}

function entryOf({ id }: Pick<ToolOrder, 'id'>): CommandEntry {
  return { target: 'the gateway', command: { order: id }, source: 'the fleet' };
}

/** An answer outlasts its round, so one that is too large to send must not stay. */
function checkSize(collected: Collected): Collected {
  withinSize(encode(collected));
  return collected;
}

import { scheduler } from 'node:timers/promises';
import type { WordedState } from '../room/room-state.ts';
import { decode, encode, withinSize } from './codec.ts';
import { reasonOf, type ToolOrder } from './envelope.ts';
import { type AnyTool, argumentsOf, type Place, type TreeNode } from './tool.ts';

/** Control gets a turn after each result of this size is read. */
const LONG_RESULT_BYTES = 16 * 1024;

export type RoomStates = Record<string, WordedState>;

export type OwnOrder = ToolOrder & { ownArgs?: unknown };

/** Describes what a branch sent, and the gateways that it speaks for. */
interface BranchAnswer {
  value: Uint8Array;
  gateways: string[];
}

export interface ToolCall {
  place: Place;
  /** A node that stands in for another has no rooms. */
  rooms?: RoomStates | undefined;
}

/** Runs one run's hooks on one node, over encoded values, so that they may as well be in another process. */
export interface Runner {
  distribute(message: Uint8Array, call: ToolCall, signal: AbortSignal): Promise<Uint8Array[]>;
  act(part: Uint8Array, call: ToolCall, signal: AbortSignal): Promise<Uint8Array>;
  /** Says why an answer makes no sense, if it makes none. */
  validate(answer: BranchAnswer, signal: AbortSignal): Promise<string | undefined>;
  collate(results: (Uint8Array | undefined)[], call: ToolCall, signal: AbortSignal): Promise<Uint8Array>;
  close(): void;
}

/** Runs a tool on this thread, and supplies the defaults of its hooks. */
export function localRunner(tool: AnyTool, { args: given, fromClient, ownArgs }: OwnOrder): Runner {
  const storage = new Map<string, unknown>();
  /** Checked answers are kept, so that each is unpacked once. */
  const checked = new WeakMap<Uint8Array, unknown>();
  let checking: Promise<unknown> | undefined;
  let initialising: Promise<unknown> | undefined;
  const nodeFor = async ({ place, rooms }: ToolCall, signal: AbortSignal): Promise<TreeNode> => {
    checking ??= argumentsOf(tool, given);
    const args = await checking;
    const own = rooms ? { rooms, storage, ownArgs } : { rooms: {}, storage: new Map(), ownArgs: undefined };
    return { ...place, ...own, args, fromClient, signal };
  };
  const pack = (value: unknown): Uint8Array => withinSize(encode(value));

  return {
    async distribute(message, call, signal) {
      const node = await nodeFor(call, signal);
      if (call.rooms) {
        initialising ??= (async () => tool.initOnTree?.(node.args, fromClient, node))();
        await initialising;
      }
      const descendants = node.branches.map((branch) => branch.length - 1);
      const count = descendants.length + 1;
      if (!tool.distributeOnTree) return Array.from({ length: count }, () => message);
      const parts = await tool.distributeOnTree(decode(message), descendants, node);
      if (Array.isArray(parts) && parts.length === count) return parts.map(pack);
      throw new Error(`distributeOnTree must return ${count} parts: its own, and one for each child.`);
    },
    async act(part, call, signal) {
      return tool.onTree
        ? pack((await tool.onTree(decode(part), await nodeFor(call, signal))) ?? null)
        : part;
    },
    async validate({ value, gateways }) {
      try {
        checked.set(value, await checkCollated(tool, decode(value), gateways));
        return undefined;
      } catch (error) {
        return reasonOf(error);
      }
    },
    async collate(encoded, call, signal) {
      const results: unknown[] = [];
      for (const result of encoded) {
        results.push(result && (checked.get(result) ?? decode(result)));
        if (result && result.length > LONG_RESULT_BYTES) await scheduler.yield();
      }
      const [own, ...below] = results;
      if (tool.collateOnTree)
        return encode(await tool.collateOnTree([own, ...below], await nodeFor(call, signal)));
      return encode([...(encoded[0] ? [own ?? null] : []), ...below.flatMap((list) => list ?? [])]);
    },
    close() {},
  };
}

function checkCollated(tool: AnyTool, given: unknown, gateways: string[]): unknown {
  if (!tool.collateOnTree && !(Array.isArray(given) && given.length === gateways.length))
    throw new Error('It is not a list of one result for each gateway.');
  return tool.checkCollated ? tool.checkCollated(given, gateways) : given;
}

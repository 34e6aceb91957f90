import type { WordedState } from '../room/room-state.ts';

/** Describes where a node stands in one round's tree. */
export interface Place {
  /** Names the run and the round, and so every message of that round. */
  roundId: string;
  name: string;
  /** The root has `null`. */
  parent: string | null;
  depth: number;
  /** Nodes count from 0 at the root, with each before its descendants. */
  index: number;
  /** Each list holds a child's name and then those of its descendants. */
  branches: string[][];
}

/** A node as a tool sees it. One that stands in for an absent node gets its place, but no rooms, storage or own arguments. */
export interface TreeNode<Args = unknown> extends Place {
  args: Args;
  /** Holds what a signed run's `argsByGateway` holds for this gateway. */
  ownArgs: unknown;
  /** This is what `initOnClient` returned. */
  fromClient: unknown;
  /** Lasts from round to round of one run, in memory. */
  storage: Map<string, unknown>;
  rooms: Record<string, WordedState>;
  /** Fires when the hook's time is up, and its result is no longer wanted. */
  signal: AbortSignal;
}

export interface Missing {
  gateway: string;
  reason: string;
}

export interface Round<Args = unknown> {
  args: Args;
  /** Rounds count from 1. */
  number: number;
  /** These are the gateways in the tree, by their `index`. */
  gateways: string[];
}

export interface EndedRound<Args = unknown> extends Round<Args> {
  answered: string[];
  /** This includes gateways that are offline, and so were not in the tree. */
  missing: Missing[];
}

type Soon<Value> = Value | Promise<Value>;

/**
 * Every hook has a default. What passes between nodes is made of numbers, strings, booleans, `null`, bytes, lists
 * and named fields, nested 100 deep at most.
 */
export interface Tool<Args = unknown, Part = unknown, Result = Part, Collated = Result[], Reaped = Collated> {
  /** Throws for bad arguments, on the client and again on each node. Default: takes them as they are. */
  checkArguments?(given: unknown): Soon<Args>;
  /**
   * Throws for a branch's answer that makes no sense, and its sender is then missing. `gateways` are those that it
   * speaks for. Default: takes it as it is, if it is the list that was due or the tool has `collateOnTree`.
   */
  checkCollated?(given: unknown, gateways: string[]): Soon<Collated>;
  initOnClient?(args: Args): unknown;
  /** Makes the root's message. Default: the last round's result, which at first is `undefined`. */
  distributeToTree?(last: Reaped | undefined, round: Round<Args>): Soon<Part>;
  /** Default: what the root collated. */
  reapOnClient?(collated: Collated, round: EndedRound<Args>): Soon<Reaped>;
  /** Default: stops after one round. */
  stopLoop?(reaped: Reaped, round: EndedRound<Args>): Soon<boolean>;

  /** Runs once on each node, before its first round. */
  initOnTree?(args: Args, fromClient: unknown, node: TreeNode<Args>): unknown;
  /**
   * Returns this node's part and then one for each child. Default: copies. A stand-in runs it again for an absent
   * node, so it must give the same parts wherever it runs.
   */
  distributeOnTree?(message: Part, descendants: number[], node: TreeNode<Args>): Soon<Part[]>;
  /** Default: returns its part. */
  onTree?(part: Part, node: TreeNode<Args>): Soon<Result>;
  /** Gets this node's result and then each child's, `undefined` where missing. Default: one flat list of results. */
  collateOnTree?(
    results: [Result | undefined, ...(Collated | undefined)[]],
    node: TreeNode<Args>,
  ): Soon<Collated>;
}

// biome-ignore lint/suspicious/noExplicitAny: the tree carries every tool's values without looking into them.
export type AnyTool = Tool<any, any, any, any, any>;

export async function argumentsOf<Args>(
  tool: Pick<Tool<Args>, 'checkArguments'>,
  given: unknown,
): Promise<Args> {
  return tool.checkArguments ? tool.checkArguments(given) : (given as Args);
}

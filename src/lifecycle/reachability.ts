import type { Marking, Net } from './net.ts';

export const MAX_MARKINGS = 10_000;

export interface Reached {
  /** A count is `Infinity` where steps on the way here can be repeated to raise it at will. */
  marking: Marking;
  total: number;
  /** This is the last step of the shortest way here. */
  step: { transition: string; from: Reached } | undefined;
  predecessors: Reached[];
  /** These are the steps from here, in the model's order. */
  moves: { transition: string; to: Reached }[];
  canFire: boolean;
}

interface Reachability {
  /** The nearest marking comes first. */
  reached: Reached[];
  /** This is false if the walk stopped at `MAX_MARKINGS`. */
  isComplete: boolean;
  /** This is the first marking found to hold more than one on the way to it. */
  growth: { from: Reached; to: Reached } | undefined;
}

/** Runs Karp and Miller's coverability walk, which for a bounded net visits exactly the reachable markings. */
export function explore(net: Net): Reachability {
  const known = new Map<string, Reached>();
  const result: Reachability = { reached: [], isComplete: true, growth: undefined };
  const add = (marking: Marking, step: Reached['step']): Reached => {
    const canFire = net.transitions.some((transition) => transition.isEnabled(marking));
    const node = { marking, total: totalOf(marking), step, predecessors: [], moves: [], canFire };
    known.set(marking.join(), node);
    result.reached.push(node);
    return node;
  };
  add(net.initialMarking(), undefined);

  for (const from of result.reached) {
    for (const transition of net.transitions) {
      if (!transition.isEnabled(from.marking)) continue;
      const marking = from.marking.slice();
      transition.fire(marking);
      let to = known.get(marking.join());
      const covered = to ? undefined : widen(marking, from);
      if (covered) to = known.get(marking.join());
      if (!to && known.size === MAX_MARKINGS) return { ...result, isComplete: false };
      to ??= add(marking, { transition: transition.name, from });
      if (covered) result.growth ??= { from: covered, to };
      to.predecessors.push(from);
      from.moves.push({ transition: transition.name, to });
    }
  }
  return result;
}

export function pathTo(node: Reached): string[] {
  const path: string[] = [];
  for (let { step } = node; step; step = step.from.step) path.push(step.transition);
  return path.reverse();
}

/** A marking with more than an ancestor's tokens can repeat the steps between, gaining each time. */
function widen(marking: Marking, parent: Reached): Reached | undefined {
  const total = totalOf(marking);
  for (let ancestor: Reached | undefined = parent; ancestor; ancestor = ancestor.step?.from) {
    if (ancestor.total >= total && Number.isFinite(total)) continue;
    if (!ancestor.marking.every((tokens, place) => tokens <= (marking[place] ?? 0))) continue;
    for (const [place, tokens] of ancestor.marking.entries()) {
      if (tokens !== marking[place]) marking[place] = Number.POSITIVE_INFINITY;
    }
    return ancestor;
  }
  return undefined;
}

function totalOf(marking: Marking): number {
  return marking.reduce((sum, tokens) => sum + tokens, 0);
}

import { InputError } from '../common/errors.ts';
import type { Marking, Net, Transition } from './net.ts';
import { explore, MAX_MARKINGS, pathTo, type Reached } from './reachability.ts';

/** A flaw's `witness` is the transitions to fire, from the start, to see it. */
export type Flaw = { message: string; witness: string[] } & (
  | { kind: 'unbounded'; repeat: string[] }
  | { kind: 'dead'; transition: string }
  | { kind: 'deadlock' | 'livelock' | 'too-large' }
);

export interface Analysis {
  markings: number;
  /** Gives the most tokens that an item can hold, and how it gets them. It is absent if that is endless or unknown. */
  bound: { tokens: number; witness: string[] } | undefined;
  /** There are no flaws if the net is bounded, every transition can fire, and an item can always end. */
  flaws: Flaw[];
}

export function analyse(net: Net): Analysis {
  const { reached, isComplete, growth } = explore(net);
  const finite = reached.filter(({ total }) => Number.isFinite(total));
  const isBounded = isComplete && !growth;
  const deadlock = finite.find(({ canFire, marking }) => !canFire && !net.isFinal(marking));
  const livelock = isBounded && !deadlock ? findEndless(net, reached) : undefined;
  const fullest = finite.reduce((best, node) => (node.total > best.total ? node : best));

  const flaws: Flaw[] = [];
  if (growth) flaws.push(unbounded(net, growth.from, growth.to));
  if (isComplete) flaws.push(...net.transitions.flatMap((transition) => ifDead(transition, reached, finite)));
  else flaws.push({ kind: 'too-large', witness: [], message: `it has over ${MAX_MARKINGS} markings` });
  if (deadlock) flaws.push(stuck('deadlock', net, deadlock));
  if (livelock) flaws.push(stuck('livelock', net, livelock));
  const bound = isBounded ? { tokens: fullest.total, witness: pathTo(fullest) } : undefined;
  return { markings: reached.length, bound, flaws };
}

/** Throws unless the net is without flaw. Returns the most tokens that an item can hold. */
export function checkSound(net: Net): number {
  const { bound, flaws } = analyse(net);
  if (bound && flaws.length === 0) return bound.tokens;
  throw new InputError(`Net ${net.name} is unsound: ${flaws.map(({ message }) => message).join('; ')}`);
}

export function after(witness: readonly string[]): string {
  return witness.length > 0 ? `after ${witness.join(', ')}` : 'at the start';
}

function unbounded(net: Net, from: Reached, to: Reached): Flaw {
  const witness = pathTo(from);
  const repeat = pathTo(to).slice(witness.length);
  const places = net.places.filter((_, place) => !Number.isFinite(to.marking[place])).join(', ');
  const message = `tokens grow without bound in ${places}: ${after(witness)}, repeat ${repeat.join(', ')}`;
  return { kind: 'unbounded', witness, repeat, message };
}

/** No path shows that something never happens, so the witness leads to where it comes nearest. */
function ifDead(transition: Transition, reached: Reached[], finite: Reached[]): Flaw[] {
  if (reached.some(({ marking }) => transition.isEnabled(marking))) return [];
  const lacking = (marking: Marking): [string, number][] =>
    transition.inputs.map(({ place, placeName, weight }) => [
      placeName,
      Math.max(0, weight - (marking[place] ?? 0)),
    ]);
  const distance = ({ marking }: Reached): number => lacking(marking).reduce((sum, [, n]) => sum + n, 0);
  const nearest = finite.reduce((best, node) => (distance(node) < distance(best) ? node : best));
  const witness = pathTo(nearest);
  const lack = listTokens(lacking(nearest.marking));
  const message = `"${transition.name}" can never fire: at best, ${after(witness)}, it lacks ${lack}`;
  return [{ kind: 'dead', transition: transition.name, witness, message }];
}

function stuck(kind: 'deadlock' | 'livelock', net: Net, node: Reached): Flaw {
  const witness = pathTo(node);
  const tokens = listTokens(net.places.map((name, place) => [name, node.marking[place] ?? 0]));
  const fault = kind === 'deadlock' ? 'it deadlocks' : 'it can fire but never end';
  return { kind, witness, message: `${fault} ${after(witness)}, with ${tokens}` };
}

function findEndless(net: Net, reached: Reached[]): Reached | undefined {
  const canEnd = new Set(reached.filter(({ marking }) => net.isFinal(marking)));
  for (const { predecessors } of canEnd) {
    for (const predecessor of predecessors) canEnd.add(predecessor);
  }
  return reached.find((candidate) => !canEnd.has(candidate));
}

export function listTokens(counts: [place: string, tokens: number][]): string {
  const held = counts.filter(([, tokens]) => tokens > 0);
  return held.map(([place, tokens]) => `${tokens} in ${place}`).join(', ') || 'no token';
}

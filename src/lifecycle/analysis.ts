import type { Marking, Net } from './net.ts';

const MOST_MARKINGS = 10_000;

interface Reached {
  marking: Marking;
  /** The shortest way here, for witnesses. */
  path: string[];
  parent: Reached | undefined;
  predecessors: Reached[];
}

/** Walks every reachable marking. Finds nothing if the net is bounded, all can fire, and it can always end. */
export function findFlaws(net: Net): string[] {
  const start: Reached = { marking: net.initialMarking(), path: [], parent: undefined, predecessors: [] };
  const reached = new Map([[start.marking.join(), start]]);
  const neverFired = new Set(net.transitions);

  for (const from of reached.values()) {
    for (const transition of net.transitions.filter((candidate) => candidate.isEnabled(from.marking))) {
      neverFired.delete(transition);
      const marking = from.marking.slice();
      transition.fire(marking);
      let to = reached.get(marking.join());
      if (!to) {
        to = { marking, path: [...from.path, transition.name], parent: from, predecessors: [] };
        if (coversAnAncestor(to)) return [`tokens grow without bound after ${to.path.join(', ')}`];
        if (reached.size === MOST_MARKINGS) return [`it has over ${MOST_MARKINGS} markings`];
        reached.set(marking.join(), to);
      }
      to.predecessors.push(from);
    }
  }

  const flaws = [...neverFired].map(({ name }) => `"${name}" can never fire`);
  const stuck = findStuck(net, [...reached.values()]);
  if (stuck) flaws.push(`it cannot end after ${stuck.path.join(', ') || 'its start'}`);
  return flaws;
}

/** A new marking with at least an ancestor's tokens everywhere can repeat the steps between, gaining each time. */
function coversAnAncestor({ marking, parent }: Reached): boolean {
  for (let ancestor = parent; ancestor; ancestor = ancestor.parent) {
    if (ancestor.marking.every((tokens, place) => tokens <= (marking[place] ?? 0))) return true;
  }
  return false;
}

function findStuck(net: Net, reached: Reached[]): Reached | undefined {
  const canEnd = new Set(reached.filter(({ marking }) => net.isFinal(marking)));
  for (const { predecessors } of canEnd) {
    for (const predecessor of predecessors) canEnd.add(predecessor);
  }
  return reached.find((candidate) => !canEnd.has(candidate));
}

import { checkSound } from './analysis.ts';
import { Net, type NetModel } from './net.ts';
import { explore, type Reached } from './reachability.ts';

const MAX_FIRINGS = 1000;

/** Describes what a transition means for an item. */
export interface Behaviour<Item> {
  /** Chooses among transitions that have their tokens. Absent means always. */
  when?(item: Item): boolean;
  /** Runs as the transition fires. */
  act?(item: Item): void;
}

interface Move<Name extends string, Item> {
  name: Name;
  behaviour: Behaviour<Item>;
  to: Stage<Name, Item>;
}

/** A marking, with the moves out of it. The net is bounded, so each is worked out once for all items. */
interface Stage<Name extends string, Item> {
  isFinal: boolean;
  moves: Move<Name, Item>[];
}

/** Runs an item from start to end in one call. It only counts tokens, as nobody can look in between. */
export class LifeCycle<Name extends string, Item> {
  readonly net: Net<Name>;
  private readonly start: Stage<Name, Item>;

  constructor(model: NetModel<Name>, behaviours: Partial<Record<NoInfer<Name>, Behaviour<Item>>>) {
    this.net = new Net(model);
    checkSound(this.net);
    const stages = new Map<Reached, Stage<Name, Item>>();
    for (const node of explore(this.net).reached)
      stages.set(node, { isFinal: this.net.isFinal(node.marking), moves: [] });
    for (const [{ moves }, stage] of stages) {
      stage.moves = moves.map(({ transition, to }) => {
        const { when, act } = behaviours[transition as Name] ?? {};
        return { name: transition as Name, behaviour: { when, act }, to: stages.get(to) as typeof stage };
      });
    }
    [this.start] = [...stages.values()] as [Stage<Name, Item>];
  }

  /** Fires the first willing transition, in the model's order, until the item ends. Returns those fired. */
  run(item: Item): Name[] {
    const path: Name[] = [];
    for (let stage = this.start; !stage.isFinal; ) {
      const move = stage.moves.find(({ behaviour }) => behaviour.when?.(item) ?? true);
      if (!move || path.length === MAX_FIRINGS) {
        throw new Error(`An item of net ${this.net.name} is stuck after ${path.at(-1) ?? 'its start'}`);
      }
      path.push(move.name);
      move.behaviour.act?.(item);
      stage = move.to;
    }
    return path;
  }
}

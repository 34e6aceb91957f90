import { checkSound } from './analysis.ts';
import { type Marking, Net, type NetModel } from './net.ts';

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

  constructor(
    model: NetModel<Name>,
    private readonly behaviours: Partial<Record<NoInfer<Name>, Behaviour<Item>>>,
  ) {
    this.net = new Net(model);
    checkSound(this.net);
    this.start = this.buildStages();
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

  /** Returns the first stage. It avoids recursion, as the way to a marking can be thousands of steps long. */
  private buildStages(): Stage<Name, Item> {
    const { net } = this;
    const known = new Map<string, { marking: Marking; stage: Stage<Name, Item> }>();
    const stageOf = (marking: Marking): Stage<Name, Item> => {
      const stage = known.get(marking.join())?.stage ?? { isFinal: net.isFinal(marking), moves: [] };
      known.set(marking.join(), { marking, stage });
      return stage;
    };
    const start = stageOf(net.initialMarking());
    for (const { marking, stage } of known.values()) {
      for (const transition of net.transitions.filter((each) => each.isEnabled(marking))) {
        const next = marking.slice();
        transition.fire(next);
        const { when, act } = this.behaviours[transition.name] ?? {};
        stage.moves.push({ name: transition.name, behaviour: { when, act }, to: stageOf(next) });
      }
    }
    return start;
  }
}

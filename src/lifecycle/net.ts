import { InputError } from '../common/errors.ts';

export const CREATED = 'Created';
export const TERMINATED = 'Terminated';

/** One place, or places with their arc weights. */
export type Arcs = string | Readonly<Record<string, number>>;

export interface TransitionModel {
  from: Arcs;
  to: Arcs;
  /** Each firing starts an item in the model of this name, which is how nets are composed. */
  starts?: string | undefined;
}

/** A Petri net as plain data. An item starts as one token in `Created`, and ends with all in `Terminated`. */
export interface NetModel<Name extends string = string> {
  name: string;
  /** Besides `Created` and `Terminated`, which every net has. */
  places: readonly string[];
  transitions: Readonly<Record<Name, TransitionModel>>;
}

/** Token counts, in the order of `Net.places`. */
export type Marking = number[];

export interface Arc {
  readonly place: number;
  readonly placeName: string;
  readonly weight: number;
}

export class Transition<Name extends string = string> {
  constructor(
    readonly name: Name,
    readonly inputs: readonly Arc[],
    readonly outputs: readonly Arc[],
    readonly starts: string | undefined,
  ) {}

  isEnabled(marking: Readonly<Marking>): boolean {
    for (const { place, weight } of this.inputs) {
      if ((marking[place] ?? 0) < weight) return false;
    }
    return true;
  }

  fire(marking: Marking): void {
    if (!this.isEnabled(marking)) throw new Error(`"${this.name}" lacks the tokens to fire`);
    for (const { place, weight } of this.inputs) marking[place] = (marking[place] ?? 0) - weight;
    for (const { place, weight } of this.outputs) marking[place] = (marking[place] ?? 0) + weight;
  }
}

/** A model with its names resolved. */
export class Net<Name extends string = string> {
  readonly name: string;
  readonly places: readonly string[];
  readonly transitions: readonly Transition<Name>[];

  constructor(readonly model: NetModel<Name>) {
    this.name = model.name;
    this.places = [CREATED, TERMINATED, ...model.places];
    if (new Set(this.places).size < this.places.length)
      throw new InputError(`Net ${this.name} names a place twice`);
    this.transitions = (Object.keys(model.transitions) as Name[]).map((name) => {
      const { from, to, starts } = model.transitions[name];
      const inputs = this.resolve(name, from);
      if (inputs.length === 0) this.refuse(name, 'takes from no place');
      if (inputs.some(({ placeName }) => placeName === TERMINATED))
        this.refuse(name, `takes from ${TERMINATED}`);
      return new Transition(name, inputs, this.resolve(name, to), starts);
    });
  }

  initialMarking(): Marking {
    return this.places.map((place) => (place === CREATED ? 1 : 0));
  }

  /** Tokens in `Terminated`, and none left behind. */
  isFinal(marking: Readonly<Marking>): boolean {
    return marking.every((tokens, place) => tokens > 0 === (this.places[place] === TERMINATED));
  }

  private resolve(transition: string, arcs: Arcs): Arc[] {
    return Object.entries(typeof arcs === 'string' ? { [arcs]: 1 } : arcs).map(([placeName, weight]) => {
      const place = this.places.indexOf(placeName);
      if (place < 0) this.refuse(transition, `names an unknown place, "${placeName}"`);
      if (!Number.isInteger(weight) || weight < 1) this.refuse(transition, `has an arc of weight ${weight}`);
      return { place, placeName, weight };
    });
  }

  private refuse(transition: string, fault: string): never {
    throw new InputError(`Transition "${transition}" of net ${this.name} ${fault}`);
  }
}

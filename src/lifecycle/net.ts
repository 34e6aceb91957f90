export const CREATED = 'Created';
export const TERMINATED = 'Terminated';

/** One place, or places with their arc weights. */
export type Arcs = string | Readonly<Record<string, number>>;

/** A Petri net as plain data. An item starts as one token in `Created` and ends as one in `Terminated`. */
export interface NetModel<Name extends string = string> {
  name: string;
  /** Besides `Created` and `Terminated`, which every net has. */
  places: readonly string[];
  transitions: Readonly<Record<Name, { from: Arcs; to: Arcs }>>;
}

/** Token counts, in the order of `Net.places`. */
export type Marking = number[];

interface Arc {
  readonly place: number;
  readonly weight: number;
}

export class Transition<Name extends string = string> {
  constructor(
    readonly name: Name,
    readonly inputs: readonly Arc[],
    readonly outputs: readonly Arc[],
  ) {}

  isEnabled(marking: Readonly<Marking>): boolean {
    for (const { place, weight } of this.inputs) {
      if ((marking[place] ?? 0) < weight) return false;
    }
    return true;
  }

  /** The only way that tokens move, so none is made or lost against the arc weights. */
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
  private readonly start: Marking;

  constructor(model: NetModel<Name>) {
    this.name = model.name;
    this.places = [CREATED, TERMINATED, ...model.places];
    if (new Set(this.places).size < this.places.length)
      throw new Error(`Net ${this.name} names a place twice`);
    this.start = this.places.map((place) => (place === CREATED ? 1 : 0));
    this.transitions = (Object.keys(model.transitions) as Name[]).map((name) => {
      const { from, to } = model.transitions[name];
      return new Transition(name, this.resolve(name, from), this.resolve(name, to));
    });
  }

  initialMarking(): Marking {
    return this.start.slice();
  }

  /** One token in `Terminated`, and none left behind. */
  isFinal(marking: Readonly<Marking>): boolean {
    return marking.every((tokens, place) => tokens === (this.places[place] === TERMINATED ? 1 : 0));
  }

  private resolve(transition: string, arcs: Arcs): Arc[] {
    return Object.entries(typeof arcs === 'string' ? { [arcs]: 1 } : arcs).map(([name, weight]) => {
      const place = this.places.indexOf(name);
      const label = `Transition "${transition}" of net ${this.name}`;
      if (place < 0) throw new Error(`${label} names an unknown place, "${name}"`);
      if (!Number.isInteger(weight) || weight < 1) throw new Error(`${label} has an arc of weight ${weight}`);
      return { place, weight };
    });
  }
}

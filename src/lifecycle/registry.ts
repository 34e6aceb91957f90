import * as v from 'valibot';
import { InputError, messageOf } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import { checkSound } from './analysis.ts';
import { describeFiring, type Firing } from './firing.ts';
import type { Dealer } from './item.ts';
import {
  countsOf,
  fire,
  hasEnded,
  type Item,
  type ItemName,
  newItem,
  oldestFirst,
  preferring,
  retag,
} from './item.ts';
import { type ItemStore, ItemTable, memoryStore } from './item-table.ts';
import { itemId, MAX_TOKENS } from './model.ts';
import { Net, type NetModel, type Transition } from './net.ts';
import { FiringSubscriptions, type Handler, type Subscription } from './subscriptions.ts';
import { checkedTags, NO_TAGS, type Tags } from './tags.ts';

const DEFAULT_MAX_ITEMS = 10_000;

export interface RegistryOptions {
  /** Changes ride with its next commit. Default: memory. */
  store?: ItemStore;
  /** Hears what a guard or handler throws. Default: a process warning. */
  onError?(error: unknown, firing: Firing): void;
}

export interface ModelOptions<Name extends string = string> {
  /** Gives each transition its dealer. Default: `oldestFirst`. */
  dealers?: Partial<Record<Name, Dealer>>;
  mostItems?: number;
}

export interface Publication extends ItemName {
  transition: string;
  /** These are set on the tokens that come out. */
  tags?: Tags | undefined;
  /** This replica must be among the tokens taken. It takes the dealer's place. */
  replica?: number | undefined;
  dealer?: Dealer | undefined;
  /** This is the id of the item that a composition starts. Default: this item's. */
  newItem?: string | undefined;
  /** Names another process, on whose behalf this is published. */
  publisher?: string | undefined;
}

interface System {
  net: Net;
  items: ItemTable;
  transitions: Map<string, { transition: Transition; dealer: Dealer }>;
}

/** Holds a marking for each data item. A call that throws has changed nothing. */
export class Registry {
  private readonly systems = new Map<string, System>();
  private readonly store: ItemStore;
  private readonly subscriptions: FiringSubscriptions;

  constructor({ store = memoryStore(), onError = warn }: RegistryOptions = {}) {
    this.store = store;
    this.subscriptions = new FiringSubscriptions(onError);
  }

  get nets(): Net[] {
    return [...this.systems.values()].map(({ net }) => net);
  }

  /** Refuses a model that is unsound. */
  define<Name extends string>(model: NetModel<Name>, options: ModelOptions<NoInfer<Name>> = {}): this {
    const { name } = model;
    if (this.systems.has(name)) throw new InputError(`There is already a model named ${name}.`);
    const net = new Net(model);
    const tokens = checkSound(net);
    if (tokens > MAX_TOKENS)
      throw new InputError(`An item of ${name} can hold ${tokens} tokens, and the limit is ${MAX_TOKENS}.`);
    const dealers = new Map(Object.entries<Dealer | undefined>(options.dealers ?? {}));
    const transitions: System['transitions'] = new Map();
    for (const transition of net.transitions)
      transitions.set(transition.name, { transition, dealer: dealers.get(transition.name) ?? oldestFirst });
    for (const transition of dealers.keys()) find(transitions, transition, `${name} has no transition`);
    const items = new ItemTable(this.store, name, options.mostItems ?? DEFAULT_MAX_ITEMS);
    this.systems.set(name, { net, items, transitions });
    return this;
  }

  /** Puts a new item's token in `Created`. Publishing on an unknown id does this too. */
  create(name: ItemName, { tags, origin }: { tags?: Tags; origin?: ItemName } = {}): Item {
    const item = this.begin(name, checkedTags(tags), origin);
    this.save(item);
    return item;
  }

  publish(publication: Publication): Firing {
    const { system, item: id, replica, publisher } = publication;
    const { items, transitions } = this.system(system);
    const { transition, dealer } = find(transitions, publication.transition, `${system} has no transition`);
    const { item, inputs, outputs } = fire(
      items.get(id) ?? this.begin(publication, NO_TAGS),
      transition,
      replica === undefined ? (publication.dealer ?? dealer) : preferring((each) => each.replica === replica),
      checkedTags(publication.tags),
    );
    if (replica !== undefined && !inputs.some((token) => token.replica === replica))
      throw new InputError(`Replica ${replica} is in no place that "${transition.name}" takes from.`);
    const started = this.compose(transition, publication, (outputs[0] ?? inputs[0])?.tags ?? NO_TAGS);

    items.save(item);
    if (started) this.save(started);
    const firing: Firing = {
      system,
      item: id,
      transition: transition.name,
      inputs,
      outputs,
      marking: Object.fromEntries(countsOf(item.tokens)),
      hasEnded: hasEnded(item),
      ...(publisher !== undefined && { publisher }),
      ...(started && { started: started.tokens[0] }),
    };
    this.subscriptions.tell(firing);
    return firing;
  }

  /** Gives nothing for an item that has not begun, or has ended. */
  query({ system, item }: ItemName): Item | undefined {
    return this.system(system).items.get(item);
  }

  /** Lists a model's living items. It looks at every key in the store. */
  items(system: string): Item[] {
    return this.system(system).items.all();
  }

  /** Returns the living items that were composed from this one. */
  derivedFrom({ system, item }: ItemName): Item[] {
    const all = [...this.systems.values()].flatMap(({ items }) => items.all());
    return all.filter(({ origin }) => origin?.system === system && origin.item === item);
  }

  /** Changes the tags of some replicas, or of all, without firing. */
  tag(name: ItemName, tags: Tags, replicas?: readonly number[]): void {
    this.save(retag(this.living(name), checkedTags(tags), replicas));
  }

  /** Forgets an item that will never end, such as one whose model has changed under it. */
  discard(name: ItemName): void {
    this.system(name.system).items.delete(this.living(name).item);
  }

  /** The handler runs as the transition fires, before any commit. Returns a function that unsubscribes. */
  subscribe(subscription: Subscription, handler: Handler): () => void {
    if (subscription.system !== undefined) this.checkNames(subscription.system, subscription.transition);
    return this.subscriptions.add(subscription, handler);
  }

  /** Writes a line for each firing, until the function returned is called. */
  trace(write: (line: string) => void): () => void {
    return this.subscribe({}, (firing) => write(describeFiring(firing)));
  }

  /** Throws, with a hint, unless there is such a model and such a transition in it. */
  checkNames(system: string, transition?: string): void {
    const { transitions } = this.system(system);
    if (transition !== undefined) find(transitions, transition, `${system} has no transition`);
  }

  private compose({ name, starts }: Transition, publication: Publication, tags: Tags): Item | undefined {
    const { system, item, newItem } = publication;
    if (starts === undefined && newItem !== undefined) throw new InputError(`"${name}" starts no new item.`);
    if (starts === undefined) return undefined;
    if (starts === system && (newItem ?? item) === item)
      throw new InputError(`"${name}" starts an item in its own model, so it needs a new id.`);
    return this.begin({ system: starts, item: newItem ?? item }, tags, publication);
  }

  private begin(name: ItemName, tags: Tags, origin?: ItemName): Item {
    const [issue] = v.safeParse(itemId, name.item).issues ?? [];
    if (issue) throw new InputError(`An item's id ${issue.message}.`);
    this.system(name.system).items.checkRoomFor(name.item);
    return newItem(name, tags, origin);
  }

  private living(name: ItemName): Item {
    const item = this.query(name);
    if (!item) throw new InputError(`${name.system} has no item "${name.item}".`);
    return item;
  }

  private save(item: Item): void {
    this.system(item.system).items.save(item);
  }

  private system(name: string): System {
    return find(this.systems, name, 'There is no model');
  }
}

export function find<Value>(known: ReadonlyMap<string, Value>, name: string, lack: string): Value {
  const value = known.get(name);
  if (value !== undefined) return value;
  const hint = known.size > 0 ? ` ${suggest(name, [...known.keys()])}` : '';
  throw new InputError(`${lack} "${name}".${hint}`);
}

function warn(error: unknown, { system, transition }: Firing): void {
  process.emitWarning(`A handler of "${transition}" in ${system} failed: ${messageOf(error)}`);
}

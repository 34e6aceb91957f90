import { InputError } from '../common/errors.ts';
import { CREATED, TERMINATED, type Transition } from './net.ts';
import { MAX_TAG_BYTES, mergeTags, NO_TAGS, type Tags } from './tags.ts';

export interface ItemName {
  /** Names the item's model. */
  readonly system: string;
  readonly item: string;
}

export interface Token extends ItemName {
  /** Replicas count from 1, and no number is used twice in an item's life. */
  readonly replica: number;
  readonly place: string;
  readonly tags: Tags;
}

/** One data item's marking. It is never changed in place. */
export interface Item extends ItemName {
  /** The tokens are in the order that they came to their places. */
  readonly tokens: readonly Token[];
  readonly lastReplica: number;
  /** Holds the item that this one was composed from. */
  readonly origin?: ItemName;
}

/** Describes one input arc of a transition that is about to fire. */
export interface Offer {
  transition: string;
  place: string;
  /** The dealer must choose this many, which is the arc's weight. */
  count: number;
  /** These are the tokens in the place, oldest first. */
  tokens: readonly Token[];
}

/** Chooses exactly `count` of the tokens offered. Any other answer is refused, and nothing moves. */
export type Dealer = (offer: Offer) => readonly Token[];

interface TokenMove {
  item: Item;
  inputs: readonly Token[];
  outputs: readonly Token[];
}

export function newItem({ system, item }: ItemName, tags: Tags, origin?: ItemName): Item {
  const tokens = [tokenOf({ system, item }, 1, CREATED, mergeTags(NO_TAGS, tags))];
  const created = { system, item, tokens, lastReplica: 1 };
  if (tags !== NO_TAGS) checkSize(tokens);
  return origin ? { ...created, origin: { system: origin.system, item: origin.item } } : created;
}

export function hasEnded({ tokens }: Item): boolean {
  return tokens.every(({ place }) => place === TERMINATED);
}

/**
 * The dealer only picks the inputs, and the outputs are made here from the arcs, so no dealer can mint or
 * lose a token. Spare outputs are replicas of the first input, and spare inputs hand their tags on.
 */
export function fire(item: Item, transition: Transition, dealer: Dealer, tags: Tags): TokenMove {
  const inputs = deal(item, transition, dealer);
  const spare = inputs.slice();
  const slots: { place: string; token: Token | undefined }[] = [];
  // A token stays in a place that the transition both takes from and gives to.
  for (const { placeName: place, weight } of transition.outputs) {
    for (let count = 0; count < weight; count++) {
      const index = spare.findIndex((token) => token.place === place);
      slots.push({ place, token: index < 0 ? undefined : spare.splice(index, 1)[0] });
    }
  }
  for (const slot of slots) slot.token ??= spare.shift();

  let { lastReplica } = item;
  const inherited = spare.reduce((all, token) => mergeTags(all, token.tags), NO_TAGS);
  const outputs = slots.map(({ place, token }) => {
    const own = (token ?? inputs[0])?.tags ?? NO_TAGS;
    const joined = inherited === NO_TAGS ? own : mergeTags(inherited, own);
    return tokenOf(item, token?.replica ?? ++lastReplica, place, mergeTags(joined, tags));
  });
  const tokens = item.tokens.filter((token) => !inputs.includes(token)).concat(outputs);
  if (tags !== NO_TAGS || outputs.length !== inputs.length) checkSize(tokens);
  return { item: { ...item, tokens, lastReplica }, inputs, outputs };
}

/** Changes the tags of some replicas, or of all, and moves nothing. */
export function retag(item: Item, tags: Tags, replicas?: readonly number[]): Item {
  const tokens = item.tokens.map((token) => {
    if (replicas && !replicas.includes(token.replica)) return token;
    return tokenOf(item, token.replica, token.place, mergeTags(token.tags, tags));
  });
  checkSize(tokens);
  return { ...item, tokens };
}

export function countsOf(tokens: readonly Token[]): [place: string, tokens: number][] {
  const counts = new Map<string, number>();
  for (const { place } of tokens) counts.set(place, (counts.get(place) ?? 0) + 1);
  return [...counts];
}

function tokenOf({ system, item }: ItemName, replica: number, place: string, tags: Tags): Token {
  return Object.freeze({ system, item, replica, place, tags });
}

function checkSize(tokens: readonly Token[]): void {
  let bytes = 0;
  for (const { tags } of tokens) {
    if (tags !== NO_TAGS) bytes += Buffer.byteLength(JSON.stringify(tags));
    if (bytes > MAX_TAG_BYTES)
      throw new InputError(`An item's tags may take ${MAX_TAG_BYTES} bytes at most, over all its tokens.`);
  }
}

/** Chooses the tokens that a firing takes, arc by arc. */
function deal(item: Item, transition: Transition, dealer: Dealer): Token[] {
  const inputs: Token[] = [];
  for (const { placeName: place, weight: count } of transition.inputs) {
    const tokens = item.tokens.filter((token) => token.place === place);
    if (tokens.length < count) {
      const lack = `it needs ${count} in ${place}, which holds ${tokens.length}`;
      throw new InputError(`"${transition.name}" cannot fire on ${item.system} "${item.item}": ${lack}.`);
    }
    // Those read back from disk are not frozen yet.
    const offered = tokens.map((token) => Object.freeze(token));
    const chosen = [...dealer({ transition: transition.name, place, count, tokens: offered })];
    const isFair = chosen.every((token, index) => tokens.includes(token) && chosen.indexOf(token) === index);
    if (chosen.length !== count || !isFair)
      throw new Error(`The dealer of "${transition.name}" must choose ${count} of the tokens in ${place}.`);
    inputs.push(...chosen);
  }
  return inputs;
}

export const oldestFirst: Dealer = ({ tokens, count }) => tokens.slice(0, count);
export const newestFirst: Dealer = ({ tokens, count }) => tokens.slice(-count).reverse();

/** Takes the tokens that pass a test before any others. */
export function preferring(isWanted: (token: Token) => boolean): Dealer {
  return ({ tokens, count }) =>
    [...tokens.filter(isWanted), ...tokens.filter((token) => !isWanted(token))].slice(0, count);
}

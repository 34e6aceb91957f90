import { InputError } from '../common/errors.ts';
import type { Item, Token } from './item.ts';
import type { Transition } from './net.ts';

/** One input arc of a transition that is about to fire. */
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

export const oldestFirst: Dealer = ({ tokens, count }) => tokens.slice(0, count);
export const newestFirst: Dealer = ({ tokens, count }) => tokens.slice(-count).reverse();

/** Takes the tokens that pass a test before any others. */
export function preferring(isWanted: (token: Token) => boolean): Dealer {
  return ({ tokens, count }) =>
    [...tokens.filter(isWanted), ...tokens.filter((token) => !isWanted(token))].slice(0, count);
}

/** The tokens that a firing takes, arc by arc. */
export function deal(item: Item, transition: Transition, dealer: Dealer): Token[] {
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

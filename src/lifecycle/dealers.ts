import type { Dealer, Token } from './item.ts';

export const oldestFirst: Dealer = ({ tokens, count }) => tokens.slice(0, count);
export const newestFirst: Dealer = ({ tokens, count }) => tokens.slice(-count).reverse();

/** Takes the tokens that pass a test before any others. */
export function preferring(isWanted: (token: Token) => boolean): Dealer {
  return ({ tokens, count }) =>
    [...tokens.filter(isWanted), ...tokens.filter((token) => !isWanted(token))].slice(0, count);
}

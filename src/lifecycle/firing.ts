import { listTokens } from './analysis.ts';
import type { ItemName, Token } from './item.ts';

/** Describes one published transition, as plain JSON data. */
export interface Firing extends ItemName {
  readonly transition: string;
  /** This is absent when this process published the firing. */
  readonly publisher?: string;
  readonly inputs: readonly Token[];
  readonly outputs: readonly Token[];
  /** Holds the first token of the item that a composition started. */
  readonly started?: Token;
  /** Counts the tokens in each place after the firing. */
  readonly marking: Readonly<Record<string, number>>;
  readonly hasEnded: boolean;
}

/** What is left out matches everything. */
export interface Selection {
  system?: string | undefined;
  transition?: string | undefined;
  item?: string | undefined;
}

export function isSelected(
  { system, transition, item }: Selection,
  firing: ItemName & { transition: string },
): boolean {
  return (
    (system ?? firing.system) === firing.system &&
    (transition ?? firing.transition) === firing.transition &&
    (item ?? firing.item) === firing.item
  );
}

/** Formats a firing as one line of a trace. */
export function describeFiring(firing: Firing): string {
  const { system, item, transition, inputs, outputs, started, marking } = firing;
  const list = (tokens: readonly Token[]): string =>
    tokens.map(({ place, replica }) => `${place}#${replica}`).join(' ');
  const start = started ? `, starts ${started.system} ${started.item}` : '';
  const left = listTokens(Object.entries(marking));
  return `${system} ${item} ${transition}: ${list(inputs)} -> ${list(outputs)}${start}; leaves ${left}`;
}

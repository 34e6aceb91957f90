import type { ChainedRooms } from '../config/chain-options.ts';
import type { Sample } from '../drivers/sample.ts';
import type { Stream } from '../oplets/stream.ts';

export interface ChainedSensor {
  name: string;
  /** Begins the names of its oplets. */
  label: string;
  medianOf: number;
}

/** A room's own steps, with their modules loaded. */
export interface Chain {
  /** Differs when the steps do, or the text of a module. */
  readonly version: string;
  /** Adds the steps to one sensor's curated samples. */
  extend(samples: Stream<Sample>, sensor: ChainedSensor): Stream<Sample>;
}

/** By room. A room with no chain of its own is absent. */
export type Chains = ReadonlyMap<string, Chain>;

/** Throws an `InputError` for a module that cannot be used. A site with no chain loads nothing. */
export async function loadChains(rooms: ChainedRooms): Promise<Chains> {
  const chains = new Map<string, Chain>();
  for (const [name, { chain }] of Object.entries(rooms)) {
    if (chain) chains.set(name, await (await import('./chain-steps.ts')).loadChain(name, chain));
  }
  return chains;
}

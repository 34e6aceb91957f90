import { checkCount } from './checks.ts';

const DEFAULT_MAX_KEYS = 10_000;

export interface KeyOptions<Tuple, Key> {
  /** Tuples with different keys are kept apart. Keys compare as in a `Map`. */
  key?: (tuple: Tuple) => Key;
  /** Bounds the state that keys take up. */
  mostKeys?: number;
}

export function maxKeysOf({ mostKeys = DEFAULT_MAX_KEYS }: { mostKeys?: number }): number {
  return checkCount('mostKeys', mostKeys);
}

/** Holds state by key. Past `maxKeys`, the tenth of the keys that have been quiet longest are forgotten. */
export class Keyed<Key, State> {
  /** The least recently used key comes first. */
  readonly states = new Map<Key, State>();
  private lastKey: Key | undefined;

  constructor(
    private readonly maxKeys: number,
    private readonly create: (key: Key) => State,
    private readonly onForget: (state: State) => void,
  ) {}

  use(key: Key): State {
    const known = this.states.get(key);
    if (known && key === this.lastKey) return known;
    const state = known ?? this.create(key);
    this.states.delete(key);
    this.states.set(key, state);
    this.lastKey = key;
    if (this.states.size > this.maxKeys) this.forgetQuietest();
    return state;
  }

  /** Many keys go at once, because a `Map` must step over its deleted entries to find its first. */
  private forgetQuietest(): void {
    for (const [key, state] of this.states) {
      if (this.states.size <= Math.ceil(0.9 * this.maxKeys)) return;
      this.states.delete(key);
      this.onForget(state);
    }
  }
}

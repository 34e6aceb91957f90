/** A device that is told a level from 0 to 1, and gets there by itself. No call waits or throws. */
export interface LevelOutput {
  /** Why the last level may not have reached the device, if it may not. */
  readonly fault: string | undefined;
  /** Keeps the device at this level from now on. Calling again with the same level costs nothing. */
  set(level: number): void;
  /** Sends nothing more until the next `set`, and stops a cover that may be moving. */
  release(): void;
  /** Ends all resending. Resolves once the last level has been delivered, or given up on. */
  close(): Promise<void>;
}

/** An output that drives nothing, and tells `onSet` of each level. */
export function virtualLevel(onSet: (level: number) => void): LevelOutput {
  return { fault: undefined, set: onSet, release() {}, close: () => Promise.resolve() };
}

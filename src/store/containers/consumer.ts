export interface Consumer {
  /** What it had not finished stays in the store. */
  close(): void;
}

/** A destination for batches. `write` resolves once it has confirmed every item. */
export interface Sink {
  write(items: readonly unknown[]): Promise<unknown>;
}

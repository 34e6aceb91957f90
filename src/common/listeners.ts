export class Listeners<Heard extends unknown[] = []> {
  private readonly listeners = new Set<(...heard: Heard) => void>();

  /** Returns a function that stops the listening. */
  add(listener: (...heard: Heard) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  tell(...heard: Heard): void {
    for (const listener of this.listeners) listener(...heard);
  }
}

/** Lets any number wait for the next time that something happens. */
export class Notifier {
  private next: Promise<void> | undefined;
  private resolve: (() => void) | undefined;

  wait(): Promise<void> {
    this.next ??= new Promise((resolve) => {
      this.resolve = resolve;
    });
    return this.next;
  }

  fire(): void {
    this.resolve?.();
    this.next = undefined;
    this.resolve = undefined;
  }
}

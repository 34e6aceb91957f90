import type { LinkMeter, Mark } from './link-meter.ts';

/** Sends one message, and resolves when the broker has answered either way. */
type Send = () => Promise<void>;

/**
 * Orders the acknowledged messages of one connection. Commands go first, but nothing overtakes bytes that are
 * already in a socket or a router. So the window of routine messages in flight shrinks when round trips grow.
 */
export class SendQueue {
  /** The broker sets this limit when it accepts the connection. */
  maxInFlight = 0;
  private readonly commands = new Set<Send>();
  private readonly routine = new Set<Send>();
  private inFlight = 0;
  private window = 1;

  constructor(private readonly meter: LinkMeter) {}

  addRoutine(send: Send): void {
    this.routine.add(send);
    this.pump();
  }

  addCommand(send: Send): void {
    this.commands.add(send);
    this.pump();
  }

  /** Returns whether the command was still waiting. */
  withdraw(send: Send): boolean {
    return this.commands.delete(send);
  }

  clear(): void {
    this.commands.clear();
    this.routine.clear();
  }

  private pump(): void {
    this.sendFrom(this.commands, this.maxInFlight);
    this.sendFrom(this.routine, this.window);
  }

  private sendFrom(waiting: Set<Send>, limit: number): void {
    if (this.inFlight >= limit) return;
    for (const send of waiting) {
      const sent = this.meter.mark();
      waiting.delete(send);
      this.inFlight += 1;
      void send().then(() => this.noteAnswer(sent));
      if (this.inFlight >= limit) return;
    }
  }

  private noteAnswer(sent: Mark): void {
    this.inFlight -= 1;
    if (this.meter.wasQueued(sent)) this.window = Math.max(1, this.window - 1);
    // A window that is not full has shown nothing about the link.
    else if (this.routine.size > 0) this.window = Math.min(this.maxInFlight, this.window + 1);
    this.pump();
  }
}

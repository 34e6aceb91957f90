import type { Clock } from '../time/clock.ts';

/** The longest that routine messages should keep a command waiting on the wire. */
const MAX_QUEUEING_MS = 100;

/** Sends one message, and resolves when the broker has answered either way. */
type Send = () => Promise<void>;

/**
 * Orders the acknowledged messages of one connection. Commands go first, but nothing overtakes bytes that are
 * already in a socket or a router. So the window of routine messages in flight shrinks when round trips grow.
 */
export class SendQueue {
  /** The broker's limit, which is known once it has accepted the connection. */
  maxInFlight = 0;
  private readonly commands = new Set<Send>();
  private readonly routine = new Set<Send>();
  private inFlight = 0;
  private window = 1;
  private minRoundTripMs = Number.POSITIVE_INFINITY;

  constructor(private readonly clock: Clock) {}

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
      const sentAtMs = this.clock.monotonicMs();
      waiting.delete(send);
      this.inFlight += 1;
      void send().then(() => this.noteAnswer(this.clock.monotonicMs() - sentAtMs));
      if (this.inFlight >= limit) return;
    }
  }

  private noteAnswer(roundTripMs: number): void {
    this.inFlight -= 1;
    this.minRoundTripMs = Math.min(this.minRoundTripMs, roundTripMs);
    if (roundTripMs > this.minRoundTripMs + MAX_QUEUEING_MS) this.window = Math.max(1, this.window - 1);
    // A window that is not full has shown nothing about the link.
    else if (this.routine.size > 0) this.window = Math.min(this.maxInFlight, this.window + 1);
    this.pump();
  }
}

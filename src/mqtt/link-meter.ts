import type { Clock } from '../time/clock.ts';

/** This is the longest that routine messages should keep a command waiting on the wire. */
const MAX_QUEUEING_MS = 100;
/** An answer that comes behind this much was delayed by a flood on its way in, and the link is not slow. */
const FLOOD_BYTES = 64 * 1024;

/** A mark is a moment on one connection. */
export interface Mark {
  atMs: number;
  bytesRead: number;
}

/** Tells from round trips whether messages are queueing on their way to the broker. */
export class LinkMeter {
  private minRoundTripMs = Number.POSITIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly socket: { readonly bytesRead: number },
  ) {}

  mark(): Mark {
    return { atMs: this.clock.monotonicMs(), bytesRead: this.socket.bytesRead };
  }

  /** Call it when the broker answers what was sent at `sent`. It says whether that took longer than the link needs. */
  wasQueued(sent: Mark): boolean {
    const roundTripMs = this.clock.monotonicMs() - sent.atMs;
    this.minRoundTripMs = Math.min(this.minRoundTripMs, roundTripMs);
    return (
      roundTripMs > this.minRoundTripMs + MAX_QUEUEING_MS &&
      this.socket.bytesRead - sent.bytesRead < FLOOD_BYTES
    );
  }
}

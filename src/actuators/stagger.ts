import { type Clock, SECOND_MS } from '../time/clock.ts';

/** Keeps the starts of a room's motors apart, since their inrush together could trip a shared supply. */
export class Stagger {
  gapSeconds = 0;
  /** No motor starts before this. */
  notBeforeMs = Number.NEGATIVE_INFINITY;
  private startedAtMs = Number.NEGATIVE_INFINITY;
  private starter: object | undefined;

  constructor(private readonly clock: Clock) {}

  /** Returns how long `motor` must wait before it asks again, or 0 if it is to start now. */
  ask(motor: object): number {
    const nowMs = this.clock.monotonicMs();
    if (nowMs < this.notBeforeMs) return this.notBeforeMs - nowMs;
    const waitMs = this.startedAtMs + this.gapSeconds * SECOND_MS - nowMs;
    if (waitMs > 0 && motor !== this.starter) return waitMs;
    this.startedAtMs = nowMs;
    this.starter = motor;
    return 0;
  }
}

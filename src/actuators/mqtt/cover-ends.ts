import { type Clock, SECOND_MS } from '../../time/clock.ts';
import type { Dialect, Motion } from './dialect.ts';
import type { MqttCoverOptions } from './options.ts';

const UNKNOWN = -1;

/**
 * Follows a cover that may not know its position, as one that is not calibrated. Such a cover counts as away from its
 * safe end from the moment that it leaves, and as back only once a whole run has ended.
 */
export class CoverEnds {
  /** The device's number for a window that is shut, or a shade that is up. */
  readonly safeEnd: number;
  private hasPosition: boolean | undefined;
  private end = UNKNOWN;
  private orderedValue: number | undefined;
  private run: { toEnd: number; sinceMs: number } | undefined;

  constructor(
    private readonly options: MqttCoverOptions,
    private readonly clock: Clock,
  ) {
    this.safeEnd = 'upValue' in options ? options.upValue : options.shutValue;
  }

  /** Whether the cover can go nowhere but to an end, and this value is not one. */
  cannotReach(value: number, { position, toEnd }: Dialect): boolean {
    const lacksPosition = position === 'never' || this.hasPosition === false;
    return lacksPosition && toEnd?.[this.safeEnd] !== undefined && !(value in toEnd);
  }

  /** A stop has no value. */
  noteCommand(value: number | undefined): void {
    this.orderedValue = value;
  }

  /** Returns where the cover now counts as being. */
  hearPosition(position: number | null): number {
    this.hasPosition = position !== null && position >= 0;
    if (position === null || position < 0) return this.end;
    this.end = UNKNOWN;
    return position;
  }

  /** Returns where the cover now counts as being, unless it has a position to tell that. */
  hearMotion(motion: Motion, { position }: Dialect): number | undefined {
    if (position === 'if-reported') this.hasPosition ??= false;
    const nowMs = this.clock.monotonicMs();
    const toEnd = motion === 'opening' || motion === 'open' ? 100 : 0;
    if (motion === 'ended') this.endRun(nowMs);
    else if (motion === 'open' || motion === 'closed') this.end = toEnd;
    else {
      if (this.run?.toEnd !== toEnd) this.run = { toEnd, sinceMs: nowMs };
      if (toEnd !== this.safeEnd) this.end = toEnd;
    }
    return this.hasPosition === false ? this.end : undefined;
  }

  /** The word is the same for a run that a person cut short, so one that we did not order must have had its time. */
  private endRun(nowMs: number): void {
    const { run } = this;
    if (!run) return;
    const hadItsTime = nowMs - run.sinceMs >= this.options.travelSeconds * SECOND_MS;
    if (hadItsTime || run.toEnd === this.orderedValue) this.end = run.toEnd;
    this.run = undefined;
    this.orderedValue = undefined;
  }
}

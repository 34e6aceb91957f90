import { clamp } from '../common/numbers.ts';
import { HOUR_MS } from '../time/clock.ts';
import type { DriverContext } from './ports.ts';
import { MIN_COMPENSATED_HPA } from './pressure.ts';

const MAX_HPA = 1200;
/** A change of this size is worth half a percent of a reading. */
const REAL_CHANGE_HPA = 3;
/** An SCD30 stores what it is told, and two barometers that disagree would change it with every reading. */
const MIN_GAP_MS = HOUR_MS;

/** Tracks what a chip with a pressure input has been told since its start-up. */
export class PressureCompensation {
  private sentHpa = 0;
  private quietUntilMs = 0;

  constructor(
    private readonly context: DriverContext,
    private readonly tell: (hPa: number) => Promise<void>,
  ) {}

  /** Tells the chip if the pressure has really changed, and resolves with whether it did. */
  async update(): Promise<boolean> {
    const nowMs = this.context.clock.monotonicMs();
    const siteHpa = this.context.pressureHpa?.();
    if (siteHpa === undefined || nowMs < this.quietUntilMs) return false;
    const hPa = clamp(Math.round(siteHpa), MIN_COMPENSATED_HPA, MAX_HPA);
    if (Math.abs(hPa - this.sentHpa) < REAL_CHANGE_HPA) return false;
    await this.tell(hPa);
    this.sentHpa = hPa;
    this.quietUntilMs = nowMs + MIN_GAP_MS;
    return true;
  }
}

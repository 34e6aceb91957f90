import { type Hazards, isHeldByWind, type PaneSettings } from '../control/conditions.ts';
import type { Decision } from '../control/law.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import { Motors } from './motors.ts';

/** Air that stays stuffy for this long speaks against a window that is only remembered as open. */
const STUFFY_UNCERTAINTY_MS = 5 * MINUTE_MS;

/** What a room's windows go by, besides its decision. */
interface WindowLimits {
  /** They are in the order of the windows. */
  panes: readonly PaneSettings[];
  hazards: Hazards;
  /** Safety has set or limited the opening. */
  isLimited: boolean;
  jogged: object | undefined;
}

/** A room's driven windows. The law gives them one opening, and each keeps to its own limits. */
export class Windows extends Motors {
  private shutByMs = Number.POSITIVE_INFINITY;
  private reseatedAtMs = Number.NEGATIVE_INFINITY;
  private stuffySinceMs: number | undefined;

  drive(
    { window: opening, paneShares }: Decision,
    { panes, hazards, isLimited, jogged }: WindowLimits,
  ): void {
    for (const [index, pane] of this.panes.entries()) {
      const own = panes[index];
      if (!own || pane.drive === jogged) continue;
      const isHeld = isHeldByWind(own, hazards);
      const limit = isHeld ? 0 : Math.min(own.maxOpening, hazards.rain ? (own.rainGap ?? 1) : 1);
      const target = opening && Math.min(opening * (paneShares?.[index] ?? 1), limit);
      this.move(pane, target, isLimited || isHeld);
    }
    if (opening !== 0) this.shutByMs = Number.POSITIVE_INFINITY;
    else if (this.shutByMs === Number.POSITIVE_INFINITY) this.shutByMs = this.nowMs() + this.shutTimeoutMs();
  }

  /** Call it before a drive to open. After a crash, a window may be wider open than a limit allows, or not open at all. */
  makeSureOfOpening(isLimited: boolean, isStuffy: boolean): void {
    for (const { drive } of this.panes) {
      if (!drive.isPositionUncertain) continue;
      const nowMs = this.nowMs();
      this.stuffySinceMs = isStuffy ? (this.stuffySinceMs ?? nowMs) : undefined;
      if (isLimited || nowMs - (this.stuffySinceMs ?? nowMs) >= STUFFY_UNCERTAINTY_MS)
        drive.distrustSavedPosition?.();
    }
  }

  /** Whether a contact should say "shut" by now. */
  get areShut(): boolean {
    return this.panes.length === 0 || this.nowMs() >= this.shutByMs;
  }

  /** When a contact says otherwise, the next decision closes fully. The contact may be another window's, so this is rare. */
  reseat(): void {
    if (this.nowMs() < this.reseatedAtMs + HOUR_MS) return;
    this.reseatedAtMs = this.nowMs();
    for (const { drive } of this.panes) {
      if (drive.reseat) drive.reseat();
      else drive.release();
    }
  }
}

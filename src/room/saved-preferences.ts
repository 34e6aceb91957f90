import {
  afterWish,
  type Direction,
  heatWishOf,
  type Preferences,
  preferencesOn,
  type Situation,
  type Tendencies,
  windowWishOf,
} from '../control/preferences.ts';
import { preferencesText } from '../language/render.ts';
import type { Cell } from '../store/store.ts';
import { DAY_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';

export function preferencesKey(room: string): string {
  return `preferences/${room}`;
}

/** Hears a room's overrides, and keeps what they have shown across restarts. */
export class SavedPreferences {
  /** It is that of the last decision. */
  situation: Situation | undefined;
  /** It hears a reset, so that the law can forget what it has taken up for itself. */
  onReset: (() => void) | undefined;
  private readonly cell: Cell<Tendencies>;

  constructor(
    private readonly room: string,
    private readonly context: RoomContext,
  ) {
    this.cell = context.store.cell(preferencesKey(room));
  }

  /** It is `null` for a room that has not adapted. */
  get current(): Preferences | null {
    const tendencies = this.cell.get();
    return tendencies ? preferencesOn(this.today(), tendencies) : null;
  }

  hearHeat(heatToC: number): void {
    this.count('heat', this.situation && heatWishOf(heatToC, this.situation));
  }

  hearWindow(opening: number): void {
    this.count('window', this.situation && windowWishOf(opening, this.situation));
  }

  reset(): void {
    this.cell.set({});
    this.onReset?.();
  }

  private count(kind: keyof Tendencies, direction: Direction | undefined): void {
    const { store, log } = this.context;
    // One wish must not replace what the disk may yet turn out to hold.
    if (!direction || !store.hasLoaded) return;
    const before = this.current;
    const tendencies = this.cell.get() ?? {};
    this.cell.set({ ...tendencies, [kind]: afterWish(tendencies[kind], direction, this.today()) });
    const after = this.current;
    if (after && (after.heatOffsetK !== before?.heatOffsetK || after.draughtFactor !== before.draughtFactor))
      log.info(`${this.room}: ${preferencesText(after)}`);
  }

  private today(): number {
    const { zone, clock } = this.context;
    return Math.floor(zone.localMs(clock.wallMs()) / DAY_MS);
  }
}

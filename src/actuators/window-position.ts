import type { Cell } from '../store/store.ts';

/** The position at rest; `null` while it is moving or unknown; `parked` once its use has ended in good order. */
export type SavedPosition = Pick<Cell<number | { parked: number } | null>, 'get' | 'set' | 'commit'>;

/** Where a window with no feedback is thought to be, 0 to 1, and how far that can be trusted. */
export class WindowPosition {
  /** Where it rests, or where the present run began. If unknown, only a run to an end stop will tell. */
  atRest: number | undefined;
  /** It has met no end stop in this process, so only the disk says where it is. */
  isUnproven = true;
  /** The last process may have died after moves that a failing disk did not take. */
  isPositionUncertain: boolean;

  constructor(private readonly saved: SavedPosition) {
    const last = saved.get() ?? undefined;
    this.atRest = typeof last === 'object' ? last.parked : last;
    this.isPositionUncertain = typeof last === 'number';
    if (typeof last !== 'object') return;
    // From here on, a crash must not find it parked. A disk that refuses this may have refused the last process too.
    saved.set(last.parked);
    saved.commit().catch(() => this.doubtIfUnproven());
  }

  doubtIfUnproven(): void {
    this.isPositionUncertain = this.isUnproven && this.atRest !== undefined;
  }

  noteEndStop(): void {
    this.isUnproven = false;
    this.isPositionUncertain = false;
  }

  forget(): void {
    this.atRest = undefined;
    this.isPositionUncertain = false;
    this.save();
  }

  save(): void {
    const position = this.atRest ?? null;
    if (this.saved.get() === position) return;
    this.saved.set(position);
    void this.saved.commit();
  }

  /** Resolves once a crash would find the position unknown. */
  saveAsMoving(): Promise<void> {
    this.saved.set(null);
    return this.saved.commit();
  }

  /** It reaches the disk with the store's last commit. */
  park(): void {
    const { atRest } = this;
    if (atRest !== undefined) this.saved.set(this.isPositionUncertain ? atRest : { parked: atRest });
  }
}

export type Direction = 'open' | 'close';

/** Where a window is, as against where it was sent. What is not known is `null`. */
export interface DriveStatus {
  /** It is the device's own report, or else is reckoned from the time that the relays were on. */
  position: number | null;
  target: number | null;
  /** It is `null` at rest. */
  direction: Direction | null;
  /** It cannot be driven, or has had its time and is not at its target. */
  isStuck: boolean;
}

/** Any way of moving one window. Positions run from 0, shut, to 1. */
export interface WindowDrive {
  /** Why it cannot be driven, if it cannot. */
  readonly fault: string | undefined;
  /** It has a move to finish, which needs this process. */
  readonly isBusy: boolean;
  readonly isBatteryLow?: boolean;
  /** It is open only while a relay stays on, so that a power cut would move it. */
  readonly isHeldOpen?: boolean;
  /** The disk may have missed its last moves, and it has met no end stop since. */
  readonly isPositionUncertain?: boolean;
  status(): DriveStatus;
  moveTo(target: number): void;
  /** Moves nothing until the next `moveTo`, and trusts the position no longer: someone else may move it now. */
  release(): void;
  /** It is called when a contact says that the window is open when it should be shut. Without it, `release` has that effect. */
  reseat?(): void;
  /** If only the disk says where it is, the next `moveTo` goes by an end stop, even to the same target. */
  distrustSavedPosition?(): void;
  /** Runs at a person's word, until `release`. Returns how long from now it starts. */
  jog(direction: Direction): number;
  /** Ends its use, with nothing energised but a single relay that `release` has left on. */
  close(): Promise<void> | void;
}

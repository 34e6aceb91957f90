/** What a person has set on the device itself. */
export type ManualChange = { opening: number } | { heatToC: number };

export interface DeviceListener {
  /** The device has reported, or a command has arrived or failed. */
  onChange?(): void;
  onManualChange(change: ManualChange): void;
}

/** What is known of a remote device, as against what it was told. */
export interface Feedback {
  /** Its last report says so or, if it has made none, the last command that reached it. */
  readonly isOn: boolean | undefined;
  readonly hasReported: boolean;
  /** Where a cover that can be reached last said that it is, from 0 to 1. */
  readonly position?: number | undefined;
  readonly isBatteryLow: boolean;
  /** It is a relay that would stay on without the gateway, and the site file does not accept that. */
  readonly lacksOffTimer: boolean;
  /** Its last report agrees with its command. */
  readonly isConfirmed: boolean;
  /** A command is still being delivered or a cover is still on its way, and neither is overdue. */
  readonly isBusy: boolean;
  listener: DeviceListener | undefined;
}

/** A device that is told a level from 0 to 1, and gets there by itself. No call waits or throws. */
export interface LevelOutput {
  /** Why the last level may not have reached the device, if it may not. */
  readonly fault: string | undefined;
  readonly feedback?: Feedback | undefined;
  /** Keeps the device at this level from now on. Calling again with the same level costs nothing. */
  set(level: number): void;
  /** Sends nothing more until the next `set`, and stops a cover that may be moving. */
  release(): void;
  /** Until the next `set`, a relay is sent only what it is known to be doing, which keeps its off timer from running out. */
  hold?(): void;
  /** Ends its use. Resolves once the last level has been delivered, or is overdue. */
  close(): Promise<void>;
}

/** An output that drives nothing, and tells `onSet` of each level. */
export function virtualLevel(onSet: (level: number) => void): LevelOutput {
  return { fault: undefined, set: onSet, release() {}, close: () => Promise.resolve() };
}

/** The way to one device. Values are in the device's own terms, such as 40 for a position or 21 for a set-point. */
export interface Channel {
  /** Why the device cannot be reached, if that is known. */
  readonly problem?: string | undefined;
  /** Why the device does not do as it was last told, if that is known. */
  readonly refusal?: string | undefined;
  readonly isBatteryLow?: boolean;
  /** Its link has not yet had time to come up, so that failures are to be expected. */
  readonly isStarting?: boolean;
  /** How long ago the link to its broker came back, if that has ever been down. */
  readonly linkAgeMs?: number | undefined;
  /** A relay that has been silent for this long has been switched off by its own timer. */
  readonly offTimerMs?: number | undefined;
  /** It is a relay that would stay on without the gateway, and the site file does not accept that. */
  readonly lacksOffTimer?: boolean;
  /** Whether the device reports its state: never, when it changes, or also in answer to every command. */
  readonly reports: 'never' | 'changes' | 'always';
  /** Resolves once delivered. `signal` aborts when the value is no longer wanted. */
  send(value: number, signal: AbortSignal): Promise<void>;
  /** Only a cover has it. */
  stop?: ((signal: AbortSignal) => Promise<void>) | undefined;
  close?(): void;
}

export interface ChannelEvents {
  /** A report is not live if a broker or a bridge kept it, or if the device may just have restarted. */
  onReport(value: number, isLive: boolean): void;
  /** The device can be reached again, and may have restarted. */
  onReturn(): void;
}

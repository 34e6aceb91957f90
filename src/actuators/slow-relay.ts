import type { Cell } from '../store/store.ts';
import { type Clock, MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';
import type { Load } from './load.ts';
import { type Relay, trySetting } from './relay.ts';

/** On and off together take at least this long, which suits valves and spares the relay. */
const MIN_PERIOD_MS = 15 * MINUTE_MS;

export interface LastSwitch {
  on: boolean;
  wallMs: number;
}

export interface SlowRelayParts {
  relay: Relay;
  minOnSeconds: number;
  minOffSeconds: number;
  clock: Clock;
  saved: Cell<LastSwitch>;
  /** A thermostat head holds the room by itself, so it is not told "off" at a start or a stop. */
  isThermostat?: boolean;
  onSwitch?(on: boolean): void;
  /** The start of each pulse that has no effect, and that the pulse is lengthened by. */
  deadMs?(): number;
}

/** A relay for a valve, a fan or a boiler. It turns a share of full power into slow pulses, keeping its minimum on and off times. */
export class SlowRelay implements Load {
  isOn = false;
  /** It is a thermostat head that still has whatever set-point it had before the start. */
  isUntold: boolean;
  private failure: string | undefined;
  private share = 0;
  private switchedAtMs = Number.NEGATIVE_INFINITY;
  private onMsBeforeSwitch = 0;
  private readonly builtAtMs: number;
  private timer: Timer | undefined;

  constructor(private readonly parts: SlowRelayParts) {
    const { clock, saved } = parts;
    const last = saved.get();
    this.builtAtMs = clock.monotonicMs();
    this.isUntold = parts.isThermostat ?? false;
    // A head that was heating has had no off time, so it owes none.
    if (last && !(this.isUntold && last.on))
      this.switchedAtMs = clock.monotonicMs() - Math.max(0, clock.wallMs() - last.wallMs);
    if (this.isUntold) return;
    // A pin keeps its level after a crash, so a relay that was on is only now being switched off.
    this.isOn = last?.on ?? false;
    this.switch(false);
  }

  get fault(): string | undefined {
    return this.failure ?? this.parts.relay.fault;
  }

  get lacksOffTimer(): boolean {
    return this.parts.relay.feedback?.lacksOffTimer ?? false;
  }

  get isBatteryLow(): boolean {
    return this.parts.relay.feedback?.isBatteryLow ?? false;
  }

  /** How long it has been on in this run. */
  get onMs(): number {
    return (
      this.onMsBeforeSwitch +
      (this.isOn ? this.parts.clock.monotonicMs() - Math.max(this.switchedAtMs, this.builtAtMs) : 0)
    );
  }

  /** How long it has been off, as far as is known. */
  get idleMs(): number {
    const sinceMs = Number.isFinite(this.switchedAtMs) ? this.switchedAtMs : this.builtAtMs;
    return this.isOn ? 0 : this.parts.clock.monotonicMs() - sinceMs;
  }

  drive(share: number): void {
    if (this.failure !== undefined || this.hasStrayed()) this.switch(false);
    else if (share === this.share && !this.isUntold) return;
    this.share = share;
    this.plan();
    if (this.isUntold) this.switch(false);
  }

  /** Whether it would be on now, if it were driven with this share. */
  wouldBeOn(share: number): boolean {
    const isOver = this.parts.clock.monotonicMs() - this.switchedAtMs >= this.stretchMs(share);
    return this.isOn !== (isOver && share !== Number(this.isOn));
  }

  force(): void {
    this.timer?.cancel();
    this.share = 1;
    this.switch(true);
  }

  stop(): void {
    this.timer?.cancel();
    this.share = 0;
    if (this.isOn || this.isUntold || this.failure !== undefined || this.hasStrayed()) this.switch(false);
  }

  async close(): Promise<void> {
    this.timer?.cancel();
    // Closing gives a head its resting set-point.
    if (!this.parts.isThermostat) this.stop();
    await this.parts.relay.close?.();
  }

  private plan(): void {
    this.timer?.cancel();
    const stretchMs = this.stretchMs(this.share);
    if (this.failure !== undefined || stretchMs === Number.POSITIVE_INFINITY) return;
    const leftMs = this.switchedAtMs + stretchMs - this.parts.clock.monotonicMs();
    if (leftMs > 0) {
      this.timer = this.parts.clock.after(Math.ceil(leftMs), () => this.plan());
      return;
    }
    this.switch(!this.isOn);
    this.plan();
  }

  /** How long to stay as it is. A minimum time that lengthens one half of the period lengthens the other. */
  private stretchMs(share: number): number {
    const { minOnSeconds, minOffSeconds } = this.parts;
    const ownShare = this.isOn ? share : 1 - share;
    if (ownShare === 1) return Number.POSITIVE_INFINITY;
    const [ownSeconds, otherSeconds] = this.isOn
      ? [minOnSeconds, minOffSeconds]
      : [minOffSeconds, minOnSeconds];
    const deadMs = this.isOn && share > 0 ? (this.parts.deadMs?.() ?? 0) : 0;
    return (
      deadMs +
      Math.max(
        ownSeconds * SECOND_MS,
        ownShare * MIN_PERIOD_MS,
        (otherSeconds * SECOND_MS * ownShare) / (1 - ownShare),
      )
    );
  }

  private hasStrayed(): boolean {
    try {
      return this.parts.relay.isOn() !== this.isOn;
    } catch {
      return true;
    }
  }

  private switch(on: boolean): void {
    const { relay, clock, saved } = this.parts;
    this.isUntold = false;
    this.failure = trySetting(relay, on);
    if (this.failure !== undefined || on === this.isOn) return;
    this.onMsBeforeSwitch = this.onMs;
    this.isOn = on;
    this.switchedAtMs = clock.monotonicMs();
    saved.set({ on, wallMs: clock.wallMs() });
    this.parts.onSwitch?.(on);
  }
}

import type { Clock } from '../time/clock.ts';
import { type Air, type I2cChip, notAcknowledged } from './emulation.ts';

/** `silent` acknowledges nothing, `hang` never ends a transfer, and `garbage` replaces each reply. */
export type I2cFault = 'silent' | 'hang' | 'flippedBit' | { garbage: Uint8Array };

/** Describes what a chip makes of a command that it acknowledges. */
export interface Response {
  busyMs: number;
  /** The reply can be read once. */
  reply?: Uint8Array | undefined;
}

const ACKNOWLEDGED = Promise.resolve();
/** This is what a read sees when nothing drives the data line. */
const IDLE_BYTE = 0xff;

/** Gives emulated I2C chips their faults, and refuses whatever comes while they are busy. */
export abstract class EmulatedI2cChip implements I2cChip {
  fault: I2cFault | undefined;
  private pluggedIn = true;
  private busyUntilMs = 0;
  private reply: Uint8Array | undefined;

  constructor(
    protected readonly air: () => Air,
    protected readonly clock: Clock,
    readonly address: number,
  ) {}

  /** Returns nothing for a command that the chip does not acknowledge. */
  protected abstract execute(bytes: Uint8Array): Response | undefined;

  /** Forgets all that the chip does not store. */
  powerDip(): void {
    this.reply = undefined;
  }

  unplug(): void {
    this.pluggedIn = false;
    this.powerDip();
  }

  replug(): void {
    this.pluggedIn = true;
  }

  write(bytes: Uint8Array): Promise<void> {
    if (this.fault === 'hang') return new Promise(() => {});
    if (!this.isListening()) return notAcknowledged(this.address);
    const response = this.execute(bytes);
    this.reply = response?.reply;
    if (!response) return notAcknowledged(this.address);
    this.busyUntilMs = this.clock.monotonicMs() + response.busyMs;
    return ACKNOWLEDGED;
  }

  read(length: number): Promise<Uint8Array> {
    if (this.fault === 'hang') return new Promise(() => {});
    if (!this.isListening() || !this.reply) return notAcknowledged(this.address);
    const bytes = this.spoil(this.reply);
    this.reply = undefined;
    return Promise.resolve(
      bytes.length === length ? bytes : Uint8Array.from({ length }, (_, index) => bytes[index] ?? IDLE_BYTE),
    );
  }

  private isListening(): boolean {
    return this.pluggedIn && this.fault !== 'silent' && this.clock.monotonicMs() >= this.busyUntilMs;
  }

  private spoil(reply: Uint8Array): Uint8Array {
    if (this.fault === 'flippedBit') return reply.map((byte, index) => (index === 1 ? byte ^ 1 : byte));
    return typeof this.fault === 'object' ? this.fault.garbage : reply;
  }
}

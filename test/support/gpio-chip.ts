import type { Chip, LineSetup, PinLevel } from '../../src/drivers/gpio/line.ts';

/** A chip that, like the character device, grants each line once. */
export class FakeChip implements Chip {
  /** Every level driven, in order. */
  readonly driven: [pin: number, level: PinLevel][] = [];
  readonly granted = new Map<number, LineSetup>();
  /** The code of the error that every call throws. */
  fault: string | undefined;
  private readonly levels = new Map<number, PinLevel>();

  constructor(readonly label = 'pinctrl-bcm2711') {}

  open(pin: number, setup: LineSetup) {
    this.fail(this.granted.has(pin) ? 'EBUSY' : this.fault);
    this.granted.set(pin, setup);
    const write = (level: PinLevel) => {
      this.fail(this.fault);
      this.levels.set(pin, level);
      this.driven.push([pin, level]);
    };
    if (setup.direction === 'out') write(setup.offLevel);
    const read = () => {
      this.fail(this.fault);
      return this.levels.get(pin) ?? 1;
    };
    return { read, write, close: () => this.granted.delete(pin) };
  }

  /** As the contact on an input does. */
  setWire(pin: number, level: PinLevel, atMs?: number): void {
    this.levels.set(pin, level);
    const setup = this.granted.get(pin);
    if (setup?.direction === 'in') setup.onEdge(level, atMs);
  }

  private fail(code: string | undefined): void {
    if (code) throw Object.assign(new Error(code), { code });
  }
}

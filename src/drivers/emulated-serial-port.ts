import type { SerialLink } from './ports.ts';

/** Behaves as a USB adapter does: it admits one user, and a link does not outlive an unplugging. */
export class EmulatedSerialPort {
  private pluggedIn = true;
  private current: SerialLink | undefined;

  constructor(private readonly device: (bytes: Uint8Array) => Uint8Array) {}

  open(): SerialLink {
    if (!this.pluggedIn) throw new Error('There is no such serial port.');
    if (this.current) throw new Error('The serial port is in use.');
    const input: number[] = [];
    const link: SerialLink = {
      write: (bytes) => {
        if (this.current === link) input.push(...this.device(bytes));
      },
      takeInput: () => {
        if (this.current !== link) throw new Error('Lost the serial port.');
        return Uint8Array.from(input.splice(0));
      },
      close: () => {
        if (this.current === link) this.current = undefined;
      },
    };
    this.current = link;
    return link;
  }

  unplug(): void {
    this.pluggedIn = false;
    this.current = undefined;
  }

  replug(): void {
    this.pluggedIn = true;
  }
}

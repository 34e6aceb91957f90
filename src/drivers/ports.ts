import type { Clock } from '../time/clock.ts';
import type { OnFault } from './sample.ts';

/** Plain transfers, each ending in a STOP. One that the chip does not acknowledge rejects. */
export interface I2cBus {
  write(address: number, bytes: Uint8Array): Promise<void>;
  read(address: number, length: number): Promise<Uint8Array>;
}

/** Describes what follows a character's eight data bits. Without it, a port has no parity and one stop bit. */
export interface SerialFraming {
  parity: 'none' | 'even' | 'odd';
  stopBits: 1 | 2;
}

/** An open serial port. Once lost it stays lost: close it and open another. */
export interface SerialLink {
  write(bytes: Uint8Array): void;
  /** Hands over what has arrived since the last call, without waiting. Throws if the port is lost. */
  takeInput(): Uint8Array;
  close(): void;
}

/** 1-Wire as the kernel presents it, with ids such as `28-0316a2795aff`. */
export interface OneWireBus {
  list(): Promise<string[]>;
  /** Returns the text of the device's `w1_slave` file, which takes a whole measurement to come. */
  read(id: string): Promise<string>;
}

/** The way to the chips, be they real or emulated. */
export interface Ports {
  i2c(busNumber: number): I2cBus;
  serial(path: string, baudRate: number, framing?: SerialFraming): Promise<SerialLink>;
  oneWire: OneWireBus;
}

export interface DriverContext {
  clock: Clock;
  ports: Ports;
  /** Hears what went wrong, in words for an installer. The driver carries on by itself. */
  onFault: OnFault;
  /** Hears that the chip may have lost power, so that its warm-up starts over. `keepRunning` calls it. */
  onPowerLoss?(): void;
  /** Returns the air pressure at the site, if anything is known of it. */
  pressureHpa?(): number | undefined;
}

export const GPIO_BACKENDS = ['sysfs', 'chardev'] as const;

export type GpioBackend = (typeof GPIO_BACKENDS)[number];

/** This is always the level on the wire: no backend is asked to invert one. */
export type PinLevel = 0 | 1;

export interface LineAddress {
  pin: number;
  /** This is the chip's label, on a board that is not a Pi. */
  chip?: string | undefined;
  /** Default: whichever the kernel offers. */
  backend?: GpioBackend | undefined;
}

interface OutputSetup {
  direction: 'out';
  /** The line is driven to this level from the first instant. */
  offLevel: PinLevel;
}

export interface InputSetup {
  direction: 'in';
  pull: 'up' | 'down' | 'none';
  /** `atMs` is the kernel's time of the edge, from an origin of its own, if the backend has it. */
  onEdge(level: PinLevel, atMs?: number): void;
}

export type LineSetup = OutputSetup | InputSetup;

/** An open line. `read` and `write` are synchronous, and throw once it is lost. */
export interface GpioLine {
  read(): PinLevel;
  write(level: PinLevel): void;
  close(): void;
}

export interface Chip {
  label: string;
  open(pin: number, setup: LineSetup): GpioLine;
}

/** Another process, or a kernel driver, holds the line. */
export class LineBusyError extends Error {
  readonly code = 'EBUSY';
}

export type OpenInput = (onEdge: InputSetup['onEdge']) => Pick<GpioLine, 'read'>;

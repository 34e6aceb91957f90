import { type Relay, trySetting } from './relay.ts';

export type Lamp = 'red' | 'amber' | 'green' | 'blue';
export type Signal = 'fresh' | 'stuffy' | 'poor' | 'unknown' | 'dark';

const THREE_LAMPS: Record<Signal, Lamp[]> = {
  fresh: ['green'],
  stuffy: ['amber'],
  poor: ['red'],
  unknown: [],
  dark: [],
};
const RGB: Record<Signal, Lamp[]> = { ...THREE_LAMPS, stuffy: ['red', 'green'], unknown: ['blue'] };

/** Three lamps, or one RGB lamp. */
export class Indicator {
  fault: string | undefined;
  shown: Signal = 'dark';

  constructor(private readonly lamps: ReadonlyMap<Lamp, Relay>) {
    this.light('dark');
  }

  show(signal: Signal): void {
    if (signal !== this.shown || this.fault !== undefined) this.light(signal);
  }

  close(): void {
    this.light('dark');
  }

  private light(signal: Signal): void {
    this.shown = signal;
    this.fault = undefined;
    const lit = (this.lamps.has('blue') ? RGB : THREE_LAMPS)[signal];
    for (const [lamp, relay] of this.lamps) this.fault = trySetting(relay, lit.includes(lamp)) ?? this.fault;
  }
}

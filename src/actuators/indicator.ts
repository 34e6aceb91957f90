import { type Relay, trySetting } from './relay.ts';

export type Lamp = 'red' | 'amber' | 'green' | 'blue';
export type IndicatorSignal = 'fresh' | 'stuffy' | 'poor' | 'unknown' | 'dark';

const THREE_LAMPS: Record<IndicatorSignal, Lamp[]> = {
  fresh: ['green'],
  stuffy: ['amber'],
  poor: ['red'],
  unknown: [],
  dark: [],
};
const RGB: Record<IndicatorSignal, Lamp[]> = { ...THREE_LAMPS, stuffy: ['red', 'green'], unknown: ['blue'] };

/** Three lamps, or one RGB lamp. */
export class Indicator {
  fault: string | undefined;
  shown: IndicatorSignal = 'dark';

  constructor(private readonly lamps: ReadonlyMap<Lamp, Relay>) {
    this.light('dark');
  }

  show(signal: IndicatorSignal): void {
    if (signal !== this.shown || this.fault !== undefined) this.light(signal);
  }

  close(): void {
    this.light('dark');
  }

  private light(signal: IndicatorSignal): void {
    this.shown = signal;
    this.fault = undefined;
    const lit = (this.lamps.has('blue') ? RGB : THREE_LAMPS)[signal];
    for (const [lamp, relay] of this.lamps) this.fault = trySetting(relay, lit.includes(lamp)) ?? this.fault;
  }
}

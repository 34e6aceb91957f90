import type { Feedback } from '../actuators/level-output.ts';
import type { HeatingOptions } from '../actuators/options.ts';
import { Valve } from '../actuators/valve.ts';
import type { RoomContext } from './context.ts';

/** Tells the boiler when a room's valve is open, and counts the time for which heat has really flowed. */
export class HeatSupply {
  private valve: Valve | undefined;
  private isOn = false;
  private heatedBeforeMs = 0;
  /** The building's count of supplied time when the flow began. */
  private flowingSinceMs: number | undefined;

  constructor(
    private readonly room: string,
    private readonly context: RoomContext,
  ) {}

  /** It only ever grows, whatever a reload replaces. */
  get heatedMs(): number {
    const { heatedBeforeMs, flowingSinceMs } = this;
    if (flowingSinceMs === undefined) return heatedBeforeMs;
    return heatedBeforeMs + this.context.building.suppliedMs - flowingSinceMs;
  }

  /** The start of each pulse that gives no heat. With no boiler to wait, a valve's slow closing makes up for it. */
  get deadMs(): number {
    return this.context.building.hasBoiler ? (this.valve?.openMs ?? 0) : 0;
  }

  fit(options: HeatingOptions, feedback: Feedback | undefined): void {
    this.valve = new Valve({
      options,
      feedback,
      clock: this.context.clock,
      onOpen: () => this.update(),
    });
  }

  noteSwitch(isOn: boolean): void {
    this.isOn = isOn;
    this.update();
  }

  update(): void {
    const { valve, isOn } = this;
    const { building } = this.context;
    valve?.update(isOn);
    const isOpen = valve?.isOpen ?? false;
    this.heatedBeforeMs = this.heatedMs;
    this.flowingSinceMs = (building.hasBoiler ? isOpen : isOn) ? building.suppliedMs : undefined;
    building.noteHeating(this.room, isOn, isOpen);
  }
}

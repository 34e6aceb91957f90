import type { Feedback } from '../actuators/level-output.ts';
import type { HeatingOptions } from '../actuators/options.ts';
import { Valve } from '../actuators/valve.ts';
import type { Clock } from '../time/clock.ts';
import type { PlantLink } from './plant-link.ts';

/** Reports a room's heater and valve to the plant, and counts the time for which heat has really flowed. */
export class HeatSupply {
  private valve: Valve | undefined;
  private isOn = false;
  private heatedBeforeMs = 0;
  /** The boiler's count of supplied time when the flow began. */
  private flowingSinceMs: number | undefined;

  constructor(
    private readonly plant: PlantLink,
    private readonly clock: Clock,
  ) {}

  /** It only ever grows, whatever a reload replaces. */
  get heatedMs(): number {
    const { heatedBeforeMs, flowingSinceMs } = this;
    if (flowingSinceMs === undefined) return heatedBeforeMs;
    return heatedBeforeMs + this.plant.boiler.suppliedMs - flowingSinceMs;
  }

  /** The start of each pulse that gives no heat. With no boiler to wait, a valve's slow closing makes up for it. */
  get deadMs(): number {
    return this.plant.boiler.isFitted ? (this.valve?.openMs ?? 0) : 0;
  }

  fit(options: HeatingOptions, feedback: Feedback | undefined): void {
    this.valve = new Valve({ options, feedback, clock: this.clock, onOpen: () => this.update() });
  }

  noteSwitch(isOn: boolean): void {
    this.isOn = isOn;
    this.update();
  }

  update(): void {
    const { valve, isOn, plant } = this;
    valve?.update(isOn);
    const isOpen = valve?.isOpen ?? false;
    this.heatedBeforeMs = this.heatedMs;
    this.flowingSinceMs = (plant.boiler.isFitted ? isOpen : isOn) ? plant.boiler.suppliedMs : undefined;
    plant.report(isOn, isOpen);
  }
}

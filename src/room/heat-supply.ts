import type { PlantLink } from './plant-link.ts';

/** Reports a room's heating to the plant, and counts the time for which heat has really flowed. */
export class HeatSupply {
  private heatedBeforeMs = 0;
  private flowingShare = 0;
  /** The boiler's count of supplied time when that share last changed. */
  private flowingSinceMs = 0;

  constructor(private readonly plant: PlantLink) {}

  /** It only ever grows, whatever a reload replaces. */
  get heatedMs(): number {
    return this.heatedBeforeMs + this.flowingShare * (this.plant.boiler.suppliedMs - this.flowingSinceMs);
  }

  /** Takes the shares of the room's radiators that are switched on, and whose valves are open. */
  update(onShare: number, openShare: number): void {
    const { plant } = this;
    this.heatedBeforeMs = this.heatedMs;
    this.flowingShare = plant.boiler.isFitted ? openShare : onShare;
    this.flowingSinceMs = plant.boiler.suppliedMs;
    plant.report(onShare > 0, openShare > 0);
  }
}

import type { Site } from '../config/site.ts';
import type { PlantClient, PlantLink } from '../room/plant-link.ts';
import { Boiler, type BoilerParts } from './boiler.ts';
import type { HeatBudget } from './heat-budget/heat-budget.ts';

/** The code of the plant that only some sites have. */
export interface PlantModules {
  HeatBudget?: typeof HeatBudget;
}

export async function loadPlantModules({ heatBudget }: Site): Promise<PlantModules> {
  return heatBudget ? import('./heat-budget/heat-budget.ts') : {};
}

/** What rooms share: the boiler and the heat budget. It knows each room only as a `PlantClient`. */
export class Plant {
  readonly boiler: Boiler;
  heatBudget: HeatBudget | undefined;
  private readonly clients = new Map<string, PlantClient>();

  constructor(private readonly parts: BoilerParts) {
    this.boiler = new Boiler(parts);
  }

  /** The link outlasts every reload that keeps the room. */
  connect(room: string, client: PlantClient): PlantLink {
    const budgetShare = () => this.heatBudget?.shareOf(room);
    this.clients.set(room, client);
    return {
      boiler: this.boiler,
      get heatBudget() {
        return budgetShare();
      },
      report: (isHeating, isValveOpen) => this.boiler.report(room, isHeating, isValveOpen),
    };
  }

  /** Shares the plant among the rooms of `site`. They must have connected, and not yet have decided. */
  share(site: Site, { HeatBudget }: PlantModules): void {
    for (const room of this.clients.keys()) if (!Object.hasOwn(site.rooms, room)) this.clients.delete(room);
    if (!HeatBudget) this.heatBudget?.close();
    this.heatBudget = HeatBudget && (this.heatBudget ?? new HeatBudget(this.parts.clock));
    if (site.heatBudget) this.heatBudget?.configure(site, site.heatBudget, this.clients);
  }

  /** Every local relay is off when this returns. It resolves once remote devices have been told. */
  close(): Promise<void> {
    this.heatBudget?.close();
    return this.boiler.close();
  }
}

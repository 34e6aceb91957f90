import { isDeepStrictEqual } from 'node:util';
import { Listeners } from '../common/listeners.ts';
import type { Site } from '../config/site.ts';
import type { AirUnitShare, BudgetShare, PlantClient, PlantLink } from '../room/plant-link.ts';
import type { AirUnit } from './air-unit.ts';
import { Boiler, type BoilerParts } from './boiler.ts';
import type { HeatBudget } from './heat-budget/heat-budget.ts';

/** The code of the plant that only some sites have. */
export interface PlantModules {
  HeatBudget?: typeof HeatBudget;
  AirUnit?: typeof AirUnit;
}

/** Even a repeated import takes real time, which a start in virtual time must not. */
let airUnitModule: PlantModules | undefined;

export async function loadPlantModules({ heatBudget, airUnits }: Site): Promise<PlantModules> {
  if (airUnits) airUnitModule ??= await import('./air-unit.ts');
  return {
    ...(heatBudget && (await import('./heat-budget/heat-budget.ts'))),
    ...airUnitModule,
  };
}

/** What rooms share: the boiler, the heat budget and air units. It knows each room only as a `PlantClient`. */
export class Plant {
  readonly boiler: Boiler;
  heatBudget: HeatBudget | undefined;
  readonly airUnits = new Map<string, AirUnit>();
  /** They hear that the status of an air unit has changed. */
  readonly airUnitListeners = new Listeners();
  /** The keys are the names of rooms. */
  private readonly clients = new Map<string, PlantClient>();
  private readonly links = new Map<string, RoomLink>();

  constructor(private readonly parts: BoilerParts) {
    this.boiler = new Boiler(parts);
  }

  /** The link outlasts every reload that keeps the room. */
  connect(room: string, client: PlantClient): PlantLink {
    const link = new RoomLink(room, this);
    this.clients.set(room, client);
    this.links.set(room, link);
    return link;
  }

  /** Shares the plant among the rooms of `site`. They must have connected, and not yet have decided. */
  share(site: Site, { HeatBudget, AirUnit }: PlantModules): void {
    for (const room of this.clients.keys()) {
      if (Object.hasOwn(site.rooms, room)) continue;
      this.clients.delete(room);
      this.links.delete(room);
    }
    if (!HeatBudget) this.heatBudget?.close();
    this.heatBudget = HeatBudget && (this.heatBudget ?? new HeatBudget(this.parts.clock));
    if (site.heatBudget) this.heatBudget?.configure(site, site.heatBudget, this.clients);
    for (const [name, options] of Object.entries(site.airUnits ?? {})) {
      if (!AirUnit || this.airUnits.has(name)) continue;
      const onAvailabilityChange = (room: string): void => this.clients.get(room)?.onAllocationChange();
      const onChange = (): void => this.airUnitListeners.tell();
      this.airUnits.set(name, new AirUnit({ ...this.parts, name, options, onAvailabilityChange, onChange }));
    }
    const airUnitShares = new Map([...this.airUnits.values()].flatMap((unit) => unit.shares()));
    for (const [room, link] of this.links) link.airUnit = airUnitShares.get(room);
  }

  /** Switches off and drops the outputs that `next` does not keep as they are. Only remote devices need the wait. */
  release(next?: Site): Promise<unknown> {
    const closings: Promise<unknown>[] = [this.boiler.close(next?.boiler)];
    for (const [name, unit] of this.airUnits) {
      if (isDeepStrictEqual(unit.options, next?.airUnits?.[name])) continue;
      this.airUnits.delete(name);
      closings.push(unit.close());
    }
    return Promise.allSettled(closings);
  }

  /** Every local relay is off when this returns. It resolves once remote devices have been told. */
  close(): Promise<unknown> {
    this.heatBudget?.close();
    return this.release();
  }
}

/** Each decision reads this many times, and V8 is slow to read an object literal that has getters. */
class RoomLink implements PlantLink {
  readonly boiler: Boiler;
  airUnit: AirUnitShare | undefined;

  constructor(
    private readonly room: string,
    private readonly plant: Plant,
  ) {
    this.boiler = plant.boiler;
  }

  get heatBudget(): BudgetShare | undefined {
    return this.plant.heatBudget?.shareOf(this.room);
  }

  report(isHeating: boolean, isValveOpen: boolean): void {
    this.boiler.report(this.room, isHeating, isValveOpen);
  }
}

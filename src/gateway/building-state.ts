import { SlowRelay } from '../actuators/slow-relay.ts';
import type { Site } from '../config/site.ts';
import type { Devices } from '../room/devices.ts';
import type { StateClass, StateObject, StateObjects } from '../store/state-objects.ts';
import type { Store } from '../store/store.ts';
import type { Clock } from '../time/clock.ts';

interface Away {
  untilWallMs: number | null;
}

/** The event is the new state, with how long it lasts. */
const awayClass: StateClass<Away, Away & { durationMs?: number }> = {
  name: 'away',
  initial: { untilWallMs: null },
  step: (_, { untilWallMs, durationMs }) => ({
    state: { untilWallMs },
    timers: { back: durationMs === undefined ? null : { afterMs: durationMs, event: { untilWallMs: null } } },
  }),
};

export interface BuildingParts {
  site: Site;
  clock: Clock;
  devices: Devices;
  store: Store;
  objects: StateObjects;
  onAwayChange(): void;
}

/** What belongs to no one room: whether everyone is away, and whether the boiler is wanted. */
export class BuildingState {
  private readonly away: StateObject<Away, Away & { durationMs?: number }>;
  private readonly heating = new Set<string>();
  private readonly listeners: (() => void)[] = [];
  private boiler: SlowRelay | undefined;

  constructor(private readonly parts: BuildingParts) {
    const { site, clock, devices, store, objects } = parts;
    this.boiler =
      site.boiler &&
      new SlowRelay({ ...site.boiler, relay: devices.boilerRelay(), clock, saved: store.cell('boiler') });
    this.away = objects.open(awayClass, 'building', () => {
      parts.onAwayChange();
      this.announce();
    });
  }

  get awayUntilWallMs(): number | undefined {
    return this.away.state.untilWallMs ?? undefined;
  }

  get roomsHeating(): number {
    return this.heating.size;
  }

  get boilerFault(): string | undefined {
    return this.boiler?.fault;
  }

  /** Hears the building go away or come back, and the boiler's demand begin or end. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** A duration of 0 brings it back. */
  setAway(durationMs: number): void {
    const untilWallMs = Math.round(this.parts.clock.wallMs() + durationMs);
    this.away.send(durationMs > 0 ? { untilWallMs, durationMs } : { untilWallMs: null });
  }

  noteHeating(room: string, isOn: boolean): void {
    const wasWanted = this.heating.size > 0;
    if (isOn) this.heating.add(room);
    else this.heating.delete(room);
    if (wasWanted === this.heating.size > 0) return;
    this.driveBoiler();
    this.announce();
  }

  driveBoiler(): void {
    this.boiler?.drive(Number(this.heating.size > 0));
  }

  stop(): void {
    this.boiler?.stop();
    this.boiler = undefined;
  }

  private announce(): void {
    for (const listener of this.listeners) listener();
  }
}

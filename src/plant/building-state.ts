import { isDeepStrictEqual } from 'node:util';
import type { BoilerOptions } from '../actuators/options.ts';
import { SlowRelay } from '../actuators/slow-relay.ts';
import { Listeners } from '../common/listeners.ts';
import type { Devices } from '../room/devices.ts';
import type { StateClass, StateObject, StateObjects } from '../store/state-objects.ts';
import type { Store } from '../store/store.ts';
import type { Clock } from '../time/clock.ts';

interface Away {
  isAway?: boolean;
}

/** The event is how long the building is away for, and 0 brings it back. */
const awayClass: StateClass<Away, { durationMs?: number }> = {
  name: 'away',
  initial: { isAway: false },
  step: (_, { durationMs = 0 }) => ({
    state: { isAway: durationMs > 0 },
    timers: { back: durationMs > 0 ? { afterMs: durationMs, event: { durationMs: 0 } } : null },
  }),
};

interface BuildingParts {
  clock: Clock;
  devices: Devices;
  store: Store;
  objects: StateObjects;
  onAwayChange(): void;
}

/** What belongs to no one room: whether everyone is away, and whether the boiler is wanted. */
export class BuildingState {
  /** Windows are being shut, ahead of a stop. */
  isStopping = false;
  /** Why history is in danger, if it is. */
  historyWarning: string | undefined;
  /** Says that another gateway on the broker has this one's name, if one has. */
  duplicateWarning: string | undefined;
  private readonly away: StateObject<Away, { durationMs?: number }>;
  private readonly heating = new Set<string>();
  private readonly openValves = new Set<string>();
  private suppliedBeforeMs = 0;
  private readonly listeners = new Listeners();
  private boiler: SlowRelay | undefined;
  private boilerOptions: BoilerOptions | undefined;

  constructor(private readonly parts: BuildingParts) {
    this.away = parts.objects.open(awayClass, 'building', () => {
      parts.onAwayChange();
      this.listeners.tell();
    });
  }

  get awayUntilWallMs(): number | undefined {
    return this.away.dueWallMs('back');
  }

  get roomsHeating(): number {
    return this.heating.size;
  }

  /** A room wants heat, and its valve is known or likely to be open. */
  get isBoilerWanted(): boolean {
    return this.openValves.size > 0;
  }

  get hasBoiler(): boolean {
    return this.boiler !== undefined;
  }

  /** It counts while the boiler is on, and all the time if the site has none. */
  get suppliedMs(): number {
    return this.suppliedBeforeMs + (this.boiler?.onMs ?? this.parts.clock.monotonicMs());
  }

  get boilerFault(): string | undefined {
    return this.boiler?.fault;
  }

  /** Hears the building go away or come back, and the boiler's demand begin or end. */
  onChange(listener: () => void): void {
    this.listeners.add(listener);
  }

  /** A duration of 0 brings it back. */
  setAway(durationMs: number): void {
    this.away.send({ durationMs });
  }

  noteHeating(room: string, isOn: boolean, isValveOpen: boolean): void {
    const wasWanted = this.isBoilerWanted;
    if (isOn) this.heating.add(room);
    else this.heating.delete(room);
    if (isValveOpen) this.openValves.add(room);
    else this.openValves.delete(room);
    if (wasWanted === this.isBoilerWanted) return;
    this.driveBoiler();
    this.listeners.tell();
  }

  driveBoiler(): void {
    this.boiler?.drive(Number(this.isBoilerWanted));
  }

  fitBoiler(options: BoilerOptions | undefined): void {
    const { clock, devices, store } = this.parts;
    this.boilerOptions = options;
    if (this.boiler || !options) return;
    this.replaceBoiler(
      new SlowRelay({ ...options, relay: devices.boilerRelay(options), clock, saved: store.cell('boiler') }),
    );
  }

  /** Switches the boiler off and drops it, unless `next` keeps it as it is. */
  async closeBoiler(next?: BoilerOptions): Promise<void> {
    const { boiler } = this;
    if (isDeepStrictEqual(this.boilerOptions, next)) return;
    this.replaceBoiler(undefined);
    await boiler?.close();
  }

  /** `suppliedMs` carries on from where it was. */
  private replaceBoiler(boiler: SlowRelay | undefined): void {
    const { suppliedMs } = this;
    this.boiler = boiler;
    this.suppliedBeforeMs += suppliedMs - this.suppliedMs;
  }
}

import { InputError } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { calendarOf, type Site } from '../config/site.ts';
import type { Learned } from '../control/learning/knowledge.ts';
import type { Devices } from '../room/devices.ts';
import { Room } from '../room/room.ts';
import type { RoomCycle, RoomState } from '../room/room-state.ts';
import { Station } from '../room/station.ts';
import { StateObjects } from '../store/state-objects.ts';
import type { Storage } from '../store/storage.ts';
import { Store } from '../store/store.ts';
import { type Clock, DAY_MS, every, MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import { BuildingState } from './building-state.ts';
import type { BuildingCommand, Command, CommandId } from './command.ts';
import { CommandLedger } from './command-ledger.ts';

export const CYCLE_STREAM = 'cycle';
/** Held in memory while the disk fails: over a day of twelve rooms. */
const MOST_UNSAVED_ROOM_CYCLES = 20_000;
/** Rooms plan by the minute, however seldom they are recorded. */
const LONGEST_UNDECIDED_MS = MINUTE_MS;

/** The stored record of one cycle, for all rooms. */
export interface CycleRecord {
  /** With `number`, names the cycle for good, whatever happens to the clock or the database. */
  run: string;
  number: number;
  rooms: RoomCycle[];
}

export interface GatewayParts {
  site: Site;
  clock: Clock;
  storage: Storage;
  devices: Devices;
  log: Log;
  /** Differs at every start. */
  run: string;
}

export type StateListener = (room: string, state: RoomState) => void;

/** Wires rooms to the store and to the devices it is given. Every front end commands and queries through it. */
export class Gateway {
  readonly building: BuildingState;
  private readonly ledger: CommandLedger;
  private readonly rooms = new Map<string, Room>();
  private readonly outdoor: Station;
  private readonly objects: StateObjects;
  private readonly stateListeners: StateListener[] = [];
  private readonly cycleListeners: ((cycle: CycleRecord) => void)[] = [];
  private cycles: Timer | undefined;
  private betweenCycles: Timer | undefined;
  private cycleCount = 0;

  /** Every relay is off when this returns. */
  static async open(parts: GatewayParts): Promise<Gateway> {
    const mostWaitingRecords = Math.ceil(MOST_UNSAVED_ROOM_CYCLES / Object.keys(parts.site.rooms).length);
    return new Gateway(parts, await Store.open({ ...parts, mostWaitingRecords }));
  }

  private constructor(
    private readonly parts: GatewayParts,
    readonly store: Store,
  ) {
    const { site, clock, devices, log } = parts;
    const objects = new StateObjects(store, clock);
    this.ledger = new CommandLedger(store);
    this.building = new BuildingState({
      ...parts,
      store,
      objects,
      onAwayChange: () => this.decideEverywhere(),
    });
    const surroundings = {
      building: this.building,
      clock,
      zone: new Zone(site.timezone),
      store,
      objects,
      devices,
      safety: site.safety,
      log,
    };
    const onState: StateListener = (room, state) => {
      for (const listener of this.stateListeners) listener(room, state);
    };
    this.objects = objects;
    this.outdoor = new Station({
      sensors: site.outdoor?.sensors ?? {},
      surroundings,
      onHazardChange: () => this.decideEverywhere(),
    });
    for (const [name, options] of Object.entries(site.rooms)) {
      this.rooms.set(
        name,
        new Room({
          name,
          options,
          calendar: calendarOf(site, options),
          outdoor: this.outdoor,
          surroundings,
          onState,
        }),
      );
    }
  }

  get roomNames(): string[] {
    return [...this.rooms.keys()];
  }

  start(): void {
    const { clock, site } = this.parts;
    const cycleMs = site.cycleSeconds * SECOND_MS;
    this.cycles = every(clock, cycleMs, () => this.runCycle());
    if (cycleMs > LONGEST_UNDECIDED_MS)
      this.betweenCycles = every(clock, LONGEST_UNDECIDED_MS, () => this.decideEverywhere());
    for (const room of this.rooms.values()) room.start();
    this.outdoor.start();
  }

  /** Ends control with every relay off. It is synchronous, so that a dying process can still call it. */
  halt(): void {
    this.cycles?.cancel();
    this.cycles = undefined;
    this.betweenCycles?.cancel();
    this.building.stop();
    this.objects.close();
    this.outdoor.stop();
    for (const room of this.rooms.values()) room.stop();
  }

  async close(): Promise<void> {
    this.halt();
    await this.store.close();
  }

  stateOf(room: string): RoomState | undefined {
    return this.rooms.get(room)?.state;
  }

  learnedBy(room: string): Learned | undefined {
    return this.rooms.get(room)?.learned;
  }

  /** Hears every decision. */
  onState(listener: StateListener): void {
    this.stateListeners.push(listener);
  }

  /** Hears each cycle as it ends, before it is on disk. */
  onCycle(listener: (cycle: CycleRecord) => void): void {
    this.cycleListeners.push(listener);
  }

  /** Takes effect at once, and resolves when it is on disk. A repeated id is not run again. */
  async command(roomName: string, command: Command): Promise<void> {
    const room = this.rooms.get(roomName);
    if (!room) throw new InputError(`There is no room named ${roomName}.`);
    if ('window' in command && command.window !== undefined && !room.hasWindow) {
      throw new InputError(`Room ${roomName} has no window.`);
    }
    await this.runOnce(`commands/${roomName}`, command.id, () => {
      if ('mode' in command) return room.release();
      const durationMs = command.minutes * MINUTE_MS;
      if (command.quiet !== undefined) room.setQuiet(command.quiet ? durationMs : undefined);
      if (command.window !== undefined) room.override(command.window, durationMs);
    });
  }

  commandBuilding({ id, days }: BuildingCommand): Promise<void> {
    return this.runOnce('building-commands', id, () => this.building.setAway(days * DAY_MS));
  }

  private runOnce(idsKey: string, id: CommandId | undefined, action: () => void): Promise<void> {
    if (!this.cycles) return Promise.reject(new Error('The gateway is not running.'));
    return this.ledger.run(idsKey, id, action);
  }

  private decideEverywhere(): void {
    for (const room of this.rooms.values()) room.decideNow();
  }

  /** One record and one commit for all rooms, to spare the SD card. */
  private runCycle(): void {
    this.outdoor.check();
    this.building.driveBoiler();
    this.cycleCount += 1;
    const body: CycleRecord = { run: this.parts.run, number: this.cycleCount, rooms: [] };
    for (const room of this.rooms.values()) {
      const cycle = room.runCycle();
      if (cycle) body.rooms.push(cycle);
    }
    this.store.append({ stream: CYCLE_STREAM, wallMs: this.parts.clock.wallMs(), body });
    this.store.commitSoon();
    for (const listener of this.cycleListeners) listener(body);
  }
}

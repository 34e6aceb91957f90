import { InputError } from '../common/errors.ts';
import { Listeners } from '../common/listeners.ts';
import type { Log } from '../common/log.ts';
import { suggest } from '../common/options.ts';
import type { Site } from '../config/site.ts';
import type { Learned } from '../control/learning/knowledge.ts';
import type { CycleRecord } from '../history/cycle-record.ts';
import { refusals } from '../language/render.ts';
import { loadLanguage, speak } from '../language/spoken.ts';
import { BuildingState } from '../plant/building-state.ts';
import { loadPlantModules, Plant } from '../plant/plant.ts';
import { type Chains, loadChains } from '../room/chain.ts';
import type { Devices } from '../room/devices.ts';
import type { Room } from '../room/room.ts';
import { type RoomState, type WordedState, wordedState } from '../room/room-state.ts';
import type { SensorGroup } from '../room/sensor-group.ts';
import { StateObjects } from '../store/state-objects.ts';
import type { Storage } from '../store/storage.ts';
import { Store } from '../store/store.ts';
import type { Clock } from '../time/clock.ts';
import type { CommandAnswer, GroupAnswer } from './command.ts';
import { CommandRunner } from './command-runner.ts';
import { Cycles } from './cycles.ts';
import { type Deployment, planReload } from './reload-plan.ts';
import { RoomSet } from './room-set.ts';

/** So many are held in memory while the disk fails: over a day of twelve rooms. */
const MAX_UNSAVED_ROOM_CYCLES = 20_000;
const MAX_ROOMS_NAMED = 50;

interface GatewayParts {
  site: Site;
  /** They are loaded here if they are not given. */
  chains?: Chains;
  /** The site that ran before the stop, by which renamed rooms are known. */
  siteBefore?: Site | undefined;
  clock: Clock;
  storage: Storage;
  devices: Devices;
  log: Log;
  /** It differs at every start. */
  run: string;
  /** The default is true. A simulation that reads no history need not commit a record at every cycle. */
  keepsHistory?: boolean;
}

async function loadDeployment(site: Site, chains?: Chains): Promise<Deployment> {
  return {
    site,
    chains: chains ?? (await loadChains(site.rooms)),
    plantModules: await loadPlantModules(site),
  };
}

/** Wires rooms to the store and to the devices it is given. Every front end commands and queries through it. */
export class Gateway {
  readonly building: BuildingState;
  readonly objects: StateObjects;
  readonly plant: Plant;
  private readonly roomSet: RoomSet;
  private readonly cycles: Cycles;
  private readonly commands: CommandRunner;
  private readonly stateListeners = new Listeners<[string, RoomState]>();
  private readonly siteListeners = new Listeners();
  private halting: Promise<unknown> | undefined;

  /** Every relay is off when this returns, but for that of a window that is held still. */
  static async open(parts: GatewayParts): Promise<Gateway> {
    const maxWaitingRecords = Math.ceil(MAX_UNSAVED_ROOM_CYCLES / Object.keys(parts.site.rooms).length);
    const deployment = await loadDeployment(parts.site, parts.chains);
    await speak(parts.site.language);
    return new Gateway(parts, await Store.open({ ...parts, maxWaitingRecords }), deployment);
  }

  private constructor(
    private readonly parts: GatewayParts,
    readonly store: Store,
    deployment: Deployment,
  ) {
    const { clock, devices, log, run, keepsHistory = true } = parts;
    const objects = new StateObjects(store, clock);
    this.objects = objects;
    this.building = new BuildingState(objects);
    this.building.awayListeners.add(() => void this.roomSet.decideEverywhere());
    this.plant = new Plant({ clock, devices, store });
    this.roomSet = new RoomSet(deployment, {
      shared: { building: this.building, plant: this.plant, clock, store, objects, devices, log },
      siteBefore: parts.siteBefore,
      onState: (room, state) => this.stateListeners.tell(room, state),
    });
    this.cycles = new Cycles({ roomSet: this.roomSet, plant: this.plant, store, clock, run, keepsHistory });
    this.commands = new CommandRunner({
      store,
      clock,
      log,
      lockNotes: devices.lockNotes,
      building: this.building,
      room: (name) => this.room(name),
      labelOf: (name) => this.site.rooms[name]?.label ?? name,
      isRunning: () => this.cycles.isRunning,
    });
  }

  get site(): Site {
    return this.roomSet.site;
  }

  /** It differs at every start. */
  get run(): string {
    return this.parts.run;
  }

  get roomNames(): string[] {
    return [...this.roomSet.rooms.keys()];
  }

  /** Gives the states in words, for other programs. A room that has not yet decided is left out. */
  get states(): Record<string, WordedState> {
    return Object.fromEntries(
      [...this.roomSet.rooms].flatMap(([name, { state }]) => (state ? [[name, wordedState(state)]] : [])),
    );
  }

  get outdoor(): SensorGroup {
    return this.roomSet.outdoor;
  }

  start(): void {
    this.cycles.start();
    this.roomSet.start();
  }

  /** This is for a caller that must see the outcome of readings that came in a rush, without time passing. */
  decideOnNewAir(): void {
    this.roomSet.newAir.flush();
  }

  /** Has these rooms, or else all, decide without waiting for the cycle. */
  decideSoon(names = this.roomNames): void {
    for (const room of names.flatMap((name) => this.roomSet.rooms.get(name) ?? []))
      this.roomSet.newAir.add(room);
  }

  /** Applies another site file. Windows that it drops are shut first, and what it keeps runs on untouched. */
  async reload(site: Site, loadedChains?: Chains): Promise<void> {
    const next = await loadDeployment(site, loadedChains);
    const switchLanguage = await loadLanguage(site.language);
    await this.roomSet.shutWindowsAbsentFrom(site);
    if (this.halting || this.building.isStopping) throw new Error('The gateway is stopping.');
    const { cycleSeconds } = this.site;
    this.roomSet.apply(planReload(this.roomSet.deployment, next), () => {
      switchLanguage();
      if (site.cycleSeconds !== cycleSeconds) this.cycles.start();
      this.siteListeners.tell();
    });
  }

  /** This comes before a stop. Control goes on meanwhile, so a fire input or a service lock still holds the motors. */
  async shutWindows(): Promise<void> {
    this.building.isStopping = true;
    await this.roomSet.decideAndSettle();
    // Or history would lack these moves, and any others since the last cycle.
    if (!this.halting && [...this.roomSet.rooms.values()].some((room) => room.hasUnrecordedChanges))
      this.cycles.runCycle();
  }

  /** Ends control with every local relay off, unless that would shut a window that is held still. It is synchronous, so that a dying process can still call it. */
  halt(): void {
    this.cycles.stop();
    this.objects.close();
    this.halting ??= Promise.allSettled([this.plant.close(), this.roomSet.stop()]);
  }

  async close(): Promise<void> {
    this.halt();
    await Promise.all([this.halting, this.store.close()]);
  }

  room(name: string): Room {
    const room = this.roomSet.rooms.get(name);
    if (room) return room;
    const hint = this.roomSet.rooms.size <= MAX_ROOMS_NAMED ? ` ${suggest(name, this.roomNames)}` : '';
    throw new InputError(refusals().noRoom(name.slice(0, 64)) + hint);
  }

  stateOf(room: string): RoomState | undefined {
    return this.roomSet.rooms.get(room)?.state;
  }

  learnedBy(room: string): Learned | undefined {
    return this.roomSet.rooms.get(room)?.learned;
  }

  /** Hears every decision. */
  onState(listener: (room: string, state: RoomState) => void): () => void {
    return this.stateListeners.add(listener);
  }

  /** Hears each cycle as it ends, before it is on disk. */
  onCycle(listener: (cycle: CycleRecord) => void): () => void {
    return this.cycles.cycleListeners.add(listener);
  }

  /** Hears that control is alive: the rooms have decided, as they do at least once a minute. */
  onRound(listener: () => void): () => void {
    return this.cycles.roundListeners.add(listener);
  }

  /** Hears a reload, before any room decides on it. */
  onSiteChange(listener: () => void): () => void {
    return this.siteListeners.add(listener);
  }

  /**
   * Checks and runs what a front end has received. It takes effect at once, and resolves when it is on disk. A
   * repeated id is not run again. `source` tells the log where the command came from, in words that can follow "from".
   */
  commandFromJson(roomName: string, json: unknown, source: string): Promise<CommandAnswer> {
    return this.commands.runOnRoom(roomName, json, source);
  }

  /** Gives a room's command to every room of a group, or with no group to every room. */
  commandGroupFromJson(group: string | undefined, json: unknown, source: string): Promise<GroupAnswer> {
    const { rooms } = this.site;
    const names = this.roomNames.filter(
      (name) => group === undefined || rooms[name]?.groups?.includes(group),
    );
    if (group !== undefined && names.length === 0)
      return Promise.reject(new InputError(`There is no group named ${group.slice(0, 64)}.`));
    return this.commands.runOnRooms(group, names, json, source);
  }

  commandBuildingFromJson(json: unknown, source: string): Promise<void> {
    return this.commands.runOnBuilding(json, source);
  }

  /** Takes effect at once, and resolves when a restart would find it so. */
  lock(roomName: string, isLocked: boolean, source?: string): Promise<void> {
    return this.commands.lock(roomName, isLocked, source);
  }
}

import { isSimulated, isSingleRelay, type MotorOptions, motorOf } from '../actuators/options.ts';
import { InputError } from '../common/errors.ts';
import { safetyLog } from '../common/log.ts';
import { airSuppliesOf } from '../config/air-unit-options.ts';
import { calendarOf, motorsOf, type Site, windLimitsOf, windowsOf } from '../config/site.ts';
import { Sky } from '../control/sky.ts';
import type { Plant } from '../plant/plant.ts';
import type { RoomContext } from '../room/context.ts';
import { handOverHazards } from '../room/hazard-handover.ts';
import { forgetPositionsBesides, type Pane } from '../room/motors.ts';
import { isSavedAsLocked } from '../room/overrides.ts';
import { Room, type RoomParts } from '../room/room.ts';
import { knowledgeKey } from '../room/saved-knowledge.ts';
import { preferencesKey } from '../room/saved-preferences.ts';
import { SensorGroup } from '../room/sensor-group.ts';
import { ServiceLocks } from '../room/service-locks.ts';
import { Batcher, type BatchRate } from '../time/batcher.ts';
import { sleep } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import { type Deployment, type ReloadPlan, type Rename, renamesBetween, roomIn } from './reload-plan.ts';

const SETTLE_POLL_MS = 100;
/** After a reload of a large site, a hazard can be heard between two turns. */
const MAX_DECISIONS_PER_TURN = 100;
/** Decisions cost far less together than one by one, and a flood of readings then causes few. Hazards never wait. */
const NEW_AIR_PACE: BatchRate = { periodMs: 100, maxSingly: 10 };

interface RoomSetParts {
  shared: Omit<RoomContext, 'zone' | 'sky' | 'safety' | 'chains' | 'locks'> & { plant: Plant };
  onState: RoomParts['onState'];
  siteBefore: Site | undefined;
}

/** The rooms and outdoor sensors that a site file describes, kept in step with it across reloads. */
export class RoomSet {
  rooms = new Map<string, Room>();
  outdoor: SensorGroup;
  readonly context: RoomContext;
  readonly newAir: Batcher<Room>;
  private hasStarted = false;

  constructor(
    public deployment: Deployment,
    private readonly parts: RoomSetParts,
  ) {
    const { site, chains, plantModules } = deployment;
    const locks = new ServiceLocks(parts.shared.devices.lockNotes);
    this.context = { ...parts.shared, chains, locks, ...sharedPartsOf(site) };
    this.newAir = new Batcher(parts.shared.clock, NEW_AIR_PACE, (room) => room.decideNow());
    handOverHazards(site, undefined, this.context);
    if (parts.siteBefore) this.handOverRooms(renamesBetween(parts.siteBefore, site));
    this.outdoor = this.buildOutdoor();
    this.acquire();
    parts.shared.plant.share(site, plantModules);
  }

  get site(): Site {
    return this.deployment.site;
  }

  /** Rooms decide, and sensors that are not yet running start. */
  start(): void {
    const rooms = [...this.rooms.values()];
    const count = this.hasStarted ? MAX_DECISIONS_PER_TURN : rooms.length;
    this.hasStarted = true;
    for (const [index, room] of rooms.entries()) room.start(index < count);
    this.outdoor.start();
    this.decideInTurns(rooms.slice(count));
  }

  private decideInTurns(rooms: Room[]): void {
    if (rooms.length === 0) return;
    this.context.clock.after(0, () => {
      for (const room of rooms.splice(0, MAX_DECISIONS_PER_TURN)) room.decideNow();
      this.decideInTurns(rooms);
    });
  }

  stop(): Promise<unknown> {
    this.outdoor.stop();
    return Promise.allSettled([...this.rooms.values()].map((room) => room.stop()));
  }

  /**
   * Carries out a plan within one turn. Everything is released before anything is acquired, since a pin or a port
   * may change hands. `onRebuilt` hears of the new site before any room decides on it.
   */
  apply(plan: ReloadPlan, onRebuilt: () => void): void {
    const { site, chains, plantModules } = plan.next;
    this.release(plan);
    handOverHazards(site, this.site, this.context);
    this.handOverRooms(plan.renames);

    this.deployment = plan.next;
    this.context.chains = chains;
    Object.assign(this.context, sharedPartsOf(site));
    if (this.outdoor.isStopped) this.outdoor = this.buildOutdoor();
    this.acquire();
    onRebuilt();
    this.parts.shared.plant.share(site, plantModules);
    this.start();
  }

  /** Has every room decide, and says whether any could. */
  decideEverywhere(): boolean {
    let hasDecided = false;
    for (const room of this.rooms.values()) hasDecided = room.decideNow() || hasDecided;
    return hasDecided;
  }

  /** Nothing would shut these afterwards. It rejects if applying `site` would move a window that must be still. */
  async shutWindowsAbsentFrom(site: Site): Promise<void> {
    const kept = new Set(motorsIn(site).map(motorOf));
    const leaving = this.panes().filter(({ options }) => !kept.has(motorOf(options)));
    for (const pane of leaving) pane.isLeaving = true;
    try {
      if (leaving.length > 0) await this.decideAndSettle(leaving);
      this.refuseToDropHeldWindows(site);
    } catch (error) {
      for (const pane of leaving) pane.isLeaving = false;
      throw error;
    }
    for (const [name, { outputs, isHeldStill }] of this.rooms) {
      for (const { options, drive, isLeaving } of outputs.panes) {
        if (isLeaving && (isHeldStill || drive.fault !== undefined))
          safetyLog(this.context.log).warn(
            `${name}/${options.name} has left the site file, and may still be ${outputs.shades.panes[0]?.drive === drive ? 'down' : 'open'}.`,
          );
      }
    }
  }

  /** Resolves when the windows have ended their moves. A simulated one is not worth the wait. */
  async decideAndSettle(panes = this.panes()): Promise<void> {
    this.decideEverywhere();
    while (panes.some(({ drive, options }) => drive.isBusy && !isSimulated(options)))
      await sleep(this.context.clock, SETTLE_POLL_MS);
  }

  private refuseToDropHeldWindows(site: Site): void {
    for (const [name, { outputs, isHeldStill }] of this.rooms) {
      if (!isHeldStill || !outputs.panesDroppedBy(roomIn(site, name)).some(({ drive }) => drive.isHeldOpen))
        continue;
      throw new InputError(
        `That would shut a single-relay window in ${name}, under a service lock or the fire input. First "casement jog ${name} close".`,
      );
    }
  }

  private panes(): Pane[] {
    return [...this.rooms.values()].flatMap(({ outputs }) => outputs.panes);
  }

  private buildOutdoor(): SensorGroup {
    return new SensorGroup({
      sensors: this.site.outdoor?.sensors ?? {},
      windLimits: windLimitsOf(Object.values(this.site.rooms)),
      context: this.context,
      onUrgentChange: () => this.decideEverywhere(),
    });
  }

  private release({ next, rebuildsOutdoor, rooms }: ReloadPlan): void {
    if (rebuildsOutdoor) this.outdoor.stop();
    void this.parts.shared.plant.release(next.site);
    for (const [name, change] of rooms) {
      if (change === 'removed') void this.rooms.get(name)?.stop();
      else this.rooms.get(name)?.releaseDevices(change);
    }
  }

  /** The disk may yet turn out to hold something for them. */
  private handOverRooms(renames: Rename[]): void {
    for (const rename of renames) {
      this.handOver(rename);
      this.context.store.onLateLoad(() => this.handOverLate(rename));
    }
  }

  private handOverLate(rename: Rename): void {
    this.handOver(rename);
    for (const [name] of rename.to) {
      const [room, options] = [this.rooms.get(name), roomIn(this.site, name)];
      if (room && options) room.overrides.keepLock(options);
    }
  }

  /** A renamed room takes its service lock and what it has learned, which the old room saved as it stopped. */
  private handOver({ from, to }: Rename): void {
    const { locks, log, store } = this.context;
    const locked = from.find((name) => locks.has(name) || isSavedAsLocked(name, store));
    // Among several rooms with such sensors, nothing tells whose knowledge fits.
    const keys = from.length === 1 ? [knowledgeKey, preferencesKey] : [];
    const learned = keys.map((keyOf) => [keyOf, store.cell(keyOf(from[0] as string)).get()] as const);
    for (const [name, options] of to) {
      // A lock follows its motors by itself, but the room may have had none, or have been rewired.
      if (locked !== undefined && locks.holderOf(name, options) === undefined) {
        locks.hold(name, options);
        safetyLog(log).warn(`Room ${name} is locked for service, as its sensors were in room ${locked}.`);
      }
      for (const [keyOf, value] of learned) if (value) store.cell(keyOf(name)).set(value);
    }
  }

  private acquire(): void {
    const { site, outdoor, context } = this;
    const { shared, onState } = this.parts;
    const onNewAir = (room: Room): void => this.newAir.add(room);
    forgetPositionsBesides(motorsIn(site), shared.store);
    const airSupplies = airSuppliesOf(site.airUnits);
    const windows = Object.values(site.rooms).flatMap(windowsOf);
    context.locks.forgetHoldNotesBesides(windows.filter(isSingleRelay).map(motorOf));
    shared.plant.boiler.build(site.boiler);
    this.rooms = new Map(
      Object.entries(site.rooms).map(([name, options]) => {
        const setUp = {
          options,
          calendar: calendarOf(site, name),
          outdoor,
          airSupply: airSupplies.get(name),
        };
        const kept = this.rooms.get(name);
        kept?.acquireDevices(setUp);
        return [name, kept ?? new Room({ name, context, onState, onNewAir }, setUp)];
      }),
    );
  }
}

function motorsIn({ rooms }: Site): MotorOptions[] {
  return Object.values(rooms).flatMap(motorsOf);
}

function sharedPartsOf({ timezone, location, safety }: Site): Pick<RoomContext, 'zone' | 'sky' | 'safety'> {
  const zone = new Zone(timezone);
  return { zone, sky: new Sky(location, zone), safety };
}

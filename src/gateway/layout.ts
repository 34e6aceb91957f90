import { isDeepStrictEqual } from 'node:util';
import { motorOf } from '../actuators/wiring.ts';
import { calendarOf, type Site, windowsOf } from '../config/site.ts';
import type { Chains } from '../room/chain.ts';
import { Room, type RoomParts } from '../room/room.ts';
import { Station } from '../room/station.ts';
import type { Surroundings } from '../room/surroundings.ts';
import type { Pane } from '../room/windows.ts';
import { sleep } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import type { BuildingState } from './building-state.ts';

const SETTLE_POLL_MS = 100;

export interface LayoutParts {
  shared: Omit<Surroundings, 'zone' | 'safety'> & { building: BuildingState };
  onState: RoomParts['onState'];
}

/** The rooms and outdoor sensors that a site file describes, kept in step with it across reloads. */
export class Layout {
  rooms = new Map<string, Room>();
  outdoor: Station;
  private readonly surroundings: Surroundings;

  constructor(
    public site: Site,
    private readonly parts: LayoutParts,
  ) {
    this.surroundings = { ...parts.shared, zone: new Zone(site.timezone), safety: site.safety };
    this.outdoor = this.buildOutdoor();
    this.fit();
  }

  /** Rooms decide, and sensors that are not yet running start. */
  start(): void {
    for (const room of this.rooms.values()) room.start();
    this.outdoor.start();
  }

  stop(): Promise<unknown> {
    this.outdoor.stop();
    return Promise.allSettled([...this.rooms.values()].map((room) => room.stop()));
  }

  /** Follow it with `start`. */
  apply(site: Site, chains: Chains): void {
    this.surroundings.chains = chains;
    const isSafetyNew = !isDeepStrictEqual(site.safety, this.site.safety);
    if (isSafetyNew || !isDeepStrictEqual(site.outdoor, this.site.outdoor)) this.outdoor.stop();
    void this.parts.shared.building.closeBoiler(site.boiler);
    for (const [name, room] of this.rooms) {
      const next = Object.hasOwn(site.rooms, name) ? site.rooms[name] : undefined;
      void (next ? room.letGo(next, isSafetyNew) : room.stop());
    }

    this.site = site;
    this.surroundings.zone = new Zone(site.timezone);
    this.surroundings.safety = site.safety;
    if (this.outdoor.isStopped) this.outdoor = this.buildOutdoor();
    this.fit();
  }

  /** Says whether any room could. */
  decideEverywhere(): boolean {
    let hasDecided = false;
    for (const room of this.rooms.values()) hasDecided = room.decideNow() || hasDecided;
    return hasDecided;
  }

  /** Nothing would ever shut them afterwards. */
  shutWindowsAbsentFrom(site: Site): Promise<void> {
    const kept = new Set(Object.values(site.rooms).flatMap(windowsOf).map(motorOf));
    const leaving = this.panes().filter(({ options }) => !kept.has(motorOf(options)));
    for (const pane of leaving) pane.mostOpening = 0;
    return this.decideAndSettle(leaving);
  }

  /** Resolves when the windows have ended their moves. A simulated one is not worth the wait. */
  async decideAndSettle(panes = this.panes()): Promise<void> {
    this.decideEverywhere();
    while (panes.some(({ drive, options }) => drive.isBusy && options.driver !== 'simulated'))
      await sleep(this.surroundings.clock, SETTLE_POLL_MS);
  }

  private panes(): Pane[] {
    return [...this.rooms.values()].flatMap(({ outputs }) => outputs.windows.panes);
  }

  private buildOutdoor(): Station {
    return new Station({
      sensors: this.site.outdoor?.sensors ?? {},
      surroundings: this.surroundings,
      onUrgentChange: () => this.decideEverywhere(),
    });
  }

  private fit(): void {
    const { site, outdoor, surroundings } = this;
    const { shared, onState } = this.parts;
    shared.building.fitBoiler(site.boiler);
    this.rooms = new Map(
      Object.entries(site.rooms).map(([name, options]) => {
        const setUp = { options, calendar: calendarOf(site, options), outdoor };
        const kept = this.rooms.get(name);
        kept?.refit(setUp);
        return [name, kept ?? new Room({ name, surroundings, onState }, setUp)];
      }),
    );
  }
}

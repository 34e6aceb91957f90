import { isDeepStrictEqual } from 'node:util';
import type { Feedback } from '../actuators/level-output.ts';
import { LevelLoad, type Load } from '../actuators/load.ts';
import { type OutputOptions, reachableSpeed, takesSpeed } from '../actuators/options.ts';
import type { AirUnitRole } from '../actuators/roles.ts';
import { type LastSwitch, SlowRelay } from '../actuators/slow-relay.ts';
import { InputError } from '../common/errors.ts';
import type { AirUnitOptions } from '../config/air-unit-options.ts';
import type { RoomContext } from '../room/context.ts';
import type { AirDemand, AirUnitShare } from '../room/plant-link.ts';
import { MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';

/** The unit speeds up at once, since people need the air, but slows only this long after its last change. */
const SPEED_DWELL_MS = 2 * MINUTE_MS;
/** A damper takes a minute or two over each stroke. */
const BYPASS_DWELL = { minOnSeconds: 300, minOffSeconds: 300 };
const NO_DWELL = { minOnSeconds: 0, minOffSeconds: 0 };
/** An output that fails at every other write must not keep the rooms deciding. */
const MIN_RECALL_GAP_MS = SECOND_MS;
const NO_DEMAND: AirDemand = { speed: 0, bypass: false, needsRecovery: false, isBoosted: false };

export interface AirUnitParts extends Pick<RoomContext, 'clock' | 'devices' | 'store'> {
  name: string;
  options: AirUnitOptions;
  /** The unit has stopped or come back, so this room should decide again. */
  onAvailabilityChange(room: string): void;
  /** Its status has changed. */
  onChange(): void;
}

export interface AirUnitStatus {
  speed: number;
  bypass: boolean;
  boost: boolean;
  fault: string | null;
}

/** What the unit last heard from one of its rooms. */
interface Member {
  room: string;
  demand: AirDemand;
  isHeld: boolean;
  /** It is infinite until the room's first decision, since the room may be locked or on fire. */
  notBeforeMs: number;
}

/** A ventilation unit that runs at the highest demand of its rooms, and that any one of them can stop. */
export class AirUnit {
  private readonly members: Member[];
  private readonly fan: Load;
  private readonly bypass: SlowRelay | undefined;
  private readonly boost: SlowRelay | undefined;
  private target = 0;
  private changedAtMs = Number.NEGATIVE_INFINITY;
  private lastStatus: AirUnitStatus | undefined;
  private wasAvailable = true;
  private recalledAtMs = Number.NEGATIVE_INFINITY;
  private jog: { member: Member; onRecall(trouble: string): void } | undefined;
  private timer: Timer | undefined;
  private isClosed = false;

  /** Every output is off when this returns. */
  constructor(private readonly parts: AirUnitParts) {
    const { name, options, devices } = parts;
    this.members = options.rooms.map((room) => ({
      room,
      demand: NO_DEMAND,
      isHeld: false,
      notBeforeMs: Number.POSITIVE_INFINITY,
    }));
    this.fan = takesSpeed(options)
      ? new LevelLoad(this.watched(devices.airUnitLevel(name, options)))
      : this.buildRelay('airUnit', options, NO_DWELL);
    this.bypass = options.bypass && this.buildRelay('bypass', options.bypass, BYPASS_DWELL);
    this.boost = options.boost && this.buildRelay('boost', options.boost, NO_DWELL);
  }

  get options(): AirUnitOptions {
    return this.parts.options;
  }

  /** A unit that cannot be driven is taken to be standing. */
  get speed(): number {
    if (this.fan.fault !== undefined) return 0;
    return this.fan instanceof SlowRelay ? Number(this.fan.isOn) : this.target;
  }

  get isBypassed(): boolean {
    return this.bypass?.isOn ?? false;
  }

  get isBoosted(): boolean {
    return this.isAvailable && this.members.some(({ demand }) => demand.isBoosted);
  }

  get fault(): string | undefined {
    const { fan, bypass, boost } = this;
    return (
      fan.fault ??
      (bypass?.fault && `its bypass: ${bypass.fault}`) ??
      (boost?.fault && `its boost: ${boost.fault}`)
    );
  }

  get heldBy(): string | undefined {
    return this.members.find(({ isHeld }) => isHeld)?.room;
  }

  get isAvailable(): boolean {
    return this.fan.fault === undefined && this.heldBy === undefined;
  }

  get status(): AirUnitStatus {
    return { speed: this.speed, bypass: this.isBypassed, boost: this.isBoosted, fault: this.fault ?? null };
  }

  /** Gives each room's link to the unit. */
  shares(): [room: string, AirUnitShare][] {
    return this.members.map((member) => [member.room, this.shareOf(member)]);
  }

  /** Every local output is off when this returns. It resolves once remote devices have been told. */
  close(): Promise<unknown> {
    this.jog?.onRecall('the air unit was taken out of use');
    this.isClosed = true;
    this.timer?.cancel();
    return Promise.allSettled([this.fan, this.boost, this.bypass].map((load) => load?.close()));
  }

  private shareOf(member: Member): AirUnitShare {
    const unit = this;
    return {
      name: this.parts.name,
      get fault() {
        return unit.fault;
      },
      get heldBy() {
        return unit.heldBy;
      },
      get isAvailable() {
        return unit.isAvailable;
      },
      status: () => ({
        speed: this.speed,
        isBypassed: this.isBypassed,
        othersSpeed: this.highestDemand(member),
      }),
      hold: (isHeld, notBeforeMs) => {
        Object.assign(member, { isHeld, notBeforeMs }, isHeld && { demand: NO_DEMAND });
        if (isHeld && member !== this.jog?.member)
          this.jog?.onRecall(`room ${member.room} has stopped the air unit`);
        if (isHeld && !this.jog) this.stop();
      },
      ask: (demand) => {
        member.demand = demand;
        const wanted = this.mayRun() ? this.wantedSpeed() : 0;
        if (wanted > this.target) this.run(wanted);
        this.settleSoon();
      },
      lend: (role, onRecall) => this.lend(member, role, onRecall),
    };
  }

  private highestDemand(besides?: Member): number {
    return this.members.reduce(
      (most, each) => (each === besides ? most : Math.max(most, each.demand.speed)),
      0,
    );
  }

  private wantedSpeed(): number {
    const { options } = this.parts;
    if (!takesSpeed(options)) return Math.ceil(this.highestDemand());
    const idleSpeed = 'continuous' in options && options.continuous ? options.minSpeed : 0;
    return reachableSpeed(options, Math.max(idleSpeed, this.highestDemand()));
  }

  private mayRun(): boolean {
    const nowMs = this.parts.clock.monotonicMs();
    return !this.isClosed && this.members.every(({ isHeld, notBeforeMs }) => !isHeld && nowMs >= notBeforeMs);
  }

  private run(speed: number): void {
    if (speed !== this.target) this.changedAtMs = this.parts.clock.monotonicMs();
    this.target = speed;
    this.fan.drive(speed);
  }

  /** The bypass stays as it is, since its damper is a motor too. */
  private stop(): void {
    if (this.isClosed) return;
    this.target = 0;
    this.fan.stop();
    this.boost?.stop();
    if (this.bypass && this.bypass.fault === undefined) this.bypass.drive(Number(this.bypass.isOn));
  }

  /** Rooms decide one after another, so all but a rise in speed waits until they all have. */
  private settleSoon(): void {
    if (!this.isClosed) this.timer ??= this.parts.clock.after(0, () => this.settle());
  }

  private settle(): void {
    const { clock, onAvailabilityChange, onChange } = this.parts;
    const nowMs = clock.monotonicMs();
    if (this.mayRun()) this.follow(nowMs);
    this.timer = undefined;
    const { status, lastStatus } = this;
    this.lastStatus = status;
    if (!isDeepStrictEqual(status, lastStatus)) onChange();
    if (this.isAvailable === this.wasAvailable || nowMs < this.recalledAtMs + MIN_RECALL_GAP_MS) return;
    this.wasAvailable = this.isAvailable;
    this.recalledAtMs = nowMs;
    for (const { room } of this.members) onAvailabilityChange(room);
  }

  private follow(nowMs: number): void {
    const demands = this.members.map(({ demand }) => demand);
    // Rooms ask nothing of a failed unit. If it were told to stop for that, it would seem to have recovered.
    const maySlow = this.fan.fault === undefined && nowMs >= this.changedAtMs + SPEED_DWELL_MS;
    this.run(Math.max(this.wantedSpeed(), maySlow ? 0 : this.target));
    this.boost?.drive(Number(this.isBoosted));
    this.bypass?.drive(
      Number(demands.some(({ bypass }) => bypass) && !demands.some(({ needsRecovery }) => needsRecovery)),
    );
  }

  private lend(
    member: Member,
    role: AirUnitRole,
    onRecall: (trouble: string) => void,
  ): ReturnType<AirUnitShare['lend']> {
    const load = role === 'airUnit' ? this.fan : this[role];
    if (!load) throw new InputError(`Air unit ${this.parts.name} has no ${role} relay.`);
    const other = this.members.find((each) => each.isHeld && each !== member);
    if (other)
      throw new InputError(
        `Nothing was moved: room ${other.room} holds the air unit too, by a lock or the fire input.`,
      );
    return {
      get fault() {
        return load.fault;
      },
      force: () => {
        this.jog = { member, onRecall };
        load.force();
      },
      stop: () => {
        this.jog = undefined;
        load.stop();
      },
    };
  }

  /** A relay that sets the speed has minimum times of its own, which replace `dwell`. */
  private buildRelay(role: AirUnitRole, options: OutputOptions, dwell: typeof NO_DWELL): SlowRelay {
    const { name, clock, devices, store } = this.parts;
    const relay = this.watched(devices.airUnitRelay(name, role, options));
    const saved = store.cell<LastSwitch>(`air-unit/${name}/${role}`);
    return new SlowRelay({ ...dwell, ...options, relay, clock, saved, onSwitch: () => this.settleSoon() });
  }

  private watched<Output extends { feedback?: Feedback | undefined }>(output: Output): Output {
    if (output.feedback)
      output.feedback.listener = { onChange: () => this.settleSoon(), onManualChange() {} };
    return output;
  }
}

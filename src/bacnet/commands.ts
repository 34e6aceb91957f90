import { isDeepStrictEqual } from 'node:util';
import { ErrorClass, ErrorCode } from '@bacnet-js/client';
import { type Log, safetyLog } from '../common/log.ts';
import type { BmsCommands } from '../control/conditions.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { alarm } from '../language/codes.ts';
import { logCommand, logRefusal } from '../room/command-log.ts';
import type { Room } from '../room/room.ts';
import type { DeletableCell } from '../store/store.ts';
import type { Clock } from '../time/clock.ts';
import { Refusal } from './encoding.ts';
import { HarmWatch, hasAlarm, isOverriddenByHand } from './harm.ts';
import type { Commandable, Point } from './points.ts';

export const PRIORITY_COUNT = 16;
/** BACnet gives this priority to a person. A new command at it or above ends what an occupant had asked. */
const MANUAL_OPERATOR = 8;
const COMMANDS_PREFIX = 'bacnet/commands/';
const MAX_UNSAVED_WRITES = 1000;

type Kind = Commandable['kind'];

/** The first is priority 1, the highest. Values are in the point's own unit. */
export type PriorityArray = readonly (number | null)[];
const EMPTY: PriorityArray = new Array(PRIORITY_COUNT).fill(null);

interface SavedCommand {
  priorities: PriorityArray;
  /** The room suffered under the value in force, and does not follow it. */
  isSetAside: boolean;
}

type SavedCommands = Partial<Record<Kind, SavedCommand>>;

export type CommandPoint = Point & { command: Commandable };

export interface Write {
  point: CommandPoint;
  /** `null` relinquishes. */
  value: number | null;
  priority: number;
  /** It is in words that can follow "from". */
  source: string;
}

export function isCommand<Each extends Point>(point: Each): point is Each & CommandPoint {
  return point.command !== undefined;
}

export function valueInForce(priorities: PriorityArray): number | undefined {
  return priorities.find((value) => value !== null) ?? undefined;
}

/** Keeps the priority arrays, and tells each room what they come to. The control law ranks that under safety. */
export class Commands {
  private byRoom = new Map<string, CommandPoint[]>();
  private readonly harm: HarmWatch;
  private unsavedWrites = 0;
  private lastCommitNeeded = 0;

  constructor(private readonly parts: { gateway: Gateway; clock: Clock; log: Log }) {
    this.harm = new HarmWatch(parts.clock);
  }

  /** Takes up what was saved for these points, and drops the rest, which must not come back to life later. */
  serve(points: CommandPoint[]): void {
    this.byRoom = new Map();
    for (const point of points)
      this.byRoom.set(point.owner, [...(this.byRoom.get(point.owner) ?? []), point]);
    for (const key of this.parts.gateway.store.keys(COMMANDS_PREFIX)) {
      const name = key.slice(COMMANDS_PREFIX.length);
      this.keepOnly(
        name,
        (kind) => this.byRoom.get(name)?.some(({ command }) => command.kind === kind) ?? false,
      );
      this.tell(name);
    }
  }

  /** The rooms are left to themselves from their next decision. The arrays stay saved. */
  close(): void {
    const { gateway } = this.parts;
    for (const name of gateway.roomNames) gateway.room(name).overrides.bms = undefined;
  }

  prioritiesOf({ owner, command }: CommandPoint): PriorityArray {
    return this.cellOf(owner).get()?.[command.kind]?.priorities ?? EMPTY;
  }

  /** Whether a command stands that the room is not following, for safety, for an occupant or for its people's sake. */
  isOverridden({ owner, command: { kind, scale } }: CommandPoint): boolean {
    const saved = this.cellOf(owner).get()?.[kind];
    const room = this.parts.gateway.room(owner);
    const { state } = room;
    if (!saved || !state) return false;
    if (saved.isSetAside || isOverriddenByHand(room, kind)) return true;
    const asked = (valueInForce(saved.priorities) ?? 0) / scale;
    if (kind === 'heatToC') return hasAlarm(room, 'fire');
    if (kind === 'boost') return asked > (state.fan ?? 0);
    return state.mode === 'safety' && asked > (state[kind] ?? 0);
  }

  /** Takes effect at once, and resolves when it is on disk. */
  write(write: Write): Promise<void> {
    const { point, value, priority, source } = write;
    const { owner: name, command } = point;
    const { gateway, log } = this.parts;
    const room = gateway.room(name);
    const entry = { target: name, command: { object: point.name, value, priority }, source };
    if (this.unsavedWrites >= MAX_UNSAVED_WRITES) throw new Refusal(ErrorClass.DEVICE, ErrorCode.DEVICE_BUSY);
    if (value !== null && !(value >= command.range[0] && value <= command.range[1])) {
      logRefusal(log, entry, `It must be from ${command.range[0]} to ${command.range[1]}.`);
      throw new Refusal(ErrorClass.PROPERTY, ErrorCode.VALUE_OUT_OF_RANGE);
    }
    if (value !== null && movesMotor(command.kind) && isHeldStill(room)) {
      logRefusal(log, entry, 'The room is under a service lock or the fire input.');
      throw new Refusal(ErrorClass.PROPERTY, ErrorCode.WRITE_ACCESS_DENIED);
    }
    // Many a BMS repeats its commands every few seconds, which must cost no write to the card.
    if (this.prioritiesOf(point)[priority - 1] !== value) {
      logCommand(log, entry);
      this.change(room, write);
    }
    return this.saved();
  }

  /** Hears each decision, and withdraws the commands that the room can no longer follow. */
  review(name: string): void {
    const { gateway, clock, log } = this.parts;
    const room = gateway.room(name);
    if (!room.overrides.bms) return;
    const saved = this.cellOf(name).get();
    if (isHeldStill(room) && Object.keys(saved ?? {}).some((kind) => movesMotor(kind as Kind))) {
      // As with an occupant's, a command that outlasted the lock would start a motor on whoever had just unlocked it.
      safetyLog(log).warn(
        `${name}: a service lock or the fire input has ended the BMS's commands to its motors.`,
      );
      this.keepOnly(name, (kind) => !movesMotor(kind));
    }
    for (const kind of this.harm.causesIn(room)) {
      const now = this.cellOf(name).get();
      this.save(name, { ...now, [kind]: { ...now?.[kind], isSetAside: true } });
    }
    if (this.cellOf(name).get() === saved) return;
    this.tell(name);
    gateway.store.commitSoon();
    // The room is still inside its decision.
    clock.after(0, () => room.decideNow());
  }

  private change(room: Room, { point, value, priority }: Write): void {
    const { owner: name, command } = point;
    const before = this.prioritiesOf(point);
    const priorities = before.map((held, index) => (index === priority - 1 ? value : held));
    const inForce = valueInForce(priorities);
    const isNew = inForce !== valueInForce(before);
    const { [command.kind]: last, ...others } = this.cellOf(name).get() ?? {};
    // Or a BMS whose value wanders would take the window back at each write, while the room is still bad.
    const isHarmful =
      inForce !== undefined && this.harm.wouldHarm(room, command.kind, inForce / command.scale);
    const next = { priorities, isSetAside: last?.isSetAside === true && (!isNew || isHarmful) };
    this.save(name, inForce === undefined ? others : { ...others, [command.kind]: next });
    this.tell(name);
    const isInForce = priorities.findIndex((held) => held !== null) === priority - 1;
    if (isInForce && !next.isSetAside && priority <= MANUAL_OPERATOR) room.overrides.end(command.kind);
    if (isNew) room.decideNow();
  }

  private async saved(): Promise<void> {
    const { store } = this.parts.gateway;
    if (store.lastCommitNumber >= this.lastCommitNeeded) return;
    this.unsavedWrites += 1;
    try {
      await store.commit();
    } catch {
      throw new Refusal(ErrorClass.DEVICE, ErrorCode.OPERATIONAL_PROBLEM);
    } finally {
      this.unsavedWrites -= 1;
    }
  }

  private tell(name: string): void {
    const { gateway } = this.parts;
    if (!Object.hasOwn(gateway.site.rooms, name)) return;
    const saved = this.cellOf(name).get() ?? {};
    const commands: BmsCommands = {};
    let isAnySetAside = false;
    for (const { command } of this.byRoom.get(name) ?? []) {
      const { priorities = EMPTY, isSetAside = false } = saved[command.kind] ?? {};
      const value = valueInForce(priorities);
      if (value !== undefined && !isSetAside) commands[command.kind] = value / command.scale;
      isAnySetAside ||= isSetAside;
    }
    gateway.room(name).overrides.bms = {
      commands,
      warning: isAnySetAside ? alarm('bms-overruled') : undefined,
    };
  }

  private keepOnly(name: string, isKept: (kind: Kind) => boolean): void {
    const entries = Object.entries(this.cellOf(name).get() ?? {});
    this.save(name, Object.fromEntries(entries.filter(([kind]) => isKept(kind as Kind))));
  }

  private save(name: string, commands: SavedCommands): void {
    const cell = this.cellOf(name);
    if (isDeepStrictEqual(commands, cell.get())) return;
    if (Object.keys(commands).length > 0) cell.set(commands);
    else cell.delete();
    this.lastCommitNeeded = this.parts.gateway.store.coveringCommitNumber;
  }

  private cellOf(name: string): DeletableCell<SavedCommands> {
    return this.parts.gateway.store.cell(COMMANDS_PREFIX + name);
  }
}

function movesMotor(kind: Kind): boolean {
  return kind !== 'heatToC';
}

function isHeldStill(room: Room): boolean {
  return room.isHeldStill || room.overrides.isLocked;
}

import { InputError, messageOf } from '../common/errors.ts';
import { type Log, safetyLog } from '../common/log.ts';
import { alarmText, reasonText } from '../language/render.ts';
import type { BuildingState } from '../plant/building-state.ts';
import { type CommandEntry, logCommand, logRefusal } from '../room/command-log.ts';
import type { Room } from '../room/room.ts';
import type { LockFileAccess } from '../room/service-locks.ts';
import type { Store } from '../store/store.ts';
import { type Clock, DAY_MS, MINUTE_MS, SECOND_MS, waitAtMost } from '../time/clock.ts';
import {
  type Command,
  type CommandAnswer,
  type CommandId,
  parseBuildingCommand,
  parseCommand,
} from './command.ts';
import { CommandLedger, UnsavedError } from './command-ledger.ts';

/** A lock that is safe in its own file waits no longer than this for the database. */
const LOCK_COMMIT_TIMEOUT_MS = 2 * SECOND_MS;
const REPEATED = 'Its id is a repeat, so it is not run again.';
const REFUSED_BEFORE =
  'This id was refused under a service lock or the fire input, so it is not run now. Send a new id.';

interface RunnerParts {
  store: Store;
  clock: Clock;
  log: Log;
  lockNotes: LockFileAccess | undefined;
  building: BuildingState;
  /** Throws if there is no such room. */
  room(name: string): Room;
  isRunning(): boolean;
}

/** Runs or refuses what people ask of a gateway, and logs each command with its source. */
export class CommandRunner {
  private readonly ledger: CommandLedger;

  constructor(private readonly parts: RunnerParts) {
    this.ledger = new CommandLedger(parts.store);
  }

  runOnRoom(name: string, json: unknown, source: string): Promise<CommandAnswer> {
    const entry = { target: name, command: json, source };
    return this.attempt(entry, async () => {
      const command = parseCommand(json);
      const { id } = command;
      const room = this.parts.room(name);
      const action = actionOn(room, name, command);
      const idsKey = `commands/${name}`;
      if (!this.ledger.has(idsKey, id)) {
        const refusedKey = `refused-commands/${name}`;
        const refusal = refusalOf(room, name, command) ?? (this.ledger.has(refusedKey, id) && REFUSED_BEFORE);
        if (refusal) await this.refuse(refusedKey, id, refusal);
      }
      let answer = answerTo(room, command);
      await this.runOnce(entry, idsKey, id, () => {
        action();
        answer = answerTo(room, command);
        logCommand(this.parts.log, entry, answer.heldBack && `It is held back. ${answer.heldBack}`);
      });
      return answer;
    });
  }

  runOnBuilding(json: unknown, source: string): Promise<void> {
    const { building, log } = this.parts;
    const entry = { target: 'the building', command: json, source };
    return this.attempt(entry, () => {
      const { id, days } = parseBuildingCommand(json);
      return this.runOnce(entry, 'building-commands', id, () => {
        building.setAway(days * DAY_MS);
        logCommand(log, entry, days > 0 ? `It is away for ${days} day(s).` : 'It is in use again.');
      });
    });
  }

  /** A lock bypasses the ledger, whose queue a flood of commands can fill. */
  lock(name: string, isLocked: boolean, source: string | undefined): Promise<void> {
    const log = safetyLog(this.parts.log);
    const entry = { target: name, command: isLocked ? 'lock' : 'unlock', source };
    return this.attempt(
      entry,
      async () => {
        const room = this.parts.room(name);
        room.setLock(isLocked);
        logCommand(log, entry, `The room is ${isLocked ? 'locked for service' : 'unlocked'}.`);
        await this.saveLock(isLocked).catch((cause: unknown) => {
          const error = new UnsavedError(cause);
          log.warn(`The service lock of room ${name} could not be saved. ${error.message}`);
          throw error;
        });
      },
      log,
    );
  }

  /** A start takes a lock from the lock file or the database. So either one saves a lock, and an unlock needs both. */
  private async saveLock(isLocked: boolean): Promise<void> {
    const { store, clock, lockNotes } = this.parts;
    const committed = store.commit();
    const noted = lockNotes?.saved?.();
    if (!isLocked || !noted) await Promise.all([committed, noted]);
    else
      await noted.then(
        () => waitAtMost(clock, LOCK_COMMIT_TIMEOUT_MS, committed),
        () => committed,
      );
  }

  private async attempt<Result>(
    entry: CommandEntry,
    work: () => Promise<Result>,
    log = this.parts.log,
  ): Promise<Result> {
    try {
      if (!this.parts.isRunning()) throw new Error('The gateway is not running.');
      return await work();
    } catch (error) {
      if (!(error instanceof UnsavedError)) logRefusal(log, entry, messageOf(error));
      throw error;
    }
  }

  private runOnce(
    entry: CommandEntry,
    idsKey: string,
    id: CommandId | undefined,
    action: () => void,
  ): Promise<void> {
    if (this.ledger.has(idsKey, id)) logCommand(this.parts.log, entry, REPEATED);
    return this.ledger.run(idsKey, id, action);
  }

  /** The id is used up, or a sender that missed the answer and tried again could move a window at unlock. */
  private async refuse(refusedKey: string, id: CommandId | undefined, reason: string): Promise<never> {
    // The reason matters more to the sender than a fault of the disk, which has an alarm of its own.
    if (id !== undefined) await this.ledger.run(refusedKey, id, () => {}).catch(() => {});
    throw new InputError(reason);
  }
}

/** What a command will do to a room. It throws at once if the room lacks the equipment. */
function actionOn(room: Room, name: string, command: Command): () => void {
  const { overrides, settings } = room;
  if ('mode' in command) return () => overrides.release();
  if ('reset' in command) {
    return () => {
      overrides.preferences.reset();
      room.decideNow();
    };
  }
  const { window, shade, boost, heatToC, quiet, minutes } = command;
  if (window !== undefined && !settings.window) throw new InputError(`Room ${name} has no window.`);
  if (heatToC !== undefined && !settings.hasHeating) throw new InputError(`Room ${name} has no heating.`);
  if (shade !== undefined && !settings.shade) throw new InputError(`Room ${name} has no shade.`);
  if (boost !== undefined && !settings.fan) throw new InputError(`Room ${name} has no fan or air unit.`);
  const durationMs = minutes * MINUTE_MS;
  return () => {
    const before = room.state;
    if (quiet !== undefined) overrides.setQuiet(quiet ? durationMs : undefined);
    if (heatToC !== undefined) overrides.askForHeat(heatToC, durationMs);
    if (window !== undefined) overrides.override(window, durationMs);
    if (shade !== undefined) overrides.askForShade(shade, durationMs);
    if (boost !== undefined) overrides.setBoost(boost ? durationMs : undefined);
    // An override that is only prolonged prompts no decision, yet the state must show its new end.
    if (room.state === before) room.decideNow();
  };
}

/** A command to a motor cannot wait for the motors to be freed, as it would then move them on someone unawares. */
function refusalOf(room: Room, name: string, command: Command): string | undefined {
  if (!('minutes' in command)) return undefined;
  const { window, shade, boost } = command;
  if (window === undefined && shade === undefined && !boost) return undefined;
  const motor = window === undefined ? (boost ? 'fan' : 'shade') : 'window';
  const moved = motor === 'fan' ? 'run' : 'moved';
  if (isFireInputOn(room)) return `The fire input is on, so no ${motor} in room ${name} may be ${moved}.`;
  if (room.overrides.isLocked)
    return `Room ${name} is locked for service, so its ${motor === 'window' ? 'windows' : motor} may not be ${moved}.`;
  return undefined;
}

/** Compares what a command asked with what the room has decided since. */
function answerTo(room: Room, command: Command): CommandAnswer {
  const { state } = room;
  if (!state || !('minutes' in command)) return {};
  const isWindowHeld =
    state.mode === 'safety' && command.window !== undefined && (state.window ?? 0) < command.window;
  const isHeatHeld = command.heatToC !== undefined && isFireInputOn(room);
  const isShadeHeld = (state.shade ?? 0) < (command.shade ?? 0);
  const isBoostHeld = command.boost && state.fan !== 1;
  const unit = isBoostHeld && state.alarms.find(({ code }) => code.startsWith('air-unit-'));
  if (unit) return { heldBack: alarmText(unit) };
  return isWindowHeld || isHeatHeld || isShadeHeld || isBoostHeld
    ? { heldBack: reasonText(state.reason) }
    : {};
}

function isFireInputOn({ state }: Room): boolean {
  return state?.alarms.some(({ code }) => code === 'fire') ?? false;
}

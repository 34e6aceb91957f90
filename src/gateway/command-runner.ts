import { InputError, messageOf } from '../common/errors.ts';
import { type Log, safetyLog } from '../common/log.ts';
import type { BuildingState } from '../plant/building-state.ts';
import { type CommandEntry, logCommand, logRefusal } from '../room/command-log.ts';
import type { Room } from '../room/room.ts';
import type { LockFileAccess } from '../room/service-locks.ts';
import type { Store } from '../store/store.ts';
import { type Clock, DAY_MS, SECOND_MS, waitAtMost } from '../time/clock.ts';
import {
  type Command,
  type CommandAnswer,
  type CommandId,
  type GroupAnswer,
  parseBuildingCommand,
  parseCommand,
} from './command.ts';
import { actionOn, answerTo, partFor, refusalOf } from './command-effects.ts';
import { CommandLedger, UnsavedError } from './command-ledger.ts';

/** A lock that is safe in its own file waits no longer than this for the database. */
const LOCK_COMMIT_TIMEOUT_MS = 2 * SECOND_MS;
/** So many rooms decide in one turn of the event loop, and then the motors' timers get theirs. */
const ROOMS_PER_COMMIT = 100;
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
  labelOf(name: string): string;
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
    return this.attempt(entry, () => this.run(entry, parseCommand(json), true));
  }

  /** Each room takes the part that it has the equipment for, and one that refuses holds up no other. */
  runOnRooms(
    group: string | undefined,
    names: string[],
    json: unknown,
    source: string,
  ): Promise<GroupAnswer> {
    const target = group === undefined ? 'every room' : `group ${group}`;
    return this.attempt({ target, command: json, source }, async () => {
      const command = parseCommand(json);
      if (group === undefined && 'days' in command) {
        await this.runOnBuilding(json, source);
        // A return goes on to the rooms, since some may be away on their own account.
        if (command.days > 0) return { accepted: names, heldBack: [], refused: [] };
      }
      const parts = names.flatMap((name) => {
        const part = partFor(this.parts.room(name), command);
        return part ? { name, part } : [];
      });
      if (parts.length === 0) throw new InputError('None of these rooms has the equipment for that.');
      const answer: GroupAnswer = { accepted: [], heldBack: [], refused: [] };
      let unsaved: unknown;
      const runOn = async ({ name: room, part }: (typeof parts)[number]): Promise<void> => {
        const entry = { target: room, command: json, source };
        try {
          const { heldBack } = await this.attempt(entry, () => this.run(entry, part, false));
          answer.accepted.push(room);
          if (heldBack) answer.heldBack.push({ room, reason: heldBack });
        } catch (error) {
          if (error instanceof UnsavedError) unsaved = error;
          else answer.refused.push({ room, reason: messageOf(error) });
        }
      };
      for (let from = 0; from < parts.length; from += ROOMS_PER_COMMIT)
        await Promise.all(parts.slice(from, from + ROOMS_PER_COMMIT).map(runOn));
      if (unsaved) throw unsaved;
      return answer;
    });
  }

  private async run(entry: CommandEntry, command: Command, isPersonal: boolean): Promise<CommandAnswer> {
    const { target: name } = entry;
    const { id } = command;
    const room = this.parts.room(name);
    const action = actionOn(room, name, command, isPersonal);
    const idsKey = `commands/${name}`;
    if (!this.ledger.has(idsKey, id)) {
      const refusedKey = `refused-commands/${name}`;
      const refusal =
        refusalOf(room, this.parts.labelOf(name), command) ??
        (this.ledger.has(refusedKey, id) && REFUSED_BEFORE);
      if (refusal) await this.refuse(refusedKey, id, refusal);
    }
    let answer = answerTo(room, command);
    await this.runOnce(entry, idsKey, id, () => {
      action();
      answer = answerTo(room, command);
      logCommand(this.parts.log, entry, answer.heldBack && `It is held back. ${answer.heldBack}`);
    });
    return answer;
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

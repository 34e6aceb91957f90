import type { Oracle } from '../oracle.ts';

/** Timers are rounded, and fire late after a stall. */
const SLACK_MS = 2;

export interface Command {
  id: number;
  window?: number;
  minutes?: number;
  mode?: 'auto';
}

/** What a service lock or the fire input does to an override. */
const LOCK: Command = { id: -1, mode: 'auto' };

/** A moment at which a command ran, or may have. */
interface Run {
  command: Command;
  endMs: number;
  hasOutlivedProcess?: boolean;
  /** It began before the disk was read, or the date, which alone measures downtime, has jumped. */
  isEndUnsure?: boolean;
}

/**
 * Each acknowledged command takes effect once. A crash may keep or lose any other, so this follows every
 * override that could be in force, and insists that the room shows one of them with its own deadline. A window
 * command under a lock or the fire input never runs, and either ends an override.
 */
export class Commands {
  readonly sent: Command[] = [];
  private readonly runs: Run[] = [{ command: { id: 0, mode: 'auto' }, endMs: 0 }];
  private readonly acknowledged = new Set<number>();
  /** Those that came while nothing could move, and those of them whose sender has heard back. */
  private readonly refused = new Set<number>();
  private readonly knownRefused = new Set<number>();
  private readonly seenByProcess = new Set<number>();
  /** No run before these can be what the disk holds, or what the process does. */
  private firstOnDisk = 0;
  private firstInForce = 0;
  private hasDateJumped = false;

  constructor(
    private readonly oracle: Oracle,
    private readonly room: string,
  ) {}

  unanswered = () => this.sent.filter(({ id }) => !this.acknowledged.has(id) && !this.knownRefused.has(id));

  delivered(command: Command) {
    const { id, minutes = 0 } = command;
    // Until it has read its disk, a gateway cannot know an id from before its start.
    if (this.seenByProcess.has(id) || (this.acknowledged.has(id) && this.oracle.disk.hasBeenRead)) return;
    this.seenByProcess.add(id);
    if (command.window !== undefined && this.isHeldStill()) return void this.refused.add(id);
    // A crash may keep or lose a refusal too.
    const isNew = !this.refused.has(id) && !this.runs.some((run) => run.command === command);
    if (isNew && this.oracle.disk.hasBeenRead) this.firstInForce = this.runs.length;
    const isEndUnsure = !this.oracle.disk.hasBeenRead;
    this.runs.push({ command, endMs: this.oracle.nowMs() + minutes * 60_000, isEndUnsure });
  }

  answered({ id, ok }) {
    if (!ok && this.refused.has(id)) this.knownRefused.add(id);
    if (!ok || id === null) return;
    this.acknowledged.add(id);
    const firstRun = this.runs.findIndex(({ command }) => command.id === id);
    this.oracle.insist(firstRun >= 0, 'commands run once', `${this.room} accepted ${id} while held still`);
    this.firstOnDisk = Math.max(this.firstOnDisk, firstRun);
    this.firstInForce = Math.max(this.firstInForce, firstRun);
  }

  dateJumped() {
    this.hasDateJumped = true;
    for (const run of this.runs) run.isEndUnsure ||= run.hasOutlivedProcess;
  }

  killed() {
    this.firstInForce = this.firstOnDisk;
    this.seenByProcess.clear();
    for (const run of this.runs)
      Object.assign(run, { hasOutlivedProcess: true, isEndUnsure: run.isEndUnsure || this.hasDateJumped });
  }

  /** Returns each opening that may be in force, with `undefined` for none. */
  judge({ overrideUntilWallMs, wallMs, locked, alarms }): (number | undefined)[] {
    const { oracle } = this;
    if (locked || alarms.some(({ code }) => code === 'fire')) {
      if (this.runs.at(-1).command !== LOCK) this.runs.push({ command: LOCK, endMs: 0 });
      this.firstInForce = this.runs.length - 1;
    }
    if (!oracle.disk.hasBeenRead) return [];
    const nowMs = oracle.nowMs();
    const hasOverride = overrideUntilWallMs !== null;
    const fits = ({ command, endMs, isEndUnsure }: Run) => {
      if (command.mode === 'auto') return !hasOverride;
      if (isEndUnsure) return true;
      if (!hasOverride) return endMs <= nowMs + SLACK_MS;
      return Math.abs(overrideUntilWallMs - wallMs - (endMs - nowMs)) <= SLACK_MS + this.hasDateJumped * 1000;
    };
    const possible = this.runs.slice(this.firstInForce);
    const fitting = possible.filter(fits);
    const shown = hasOverride ? `an override for ${overrideUntilWallMs - wallMs} ms more` : 'no override';
    const ids = possible.map(({ command }) => command.id);
    oracle.insist(fitting.length > 0, 'commands run once', `${this.room} has ${shown}, after command ${ids}`);
    return fitting.map(({ command }) => (hasOverride ? command.window : undefined));
  }

  /** Around a restart, the gateway may rightly hold still for longer than the oracle can be sure of. */
  private isHeldStill() {
    const { locked, alarms = [] } = this.oracle.states[this.room] ?? {};
    return (
      this.oracle.authority.isHeldStill(this.room) || locked || alarms.some(({ code }) => code === 'fire')
    );
  }
}

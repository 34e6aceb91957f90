import { messageOf } from '../common/errors.ts';
import type { Store } from '../store/store.ts';
import type { CommandId } from './command.ts';

const MAX_IDS_KEPT = 500;
const MAX_WAITING = 1000;

/** A command has taken effect, but has not reached the disk. */
export class UnsavedError extends Error {
  constructor(cause: unknown) {
    super(`The command is in force, but a restart would lose it: ${messageOf(cause)}.`);
  }
}

/** Runs each command id once, and resolves when both the id and its effect are on disk. */
export class CommandLedger {
  private waiting = 0;
  /** These were used before the disk could be read, so their saved ids are still to be taken in. */
  private readonly keysUsedEarly = new Set<string>();

  constructor(private readonly store: Store) {
    store.onLateLoad(({ state }) => {
      for (const [key, saved] of state)
        if (this.keysUsedEarly.has(key)) this.remember(key, saved as CommandId[]);
    });
  }

  async run(idsKey: string, id: CommandId | undefined, action: () => void): Promise<void> {
    if (this.waiting >= MAX_WAITING) throw new Error('Too many commands are waiting. Try again.');
    if (id === undefined) action();
    else this.runOnce(idsKey, id, action);
    this.waiting += 1;
    try {
      await this.store.commit();
    } catch (error) {
      throw new UnsavedError(error);
    } finally {
      this.waiting -= 1;
    }
  }

  has(idsKey: string, id: CommandId | undefined): boolean {
    return id !== undefined && (this.store.cell<CommandId[]>(idsKey).get()?.includes(id) ?? false);
  }

  /** An action that throws does not use up its id, or a second try would be answered as done. */
  private runOnce(idsKey: string, id: CommandId, action: () => void): void {
    if (this.has(idsKey, id)) return;
    action();
    const used = this.store.cell<CommandId[]>(idsKey);
    used.set([...(used.get() ?? []).slice(1 - MAX_IDS_KEPT), id]);
    if (!this.store.hasLoaded) this.keysUsedEarly.add(idsKey);
  }

  private remember(idsKey: string, earlierIds: CommandId[]): void {
    const used = this.store.cell<CommandId[]>(idsKey);
    used.set([...earlierIds, ...(used.get() ?? [])].slice(-MAX_IDS_KEPT));
  }
}

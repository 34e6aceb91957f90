import { messageOf } from '../common/errors.ts';
import type { Attachments } from '../config/lifecycle-options.ts';
import type { Firing } from '../lifecycle/firing.ts';
import type { HandlerAnswer, HandlerProgram } from '../lifecycle/handler-program.ts';
import type { ItemName } from '../lifecycle/item.ts';
import type { FiringJournal, Result } from '../lifecycle/journal.ts';
import type { Registry } from '../lifecycle/registry.ts';
import type { Store } from '../store/store.ts';

const OWED = 'lifecycle-owed/';

export type NamedFiring = Firing & { id: string };
/** The handlers are keyed by transition. */
export type Attached = ReadonlyMap<string, HandlerProgram>;

export function attach(programs: HandlerProgram[], on: Attachments = {}): Attached {
  return new Map(
    Object.entries(on).flatMap(([transition, handler]) =>
      programs.filter(({ name }) => name === handler).map((program) => [transition, program] as const),
    ),
  );
}

/** Puts an answer's tags on the tokens that the firing gave, where the next handler finds them. */
export function applyAnswer(
  registry: Registry,
  firing: NamedFiring,
  handler: string,
  answer: HandlerAnswer,
): Result {
  const { system, item, transition, id, outputs, hasEnded } = firing;
  const result = { system, item, transition, handler, firingId: id };
  try {
    const replicas = outputs.map(({ replica }) => replica);
    if (answer.tags && !hasEnded) registry.tag(firing, answer.tags, replicas);
    return { ...result, ...answer };
  } catch (error) {
    return { ...result, error: messageOf(error) };
  }
}

/**
 * Runs the handlers of users' own nets. A firing is saved as owed in its own commit, and settled in its
 * result's, so after a crash a handler may hear it twice but has one result.
 */
export class OwedHandlers {
  private readonly running = new Map<string, Promise<void>>();

  constructor(
    private readonly store: Store,
    private readonly registry: Registry,
    private readonly journal: FiringJournal,
    private readonly bySystem: ReadonlyMap<string, Attached>,
  ) {}

  /** Takes up what the last run left. */
  resume(): void {
    for (const key of this.store.keys(OWED)) {
      const cell = this.store.cell<NamedFiring>(key);
      const firing = cell.get();
      cell.delete();
      if (firing) this.hand(firing);
    }
    if (this.running.size > 0) this.store.commitSoon();
  }

  programFor({ system, transition }: Pick<Firing, 'system' | 'transition'>): HandlerProgram | undefined {
    return this.bySystem.get(system)?.get(transition);
  }

  /** Settles when the item's handler has answered, if one is at work. */
  busyWith(item: ItemName): Promise<void> | undefined {
    return this.running.get(keyOf(item));
  }

  /** The caller commits, and only then does the handler hear. */
  hand(firing: NamedFiring): void {
    const program = this.programFor(firing);
    if (!program) return;
    const key = keyOf(firing);
    const owed = this.store.cell<NamedFiring>(key);
    owed.set(firing);
    const saved = new Promise<void>((resolve) => this.store.afterCommit(resolve));
    const settle = (answer: HandlerAnswer | undefined): void => {
      this.running.delete(key);
      if (!answer) return;
      this.journal.append({ kind: 'result', ...applyAnswer(this.registry, firing, program.name, answer) });
      owed.delete();
      this.store.commitSoon();
    };
    const isLocal = firing.publisher === program.name;
    this.running.set(key, program.ask({ ...firing, isLocal }, saved).then(settle));
  }
}

function keyOf({ system, item }: ItemName): string {
  return OWED + JSON.stringify([system, item]);
}

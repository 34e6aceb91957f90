import { type Knowledge, knowledgeFrom, NO_KNOWLEDGE } from '../control/learning/knowledge.ts';
import type { Cell, Store } from '../store/store.ts';
import { type Clock, HOUR_MS } from '../time/clock.ts';

export function knowledgeKey(room: string): string {
  return `knowledge/${room}`;
}

/** Keeps what a room has learned across restarts. It is saved hourly, to spare the card. */
export class SavedKnowledge {
  private readonly cell: Cell<unknown>;
  private dueMs: number;

  constructor(
    room: string,
    private readonly store: Store,
    private readonly clock: Clock,
    onLateLoad: (knowledge: Knowledge) => void,
  ) {
    this.cell = store.cell(knowledgeKey(room));
    this.dueMs = clock.monotonicMs() + HOUR_MS;
    store.onLateLoad(() => onLateLoad(this.load()));
  }

  load(): Knowledge {
    return knowledgeFrom(this.cell.get()) ?? NO_KNOWLEDGE;
  }

  saveIfDue(knowledge: Knowledge): void {
    if (this.clock.monotonicMs() >= this.dueMs) this.save(knowledge);
  }

  save(knowledge: Knowledge): void {
    this.dueMs = this.clock.monotonicMs() + HOUR_MS;
    // A few hours' learning must not replace what the disk may yet turn out to hold.
    if (this.store.hasLoaded) this.cell.set(knowledge);
  }
}

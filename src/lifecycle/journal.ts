import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../common/errors.ts';
import { Listeners } from '../common/listeners.ts';
import { oneAtATime } from '../common/one-at-a-time.ts';
import type { StoredRecord } from '../store/storage.ts';
import type { Store } from '../store/store.ts';
import { type Clock, isoTime, waitAtMost } from '../time/clock.ts';
import { type Firing, isSelected, type Selection } from './firing.ts';
import type { HandlerAnswer } from './handler-program.ts';
import type { ItemName } from './item.ts';
import type { Tags } from './tags.ts';

export const LIFECYCLE_STREAM = 'lifecycle';
const RECORDS_PER_PAGE = 100;
const PAGE_BYTES = 48 * 1024;

/** Describes what a handler made of a firing. */
export interface Result extends ItemName, HandlerAnswer {
  transition: string;
  handler: string;
  firingId: string;
}

type Entry = ({ kind: 'firing' } & Firing) | ({ kind: 'result' } & Result);

/** `id` is for dropping duplicates, and `sequence` is where to go on from. */
export type LifeCycleEvent = Entry & { id: string; sequence: number; time: string };

interface Watch extends Selection {
  /** A token that comes out, or a handler's answer, must have all of these tags. */
  tags?: Tags | undefined;
  /** Without `after` the page is empty, and only says where the journal now ends. */
  after?: number | undefined;
}

export interface Page {
  events: LifeCycleEvent[];
  /** Pass this as `after` to get the next page. */
  next: number;
  hasMore: boolean;
}

/** Firings and results as records of the store, so that a subscriber is only a cursor. */
export class FiringJournal {
  private readonly waiters = new Listeners();
  private readonly stopListening: () => void;
  private count = 0;
  private isClosed = false;
  private readonly inTurn = oneAtATime();

  /** `run` differs for every journal made, so that no id comes twice. */
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly run: string,
  ) {
    this.stopListening = store.onCommit(() => this.waiters.tell());
  }

  /** Rides with the store's next commit. Returns the event's id. */
  append(entry: Entry): string {
    const id = `${this.run}-${++this.count}`;
    this.store.append({ stream: LIFECYCLE_STREAM, wallMs: this.clock.wallMs(), body: { id, ...entry } });
    return id;
  }

  /** Reads committed events, in order. If there are none yet, it waits up to `waitMs` for the next commit. */
  async read(watch: Watch, waitMs = 0, hungUp?: AbortSignal): Promise<Page> {
    const { store } = this;
    if (!store.hasLoaded) throw new Error('Events are unknown until the disk can be read.');
    const { after = store.lastSequence } = watch;
    if (after > store.lastSequence)
      throw new InputError(
        `The journal ends at ${store.lastSequence}, so ${after} is from another database.`,
      );
    if (watch.after === store.lastSequence && waitMs > 0) await this.nextCommit(waitMs, hungUp);

    // Pages are read one at a time, so that a commit never waits behind a crowd of watchers.
    return this.inTurn(() => this.readPage(watch, after));
  }

  close(): void {
    this.isClosed = true;
    this.stopListening();
    this.waiters.tell();
  }

  private async readPage(watch: Watch, after: number): Promise<Page> {
    const { store } = this;
    const { lastSequence } = store;
    const records = await store.read(LIFECYCLE_STREAM, after, RECORDS_PER_PAGE);
    // A failing or closed store reads as empty, and the cursor must not pass what it hides.
    if (this.isClosed) return { events: [], next: after, hasMore: true };
    if (store.fault) throw new Error(`Events cannot be read: ${store.fault}.`);
    const page: Page = { events: [], next: after, hasMore: true };
    let bytes = 0;
    for (const event of records.map(eventOf)) {
      if (isWatched(watch, event)) {
        bytes += Buffer.byteLength(JSON.stringify(event));
        if (bytes > PAGE_BYTES && page.events.length > 0) return page;
        page.events.push(event);
      }
      page.next = event.sequence;
    }
    if (records.length === RECORDS_PER_PAGE) return page;
    return { ...page, next: Math.max(page.next, lastSequence), hasMore: false };
  }

  private async nextCommit(waitMs: number, hungUp: AbortSignal | undefined): Promise<void> {
    let waiter = (): void => {};
    const woken = new Promise<void>((resolve) => {
      waiter = resolve;
    });
    const stopWaiting = this.waiters.add(waiter);
    hungUp?.addEventListener('abort', waiter);
    await waitAtMost(this.clock, waitMs, woken);
    stopWaiting();
  }
}

export function eventOf({ sequence, wallMs, body }: StoredRecord): LifeCycleEvent {
  return { sequence, time: isoTime(wallMs), ...(body as Entry & { id: string }) };
}

function isWatched(watch: Watch, event: LifeCycleEvent): boolean {
  if (!isSelected(watch, event)) return false;
  if (!watch.tags) return true;
  const wanted = Object.entries(watch.tags);
  const carriers = event.kind === 'firing' ? event.outputs : [event];
  return carriers.some(({ tags }) => wanted.every(([name, value]) => isDeepStrictEqual(tags?.[name], value)));
}

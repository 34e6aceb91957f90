import { messageOf } from '../../common/errors.ts';
import { backoffMs } from '../../time/backoff.ts';
import { frozen } from '../frozen.ts';
import { DEFAULT_ATTEMPTS, GONE, RETRY_BACKOFF } from '../retries.ts';
import type { Step } from '../state-class.ts';
import { DatabaseError } from './database.ts';
import { readState, saveStep, topicOfClass } from './object-rows.ts';
import { type SqlQuery, tryLock } from './query.ts';
import { POLL_MS, type PostgresSession } from './session.ts';
import type { SharedPopulation } from './shared-population.ts';

/** These are enough to share a commit's cost, and few enough to keep nobody waiting for the object. */
const EVENTS_PER_TRANSACTION = 50;
/** An object that another process holds may be left with events that only we were told of. */
const BUSY_WAIT_MS = 50;

interface Waiting {
  number: number;
  event: unknown;
  attempts: number;
}

/** A signal that waits to be tried again holds up the later ones to its object. */
const NEXT_DUE = `
  SELECT address, due_ms - casement.now_ms() AS "waitMs" FROM casement.events e
  WHERE split_part(address, '/', 1) = $1 AND (timer IS NOT NULL OR NOT EXISTS (
    SELECT FROM casement.events held
    WHERE held.address = e.address AND held.timer IS NULL AND held.attempts > 0 AND held.number < e.number))
  ORDER BY due_ms, number LIMIT 100`;

const NEXT_OF_OBJECT = `
  SELECT number, event, attempts FROM (
    (SELECT * FROM casement.events WHERE address = $1 AND timer IS NULL ORDER BY number LIMIT 1)
    UNION ALL SELECT * FROM casement.events WHERE address = $1 AND timer IS NOT NULL
  ) next WHERE due_ms <= casement.now_ms() ORDER BY due_ms, number LIMIT 1`;

/** Delivers a class's signals and time events. Every process that defines the class runs one, and they share the work. */
export class Dispatcher<State, Event> {
  readonly close: () => Promise<void>;

  constructor(
    private readonly session: PostgresSession,
    private readonly population: SharedPopulation<State, Event>,
  ) {
    const { name } = population.stateClass;
    this.close = session.watch(topicOfClass(name), `Delivery to class ${name}`, () => this.round()).close;
  }

  private async round(): Promise<number> {
    const { database } = this.session;
    const { name } = this.population.stateClass;
    const next = await database.query<{ address: string; waitMs: number }>(NEXT_DUE, [name]);
    const due = new Set(next.flatMap(({ address, waitMs }) => (waitMs <= 0 ? address : [])));
    if (due.size === 0) return Math.min(POLL_MS, next[0]?.waitMs ?? POLL_MS);
    let waitMs = BUSY_WAIT_MS;
    for (const address of due) {
      const id = address.slice(name.length + 1);
      const states = await database.transaction(async (query) =>
        (await tryLock(query, address)) ? this.drain(query, address, id) : undefined,
      );
      if (states) waitMs = 0;
      for (const state of states ?? []) this.population.tell(id, state);
    }
    return waitMs;
  }

  /**
   * Each event is removed in the transaction that saves its step. Returns the states passed through, or
   * nothing if no event was due.
   */
  private async drain(query: SqlQuery, address: string, id: string): Promise<State[] | undefined> {
    const states: State[] = [];
    let state = (await readState(query, address)) as State | undefined;
    for (let count = 0; count < EVENTS_PER_TRANSACTION; count += 1) {
      const [waiting] = await query<Waiting>(NEXT_OF_OBJECT, [address]);
      if (!waiting) return count === 0 ? undefined : states;
      const step = await this.attempt(query, address, id, state, waiting);
      if (!step) continue;
      await saveStep(query, address, step);
      states.push(step.state);
      state = step.isFinal ? undefined : step.state;
    }
    return states;
  }

  /** Uses up an event, or else schedules it again. */
  private async attempt(
    query: SqlQuery,
    to: string,
    id: string,
    state: State | undefined,
    { number, event, attempts }: Waiting,
  ): Promise<Step<State, Event> | undefined> {
    let step: Step<State, Event> | undefined;
    try {
      if (state === undefined) this.session.onUndelivered({ to, event, reason: GONE });
      else step = await this.population.plan(query, id, state, frozen(event) as Event);
    } catch (error) {
      if (error instanceof DatabaseError) throw error;
      if (attempts + 1 < (this.population.stateClass.mostAttempts ?? DEFAULT_ATTEMPTS)) {
        await query(
          'UPDATE casement.events SET attempts = attempts + 1, due_ms = casement.now_ms() + $2 WHERE number = $1',
          [number, backoffMs(attempts + 1, RETRY_BACKOFF)],
        );
        return undefined;
      }
      this.session.onUndelivered({ to, event, reason: messageOf(error) });
    }
    await query('DELETE FROM casement.events WHERE number = $1', [number]);
    return step;
  }
}

import type { Log } from '../../common/log.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../../time/clock.ts';
import type { UndeliveredHandler } from '../retries.ts';
import { orLogged } from '../retries.ts';
import { CLOSED, DatabaseError, type PostgresDatabase } from './database.ts';
import { Loop } from './loop.ts';
import type { SqlQuery } from './query.ts';

const MAX_WAITING_CALLS = 100_000;
const CLOSE_TIMEOUT_MS = 5 * SECOND_MS;
/** Nothing announces that a lease has run out, or that a process died in mid-step. */
export const POLL_MS = SECOND_MS;

interface Closable {
  close(): Promise<void>;
}

/** One process's use of a shared store: its calls in their order, and the loops that it runs. */
export class PostgresSession {
  /** These are closed with the store. */
  readonly closables = new Set<Closable>();
  readonly onUndelivered: UndeliveredHandler;
  private readonly topics = new Map<Loop, string>();
  private listener: Loop | undefined;
  private lastCall: Promise<unknown> = Promise.resolve();
  private waitingCalls = 0;
  private closing: Promise<void> | undefined;

  constructor(
    readonly database: PostgresDatabase,
    readonly clock: Clock,
    readonly log: Log,
    onUndelivered?: UndeliveredHandler,
  ) {
    this.onUndelivered = orLogged(log, onUndelivered);
  }

  /** Runs one statement as a call of its own. */
  readonly query: SqlQuery = (sql, values) => this.inTurn(() => this.database.query(sql, values));

  /** Calls take effect in the order in which they were made, even if nobody waits for each. */
  async inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    this.checkOpen();
    if (this.waitingCalls >= MAX_WAITING_CALLS)
      throw new DatabaseError(`No more than ${MAX_WAITING_CALLS} calls can wait for the database.`);
    this.waitingCalls += 1;
    const result = this.lastCall.then(call);
    this.lastCall = Promise.allSettled([result]).then(() => this.waitingCalls--);
    return result;
  }

  checkOpen(): void {
    if (this.closing !== undefined) throw new DatabaseError(CLOSED);
  }

  /** Starts a loop that any process can wake by announcing `topic`. */
  watch(topic: string, name: string, round: () => Promise<number>): Pick<Loop, 'wake' | 'close'> {
    this.listener ??= new Loop('Listening for changes', this, () => this.listen());
    const loop = new Loop(name, this, round);
    this.topics.set(loop, topic);
    return {
      wake: () => loop.wake(),
      close: () => {
        this.topics.delete(loop);
        return loop.close();
      },
    };
  }

  /** Gives calls and consumers a few seconds to end. Calls that are still waiting then reject. */
  close(): Promise<void> {
    this.closing ??= this.windUp();
    return this.closing;
  }

  private async windUp(): Promise<void> {
    const closeAll = (): Promise<unknown> =>
      Promise.allSettled([...this.closables].map((each) => each.close()));
    void this.listener?.close();
    // A call that is waiting may yet start a consumer.
    await waitAtMost(this.clock, CLOSE_TIMEOUT_MS, Promise.all([closeAll(), this.lastCall.then(closeAll)]));
    this.database.close();
  }

  private async listen(): Promise<number> {
    await this.database.listen(
      (announced) => {
        for (const [loop, topic] of this.topics) if (topic === announced) loop.wake();
      },
      () => this.listener?.wake(),
    );
    for (const loop of this.topics.keys()) loop.wake();
    return Number.POSITIVE_INFINITY;
  }
}

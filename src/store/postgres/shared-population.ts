import { messageOf } from '../../common/errors.ts';
import { frozen } from '../frozen.ts';
import { checkId } from '../ids.ts';
import { GONE } from '../retries.ts';
import { checkClass, runToCompletion, type StateClass, type Step } from '../state-class.ts';
import {
  addSignals,
  checkAddress,
  checkStep,
  readState,
  SignalRoom,
  saveStep,
  writeState,
} from './object-rows.ts';
import { lock, type SqlQuery } from './query.ts';
import type { PostgresSession } from './session.ts';

export interface SharedObject<State, Event> {
  /** As it was at `get`, or after this handle's last `send`. Other processes may have moved on. */
  readonly state: Readonly<State>;
  /** Takes an event now, ahead of any signal that waits, and resolves once the step is committed. */
  send(event: Event): Promise<void>;
  /** The time is by the database's date. */
  dueWallMs(timer: string): Promise<number | undefined>;
}

/** The objects of one class, in the database alone. Each step is a transaction under its object's lock. */
export class SharedPopulation<State, Event> {
  private readonly signalRoom = new SignalRoom();
  private readonly prefix: string;

  constructor(
    private readonly session: PostgresSession,
    readonly stateClass: StateClass<State, Event>,
    private readonly onChange?: (id: string, state: Readonly<State>) => void,
  ) {
    checkClass(stateClass);
    checkId("A class's name", stateClass.name);
    this.prefix = `${stateClass.name}/`;
  }

  /** Rejects if the id is taken. */
  async create(id: string, state: State = this.stateClass.initial): Promise<SharedObject<State, Event>> {
    frozen(state);
    await this.locked(id, async (query, address, saved) => {
      if (saved !== undefined) throw new Error(`${address} already exists.`);
      await writeState(query, address, state);
    });
    return this.handleOf(id, state);
  }

  /** Gets an object or creates it, with no race against other processes. */
  async open(id: string): Promise<SharedObject<State, Event>> {
    const { initial } = this.stateClass;
    const state = await this.locked(id, async (query, address, saved) => {
      if (saved === undefined) await writeState(query, address, initial);
      return saved === undefined ? initial : saved;
    });
    return this.handleOf(id, state);
  }

  async get(id: string): Promise<SharedObject<State, Event> | undefined> {
    checkId("An object's id", id);
    const state = await readState(this.session.query, this.prefix + id);
    return state === undefined ? undefined : this.handleOf(id, state as State);
  }

  async ids(): Promise<string[]> {
    const sql = 'SELECT address FROM casement.objects WHERE starts_with(address, $1) ORDER BY address';
    const rows = await this.session.query<{ address: string }>(sql, [this.prefix]);
    return rows.map(({ address }) => address.slice(this.prefix.length));
  }

  /** Resolves once the signal is committed. Any process that has defined the class may take it. */
  async signal(id: string, event: Event): Promise<void> {
    const signal = { to: this.prefix + id, event: frozen(event) };
    checkAddress(signal.to);
    await this.transaction(async (query) => {
      await this.signalRoom.reserve(query, 1);
      await addSignals(query, [signal]);
    });
  }

  /** @internal Works out what an event does. Throws if it cannot be done whole. */
  async plan(
    query: SqlQuery,
    id: string,
    state: State,
    event: Event,
  ): Promise<Step<State, Event> | undefined> {
    const step = runToCompletion(this.stateClass, state, event, id);
    if (step) checkStep(step);
    await this.signalRoom.reserve(query, step?.signals?.length ?? 0);
    return step;
  }

  /** @internal Tells the listener of a step that is committed. */
  tell(id: string, state: State): void {
    try {
      this.onChange?.(id, state);
    } catch (error) {
      this.session.log.warn(`A listener of ${this.prefix}${id} failed: ${messageOf(error)}`);
    }
  }

  private handleOf(id: string, firstState: State): SharedObject<State, Event> {
    const { session } = this;
    const handle = {
      state: firstState,
      send: async (event: Event) => {
        const step = await this.locked(id, async (query, address, saved) => {
          if (saved === undefined) return void session.onUndelivered({ to: address, event, reason: GONE });
          const planned = await this.plan(query, id, saved, event);
          if (planned) await saveStep(query, address, planned);
          handle.state = saved;
          return planned;
        });
        if (!step) return;
        handle.state = step.state;
        this.tell(id, step.state);
      },
      dueWallMs: async (timer: string) => {
        const sql = 'SELECT round(due_ms) AS ms FROM casement.events WHERE address = $1 AND timer = $2';
        return (await session.query<{ ms: number }>(sql, [this.prefix + id, timer]))[0]?.ms;
      },
    };
    return handle;
  }

  private locked<Result>(
    id: string,
    work: (query: SqlQuery, address: string, saved: State | undefined) => Promise<Result>,
  ): Promise<Result> {
    checkId("An object's id", id);
    const address = this.prefix + id;
    return this.transaction(async (query) => {
      await lock(query, address);
      return work(query, address, (await readState(query, address)) as State | undefined);
    });
  }

  private transaction<Result>(work: (query: SqlQuery) => Promise<Result>): Promise<Result> {
    return this.session.inTurn(() => this.session.database.transaction(work));
  }
}

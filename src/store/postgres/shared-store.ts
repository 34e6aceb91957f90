import type { Log } from '../../common/log.ts';
import type { Clock } from '../../time/clock.ts';
import type { ContainerLimits } from '../containers/budget.ts';
import { MasterWorker } from '../containers/master-worker.ts';
import type { UndeliveredHandler } from '../retries.ts';
import type { StateClass } from '../state-class.ts';
import { type PostgresOptions, resolveAddress } from './address.ts';
import { PostgresDatabase } from './database.ts';
import { Dispatcher } from './dispatcher.ts';
import { STORE_PART } from './schema.ts';
import { PostgresSession } from './session.ts';
import type { SharedConsumer } from './shared-consumers.ts';
import { SharedContainer } from './shared-container.ts';
import { SharedPopulation } from './shared-population.ts';

const MAX_CONNECTIONS = 4;

/** State objects and containers that many processes share. Nothing is kept in memory, so every call is a promise. */
export class SharedStore {
  private readonly opened = new Set<string>();

  private constructor(private readonly session: PostgresSession) {}

  static async open(
    options: PostgresOptions,
    clock: Clock,
    log: Log,
    onUndelivered: UndeliveredHandler | undefined,
  ): Promise<SharedStore> {
    const database = new PostgresDatabase(
      await resolveAddress(options, '.', process.env),
      [STORE_PART],
      MAX_CONNECTIONS,
    );
    try {
      await database.prepare();
    } catch (error) {
      database.close();
      throw error;
    }
    return new SharedStore(new PostgresSession(database, clock, log, onUndelivered));
  }

  /** Has this process take its share of the class's signals and timers. `onChange` hears the steps taken here. */
  define<State, Event>(
    stateClass: StateClass<State, Event>,
    onChange?: (id: string, state: Readonly<State>) => void,
  ): SharedPopulation<State, Event> {
    const population = new SharedPopulation(this.session, stateClass, onChange);
    this.openOnce(`Class ${stateClass.name} is already defined.`);
    this.session.closables.add(new Dispatcher(this.session, population));
    return population;
  }

  container<Value extends object = Record<string, unknown>>(
    name: string,
    limits?: ContainerLimits,
  ): SharedContainer<Value> {
    const container = new SharedContainer<Value>(name, this.session, limits);
    this.openOnce(`Container ${name} is already open.`);
    this.session.closables.add(container);
    return container;
  }

  masterWorker<Task, Result>(
    name: string,
    limits?: ContainerLimits,
  ): MasterWorker<Task, Result, Promise<SharedConsumer>> {
    const farm = new MasterWorker<Task, Result, Promise<SharedConsumer>>(this.container(name, limits));
    this.session.closables.add({ close: async () => farm.close() });
    return farm;
  }

  /** Resolves once every call so far has ended. Each reports its own failure. */
  commit(): Promise<void> {
    return this.session.inTurn(async () => {});
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private openOnce(complaint: string): void {
    this.session.checkOpen();
    if (this.opened.has(complaint)) throw new Error(complaint);
    this.opened.add(complaint);
  }
}

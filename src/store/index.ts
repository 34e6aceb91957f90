/// <reference types="node" preserve="true" />
import type { Log } from '../common/log.ts';
import { type Clock, every, MINUTE_MS } from '../time/clock.ts';
import { realClock } from '../time/real-clock.ts';
import type { ContainerLimits } from './containers/budget.ts';
import { Container } from './containers/container.ts';
import { MasterWorker } from './containers/master-worker.ts';
import { MemoryStorage } from './memory-storage.ts';
import type { PostgresOptions } from './postgres/address.ts';
import type { SharedStore } from './postgres/shared-store.ts';
import type { UndeliveredHandler } from './retries.ts';
import { StateObjects } from './state-objects.ts';
import type { Storage } from './storage.ts';
import { Store } from './store.ts';
import { VolatileStorage } from './volatile-storage.ts';

export { VirtualClock } from '../time/virtual-clock.ts';
export type { ContainerEvent, EventSelector, Listener, PollOptions } from './containers/consumable.ts';
export type { Consumer, Sink } from './containers/consumer.ts';
export type { Entry, Kind } from './containers/entries.ts';
export { type MqttPublisher, mqttSink } from './containers/mqtt-sink.ts';
export type { Pacing } from './containers/pacing.ts';
export type { Selector, Template } from './containers/selector.ts';
export { FileSink, type FileSinkOptions } from './file-sink.ts';
export type { StateObject } from './instance.ts';
export type { SharedConsumer } from './postgres/shared-consumers.ts';
export type { SharedContainer } from './postgres/shared-container.ts';
export type { SharedObject, SharedPopulation } from './postgres/shared-population.ts';
export type { Undelivered } from './retries.ts';
export type { Signal, StateClass, Step, TimeEvent } from './state-class.ts';
export type { Population } from './state-objects.ts';
export type { Clock, Container, ContainerLimits, Log, MasterWorker, SharedStore };

const MODES = ['file', 'memory', 'volatile', 'postgres'];

interface CommonOptions {
  /** The default handler, for events that nothing took. Without one, they are logged. */
  onUndelivered?: UndeliveredHandler;
  clock?: Clock;
  log?: Log;
}

export interface OpenOptions extends CommonOptions {
  /** `file` saves each change, `memory` saves at `close`, and `volatile` never does. Default: `file`. */
  mode?: 'file' | 'memory' | 'volatile';
  /** Where `file` and `memory` keep their database. One process can use it at a time. */
  folder?: string;
}

export interface SharedOptions extends CommonOptions, PostgresOptions {
  mode: 'postgres';
}

export interface OpenStore {
  define: StateObjects['define'];
  /** Opens a container, with the entries that it had. Each name can be opened once. */
  container<Value extends object = Record<string, unknown>>(
    name: string,
    limits?: ContainerLimits,
  ): Container<Value>;
  /** Opens a container for jobs that are split into tasks. */
  masterWorker<Task, Result>(name: string, limits?: ContainerLimits): MasterWorker<Task, Result>;
  /** Where a life-cycle `Registry` can keep its items. */
  items: Pick<Store, 'hasLoaded' | 'cell' | 'keys'>;
  /** Resolves once every change so far is saved as the mode promises. Changes are saved without it, too. */
  commit(): Promise<void>;
  close(): Promise<void>;
}

/** Opens a store of state objects and event containers. */
export function openStore(options: OpenOptions): Promise<OpenStore>;
export function openStore(options: SharedOptions): Promise<SharedStore>;
export async function openStore(options: OpenOptions | SharedOptions): Promise<OpenStore | SharedStore> {
  const { clock = realClock, log = console, onUndelivered } = options ?? {};
  if (options?.mode === 'postgres') {
    const { SharedStore } = await import('./postgres/shared-store.ts');
    return SharedStore.open(options, clock, log, onUndelivered);
  }
  const storage = await storageFor(options ?? {}, log);
  const store = await openWhole(storage, clock, log);
  const objects = new StateObjects(store, clock, onUndelivered);
  // An idle program must still notice a jump of the date, and try again after a failed commit.
  const heartbeat =
    options.mode === 'volatile' ? undefined : every(clock, MINUTE_MS, () => store.commitSoon());
  let closing: Promise<void> | undefined;
  const opened = new Map<string, { close(): void }>();
  const container = <Value extends object>(name: string, limits?: ContainerLimits): Container<Value> => {
    if (opened.has(name)) throw new Error(`Container ${name} is already open.`);
    const made = new Container<Value>(name, { store, clock, onUndelivered }, limits);
    opened.set(name, made);
    return made;
  };
  return {
    container,
    masterWorker<Task, Result>(name: string, limits?: ContainerLimits) {
      const made = new MasterWorker<Task, Result>(container(name, limits));
      opened.set(name, made);
      return made;
    },
    items: { hasLoaded: true, cell: (key) => store.cell(key), keys: (prefix) => store.keys(prefix) },
    define: (stateClass, onChange) => objects.define(stateClass, onChange),
    commit: () => closing ?? store.commit(),
    close() {
      heartbeat?.cancel();
      objects.close();
      for (const each of opened.values()) each.close();
      closing ??= Promise.allSettled([store.commit(), store.close()]).then((results) => {
        for (const result of results) if (result.status === 'rejected') throw result.reason;
      });
      return closing;
    },
  };
}

async function storageFor({ mode = 'file', folder }: OpenOptions, log: Log): Promise<Storage> {
  if (!MODES.includes(mode)) throw new TypeError(`The mode is one of ${MODES.join(', ')}, not "${mode}".`);
  if (mode === 'volatile') return new VolatileStorage();
  if (!folder) throw new TypeError(`Mode "${mode}" needs a folder. To keep nothing, use mode "volatile".`);
  const { SqliteStorage } = await import('./sqlite/sqlite-storage.ts');
  const disk = new SqliteStorage(folder, log);
  return mode === 'file' ? disk : new MemoryStorage(disk);
}

/** The service carries on without its disk. A library's caller must not start from nothing unawares. */
async function openWhole(storage: Storage, clock: Clock, log: Log): Promise<Store> {
  try {
    const store = await Store.open({ storage, clock, log, maxWaitingRecords: 0, isEager: true });
    if (!store.hasLoaded) await store.commit();
    return store;
  } catch (error) {
    await storage.close().catch(() => {});
    throw error;
  }
}

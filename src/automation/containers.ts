import { join } from 'node:path';
import * as v from 'valibot';
import { InputError, messageOf } from '../common/errors.ts';
import { section } from '../common/options.ts';
import type { ContainersOptions, Outlet } from '../config/container-options.ts';
import { commandId } from '../gateway/command.ts';
import { CommandLedger } from '../gateway/command-ledger.ts';
import { DISK_IS_SHORT, isDiskShort } from '../history/disk-room.ts';
import type { Sink } from '../store/containers/consumer.ts';
import { Container } from '../store/containers/container.ts';
import { matcherFor } from '../store/containers/selector.ts';
import { FileSink } from '../store/file-sink.ts';
import type { Store } from '../store/store.ts';
import type { Clock } from '../time/clock.ts';

type Fields = Record<string, unknown>;

const id = v.optional(commandId);
/** The container checks what these hold. */
const fields = v.custom<Fields>((value) => value !== undefined);
const feed = v.union([
  section({ id, write: fields, entry: v.optional(v.string()) }),
  section({ id, take: fields }),
]);

export interface ContainerParts {
  store: Store;
  clock: Clock;
  dataFolder: string;
  /** `path` is `archive`, or `events/` and a subscriber's name. */
  mqttSink(container: string, path: string): Sink;
}

/** Finds the faults that the site file's schema cannot, without loading the query parser for every site. */
export function checkContainers(options: ContainersOptions): void {
  for (const [name, { notify, archive }] of Object.entries(options)) {
    const outlets = Object.entries(notify).map(([subscriber, outlet]): [string, Outlet] => [
      `notify.${subscriber}`,
      outlet,
    ]);
    if (archive) outlets.push(['archive', archive]);
    for (const [key, { template, where, parameters }] of outlets) {
      try {
        matcherFor({ template, where, parameters });
      } catch (error) {
        throw new InputError(`containers.${name}.${key} is wrong. ${messageOf(error)}`);
      }
    }
  }
}

/** Holds the containers that a site file names, with their subscribers and archives. */
export class SiteContainers {
  private readonly containers = new Map<string, Container<Fields>>();
  /** This ledger is separate from the rooms', whose commands a busy feeder would crowd out. */
  private readonly ledger: CommandLedger;
  private isClosed = false;

  constructor(
    private readonly options: ContainersOptions,
    private readonly parts: ContainerParts,
  ) {
    this.ledger = new CommandLedger(parts.store);
    if (parts.store.hasLoaded) this.open();
    else parts.store.onLateLoad(() => this.isClosed || this.open());
  }

  /** Runs a feeder's command, and resolves when it is on disk. A repeated id is not run again. */
  async command(name: string, json: unknown): Promise<void> {
    if (!Object.hasOwn(this.options, name))
      throw new InputError(`There is no container named ${name.slice(0, 64)}.`);
    if (!v.is(feed, json))
      throw new InputError(
        'Give either "write" (with "entry" if you like) or "take", as in {"id":"a1","write":{"kWh":3}}.',
      );
    const container = this.containers.get(name);
    if (!container) throw new Error(`The container is not open: ${this.parts.store.fault ?? 'try again'}.`);
    await this.ledger.run(`container-commands/${name}`, json.id, () => {
      if ('write' in json) container.write(json.write, json.entry);
      else container.take({ template: json.take }, Number.POSITIVE_INFINITY);
    });
  }

  close(): void {
    this.isClosed = true;
    for (const container of this.containers.values()) container.close();
    this.containers.clear();
  }

  private open(): void {
    for (const [name, { mostEntries, mostMegabytes, notify, archive }] of Object.entries(this.options)) {
      const container = new Container<Fields>(name, this.parts, {
        mostEntries,
        mostBytes: mostMegabytes * 1e6,
      });
      for (const [subscriber, { to, mostFiles, ...selector }] of Object.entries(notify))
        container.forward(
          { ...selector, name: subscriber },
          this.sinkFor(name, `events/${subscriber}`, { to, mostFiles }),
        );
      if (archive) {
        const { to, mostFiles, ...selector } = archive;
        container.archive(selector, this.sinkFor(name, 'archive', { to, mostFiles }));
      }
      this.containers.set(name, container);
    }
  }

  private sinkFor(container: string, path: string, { to, mostFiles }: Outlet): Sink {
    if (to === 'mqtt') return this.parts.mqttSink(container, path);
    const folder = join(this.parts.dataFolder, 'containers', container);
    const files = new FileSink({ folder, name: path.replace('/', '-'), mostFiles });
    if (mostFiles !== undefined) return files;
    return {
      // The container then fills, and refuses its feeders.
      write: async (items) => {
        if (await isDiskShort(this.parts.dataFolder)) throw new Error(DISK_IS_SHORT);
        await files.write(items);
      },
    };
  }
}

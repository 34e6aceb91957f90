import { codeOf, messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import type { BacnetOptions } from '../config/bacnet-options.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { type Clock, SECOND_MS, type Timer } from '../time/clock.ts';
import { Commands, isCommand } from './commands.ts';
import { Link } from './link.ts';
import { NUMBERING_KEY, type Numbering, numberPoints } from './numbering.ts';
import { Objects } from './objects.ts';
import { pointsOf } from './points.ts';
import { Services } from './services.ts';
import { Subscriptions } from './subscriptions.ts';

const RETRY_MS = 5 * SECOND_MS;
const BIND_FAULTS: Record<string, string> = {
  EADDRINUSE: 'another program has the port',
  EADDRNOTAVAIL: 'this machine does not have that address',
};

export interface DeviceParts {
  gateway: Gateway;
  clock: Clock;
  log: Log;
}

/** The gateway as a BACnet/IP device. The store must have loaded, since it holds the objects' numbers. */
export class BacnetDevice {
  private readonly commands: Commands;
  private readonly objects: Objects;
  private readonly link: Link;
  private readonly subscriptions: Subscriptions;
  private readonly stops: (() => void)[];
  private retry: Timer | undefined;
  private isClosed = false;

  constructor(
    private readonly options: BacnetOptions,
    private readonly parts: DeviceParts,
  ) {
    const { gateway, clock, log } = parts;
    const commands = new Commands(parts);
    const objects = new Objects({
      options,
      gateway,
      clock,
      commands,
      activeSubscriptions: () => subscriptions.active(),
    });
    const link = new Link(options, (apdu, peer, isBroadcast) => {
      services
        .hear(apdu, peer, isBroadcast)
        .catch((error: unknown) => log.warn(`A BACnet request failed: ${messageOf(error)}`));
    });
    const subscriptions = new Subscriptions({ objects, link, store: gateway.store, clock });
    const services = new Services({ options, link, objects, commands, subscriptions });
    this.commands = commands;
    this.objects = objects;
    this.link = link;
    this.subscriptions = subscriptions;
    this.followSite();
    this.stops = [
      gateway.onSiteChange(() => this.followSite()),
      gateway.onState((room) => commands.review(room)),
    ];
    this.listen();
  }

  close(): void {
    this.isClosed = true;
    this.retry?.cancel();
    for (const stop of this.stops) stop();
    this.subscriptions.close();
    this.commands.close();
    this.link.close();
  }

  private followSite(): void {
    const { store, site } = this.parts.gateway;
    const saved = store.cell<Numbering>(NUMBERING_KEY);
    const wanted = pointsOf(site);
    const { points, numbering } = numberPoints(wanted, saved.get());
    if (points.length < wanted.length)
      this.parts.log.warn('Every BACnet number has been given, so the newest rooms have no objects.');
    if (numbering !== saved.get()) {
      saved.set(numbering);
      store.commitSoon();
    }
    this.objects.serve(points, numbering.revision);
    // On a reload this comes before the device is replaced, so the new site says whether commands still stand.
    this.commands.serve(site.bacnet?.writable ? points.filter(isCommand) : []);
  }

  /** Keeps trying for the port, which another program may hold, or whose address may not be up yet. */
  private listen(): void {
    const { deviceInstance, host, port, writable } = this.options;
    const { clock, log } = this.parts;
    this.link.listen().then(
      () =>
        log.info(
          `BACnet device ${deviceInstance} is at ${host}:${port}, ${writable ? 'and takes commands' : 'read-only'}.`,
        ),
      (error: unknown) => {
        if (this.isClosed) return;
        const cause = BIND_FAULTS[codeOf(error) ?? ''] ?? messageOf(error);
        if (!this.retry)
          log.warn(`BACnet cannot use ${host}:${port}: ${cause}. Control goes on, and it is tried again.`);
        this.retry = clock.after(RETRY_MS, () => this.listen());
      },
    );
  }
}

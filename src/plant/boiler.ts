import { isDeepStrictEqual } from 'node:util';
import type { BoilerOptions } from '../actuators/options.ts';
import { SlowRelay } from '../actuators/slow-relay.ts';
import { Listeners } from '../common/listeners.ts';
import type { RoomContext } from '../room/context.ts';

export type BoilerParts = Pick<RoomContext, 'clock' | 'devices' | 'store'>;

/** Fires while some room reports an open valve. The demand is kept for a site with no boiler relay too, for MQTT. */
export class Boiler {
  /** They hear the demand begin or end. */
  readonly demandListeners = new Listeners();
  private readonly heating = new Set<string>();
  private readonly openValves = new Set<string>();
  private suppliedBeforeMs = 0;
  private relay: SlowRelay | undefined;
  private options: BoilerOptions | undefined;

  constructor(private readonly parts: BoilerParts) {}

  get roomsHeating(): number {
    return this.heating.size;
  }

  /** A room wants heat, and its valve is known or likely to be open. */
  get hasDemand(): boolean {
    return this.openValves.size > 0;
  }

  get isFitted(): boolean {
    return this.relay !== undefined;
  }

  /** It counts while the boiler is on, and all the time if the site has none. */
  get suppliedMs(): number {
    return this.suppliedBeforeMs + (this.relay?.onMs ?? this.parts.clock.monotonicMs());
  }

  get fault(): string | undefined {
    return this.relay?.fault;
  }

  get lacksOffTimer(): boolean {
    return this.relay?.lacksOffTimer ?? false;
  }

  report(room: string, isHeating: boolean, isValveOpen: boolean): void {
    const hadDemand = this.hasDemand;
    if (isHeating) this.heating.add(room);
    else this.heating.delete(room);
    if (isValveOpen) this.openValves.add(room);
    else this.openValves.delete(room);
    if (hadDemand === this.hasDemand) return;
    this.drive();
    this.demandListeners.tell();
  }

  /** Each round calls this too, which retries a fault. */
  drive(): void {
    this.relay?.drive(Number(this.hasDemand));
  }

  build(options: BoilerOptions | undefined): void {
    const { clock, devices, store } = this.parts;
    this.options = options;
    if (this.relay || !options) return;
    this.replaceRelay(
      new SlowRelay({ ...options, relay: devices.boilerRelay(options), clock, saved: store.cell('boiler') }),
    );
  }

  /** Switches the relay off and drops it, unless `next` keeps it as it is. */
  async close(next?: BoilerOptions): Promise<void> {
    const { relay } = this;
    if (isDeepStrictEqual(this.options, next)) return;
    this.replaceRelay(undefined);
    await relay?.close();
  }

  /** `suppliedMs` carries on from where it was. */
  private replaceRelay(relay: SlowRelay | undefined): void {
    const { suppliedMs } = this;
    this.relay = relay;
    this.suppliedBeforeMs += suppliedMs - this.suppliedMs;
  }
}

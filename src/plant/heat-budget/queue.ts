import { sumWatts } from '../../config/budget-options.ts';
import type { HeatPriority } from '../../room/plant-link.ts';
import type { HeatConsumer } from './consumer.ts';
import { type Bid, share } from './sharing.ts';

/** Says which of a gateway's heaters may be on. Each room switches its own, by deciding again. */
export class HeatQueue {
  consumers: HeatConsumer[] = [];
  /** What a newcomer may take at once, as nobody is waiting for it. */
  private spareWatts = 0;

  get countedWatts(): number {
    return sumWatts(this.consumers.filter(({ isCounted }) => isCounted));
  }

  get bids(): (Bid & { consumer: HeatConsumer })[] {
    return this.consumers
      .filter(({ priority, isFixed }) => priority !== undefined || isFixed)
      .map((consumer) => ({ consumer, watts: consumer.watts, rank: consumer.rank }));
  }

  /** Notes what a room wants now, and says whether it may heat. */
  ask(consumer: HeatConsumer, priority: HeatPriority | undefined): boolean {
    const isNew = consumer.priority === undefined && priority !== undefined;
    consumer.want(priority);
    if (isNew && this.claimSpare(consumer)) consumer.isPermitted = true;
    if (consumer.isPermitted) consumer.noteStart();
    return consumer.isPermitted;
  }

  /** Says whether the heater may start at once, and if so counts it from now. */
  claimSpare(consumer: HeatConsumer): boolean {
    const costWatts = consumer.isCounted ? 0 : consumer.watts;
    if (costWatts > this.spareWatts) return false;
    this.spareWatts -= costWatts;
    consumer.noteStart();
    return true;
  }

  /** No heater starts beyond `allowedWatts`, and none stays on beyond `maxWatts`. */
  serve(allowedWatts: number, maxWatts: number): void {
    this.spareWatts = -1;
    this.refresh();
    const bidder = { floorWatts: 0, mostWatts: allowedWatts, bids: this.bids };
    const winners = new Set(
      share(allowedWatts, [bidder]).flatMap(({ won }) => won.map(({ consumer }) => consumer)),
    );
    for (const consumer of this.consumers)
      if (consumer.isPermitted && !winners.has(consumer)) permit(consumer, false);
    this.shedDownTo(maxWatts, winners);
    this.refresh();

    // A winner waits for the relays that it has displaced to be really off.
    this.spareWatts = allowedWatts - this.countedWatts;
    let isAnyWaiting = false;
    for (const consumer of winners) {
      if (consumer.isPermitted || consumer.priority === undefined) continue;
      if (this.claimSpare(consumer)) permit(consumer, true);
      else isAnyWaiting = true;
    }
    if (isAnyWaiting) this.spareWatts = -1;
  }

  private shedDownTo(maxWatts: number, winners: ReadonlySet<HeatConsumer>): void {
    const on = this.consumers.filter(
      ({ room, isUncontrolled }) => room.heaterStatus().isOn || isUncontrolled,
    );
    let excessWatts = sumWatts(on) - maxWatts;
    for (const consumer of on) {
      if (excessWatts <= 0 || consumer.isUncontrolled || winners.has(consumer)) continue;
      consumer.room.onLoadShed();
      if (!consumer.room.heaterStatus().isOn) excessWatts -= consumer.watts;
    }
  }

  private refresh(): void {
    for (const consumer of this.consumers) consumer.refresh();
  }
}

function permit(consumer: HeatConsumer, isPermitted: boolean): void {
  consumer.isPermitted = isPermitted;
  consumer.room.onAllocationChange();
}

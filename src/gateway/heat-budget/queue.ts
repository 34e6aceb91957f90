import { sumWatts } from '../../config/budget-options.ts';
import type { Need } from './need.ts';
import type { Seat } from './seat.ts';
import { type Bid, share } from './sharing.ts';

/** Says which of a gateway's heaters may be on. Each room switches its own, by deciding again. */
export class Queue {
  seats: Seat[] = [];
  /** What a newcomer may take at once, as nobody is waiting for it. */
  private spareWatts = 0;

  get countedWatts(): number {
    return sumWatts(this.seats.filter(({ isCounted }) => isCounted));
  }

  get bids(): (Bid & { seat: Seat })[] {
    return this.seats
      .filter(({ need, isFixed }) => need !== undefined || isFixed)
      .map((seat) => ({ seat, watts: seat.watts, rank: seat.rank }));
  }

  /** Notes what a room wants now, and says whether it may heat. */
  ask(seat: Seat, need: Need | undefined): boolean {
    const isNew = seat.need === undefined && need !== undefined;
    seat.want(need);
    if (isNew && this.claimSpare(seat)) seat.isPermitted = true;
    if (seat.isPermitted) seat.noteStart();
    return seat.isPermitted;
  }

  /** Says whether the heater may start at once, and if so counts it from now. */
  claimSpare(seat: Seat): boolean {
    const costWatts = seat.isCounted ? 0 : seat.watts;
    if (costWatts > this.spareWatts) return false;
    this.spareWatts -= costWatts;
    seat.noteStart();
    return true;
  }

  /** No heater starts beyond `allowedWatts`, and none stays on beyond `mostWatts`. */
  serve(allowedWatts: number, mostWatts: number): void {
    this.spareWatts = -1;
    this.look();
    const bidder = { floorWatts: 0, mostWatts: allowedWatts, bids: this.bids };
    const winners = new Set(share(allowedWatts, [bidder]).flatMap(({ won }) => won.map(({ seat }) => seat)));
    for (const seat of this.seats) if (seat.isPermitted && !winners.has(seat)) permit(seat, false);
    this.cutDownTo(mostWatts, winners);
    this.look();

    // A winner waits for the relays that it has displaced to be really off.
    this.spareWatts = allowedWatts - this.countedWatts;
    let isAnyWaiting = false;
    for (const seat of winners) {
      if (seat.isPermitted || seat.need === undefined) continue;
      if (this.claimSpare(seat)) permit(seat, true);
      else isAnyWaiting = true;
    }
    if (isAnyWaiting) this.spareWatts = -1;
  }

  private cutDownTo(mostWatts: number, winners: ReadonlySet<Seat>): void {
    const on = this.seats.filter(({ heater, isUnbidden }) => heater.isOn || isUnbidden);
    let excessWatts = sumWatts(on) - mostWatts;
    for (const seat of on) {
      if (excessWatts <= 0 || seat.isUnbidden || winners.has(seat)) continue;
      seat.heater.stop();
      if (!seat.heater.isOn) excessWatts -= seat.watts;
    }
  }

  private look(): void {
    for (const seat of this.seats) seat.look();
  }
}

function permit(seat: Seat, isPermitted: boolean): void {
  seat.isPermitted = isPermitted;
  seat.room.decideNow();
}

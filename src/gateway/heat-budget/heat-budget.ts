import { InputError } from '../../common/errors.ts';
import {
  type BudgetOptions,
  type BudgetSite,
  reserveWatts,
  sumWatts,
  wattsOf,
} from '../../config/budget-options.ts';
import type { Allowed, Ration } from '../../room/ration.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, type Timer } from '../../time/clock.ts';
import { type Grant, HOLD_MS, Lease, NO_SHARE } from './lease.ts';
import { type Need, needOf } from './need.ts';
import { Queue } from './queue.ts';
import { type BudgetedRoom, Seat } from './seat.ts';
import type { Bidder } from './sharing.ts';

/** Turns, minimum on times and leases end between decisions. */
const REVIEW_MS = 10 * SECOND_MS;
const WAITING = 'the heating waits its turn under the heat budget';
const STARTING = `${WAITING}, which keeps to the frost reserve for its first ${HOLD_MS / MINUTE_MS} minutes`;
const CUT_OFF = 'No coordinator grants heat, so this gateway keeps to its own share of the budget.';

/** A gateway's part in a fleet's limit, as its site file has it. */
export interface Terms {
  shareWatts: number;
  reserveWatts: number;
  /** All its heaters, or its own limit if that is less. */
  mostWatts: number;
}

/** A gateway's answer to a coordinator. */
export interface Claim extends Bidder {
  ticket: string;
  shareWatts: number;
  /** It draws no more than this for `HOLD_MS`, unless this coordinator grants more. */
  ceilingWatts: number;
}

/** Keeps a gateway's heating within its own limit, and within its lease from a fleet. */
export class HeatBudget {
  private readonly queue = new Queue();
  private readonly ticking: Timer;
  private soon: Timer | undefined;
  private lease: Lease | undefined;
  private limitWatts = 0;
  private reserveWatts = 0;

  constructor(private readonly clock: Clock) {
    this.ticking = every(clock, REVIEW_MS, () => this.review());
  }

  get terms(): Terms {
    const { fleetLease, reserveWatts, mostWatts } = this;
    return { shareWatts: fleetLease.shareWatts, reserveWatts, mostWatts };
  }

  private get mostWatts(): number {
    return Math.min(this.limitWatts, sumWatts(this.queue.seats));
  }

  private get fleetLease(): Lease {
    if (!this.lease) throw new Error(NO_SHARE);
    return this.lease;
  }

  /** At the start and after each reload, before any room decides. */
  fit(site: BudgetSite, options: BudgetOptions, rooms: ReadonlyMap<string, BudgetedRoom>): void {
    const { clock, queue } = this;
    const shareWatts = options.shareKw && wattsOf(options.shareKw);
    this.limitWatts = wattsOf(options.limitKw ?? Number.POSITIVE_INFINITY);
    this.reserveWatts = reserveWatts(site, options);
    if (shareWatts !== this.lease?.shareWatts)
      this.lease = shareWatts ? new Lease(shareWatts, this.reserveWatts, clock) : undefined;

    const kept = new Map(queue.seats.map((seat) => [seat.heater, seat]));
    queue.seats = [...rooms].flatMap(([name, room]) => {
      const { heater } = room.outputs;
      const heating = site.rooms[name]?.heating;
      room.outputs.ration = undefined;
      return heater && heating ? (kept.get(heater) ?? new Seat(room, heater, heating, clock)) : [];
    });
    const dependableShare = Math.min(1, (shareWatts ?? this.limitWatts) / sumWatts(queue.seats));
    for (const seat of queue.seats) seat.room.outputs.ration = this.rationFor(seat, dependableShare);
    this.review();
  }

  close(): void {
    this.ticking.cancel();
    this.soon?.cancel();
    for (const { room } of this.queue.seats.splice(0)) room.outputs.ration = undefined;
    this.lease = undefined;
  }

  /** Acts on a coordinator's grant before it answers, so that power given up is free within the round. */
  claim(coordinator: string, grant: Grant | undefined): Claim {
    const { fleetLease: lease, queue } = this;
    const { ticket, watts } = lease.hear(coordinator, grant);
    this.review();
    return {
      ticket,
      shareWatts: lease.shareWatts,
      ceilingWatts: Math.max(watts, queue.countedWatts),
      floorWatts: this.reserveWatts,
      // A remote device stays on if its gateway dies, and so could outlast a lease.
      mostWatts: queue.seats.some(({ isRemote, isUnbidden }) => isRemote && !isUnbidden)
        ? lease.shareWatts
        : this.mostWatts,
      bids: queue.bids.map(({ watts, rank }) => ({ watts, rank })),
    };
  }

  private review(): void {
    const { lease, limitWatts } = this;
    this.soon?.cancel();
    this.soon = undefined;
    this.queue.serve(
      Math.min(limitWatts, lease?.allowedWatts ?? limitWatts),
      Math.min(limitWatts, lease?.mostWatts ?? limitWatts),
    );
  }

  private rationFor(seat: Seat, dependableShare: number): Ration {
    const isCutOff = (): boolean => this.lease?.isCutOff ?? false;
    return {
      dependableShare: seat.isUnbidden ? 1 : dependableShare,
      get alarm(): string | undefined {
        return isCutOff() ? CUT_OFF : undefined;
      },
      allow: (decision, conditions, settings) =>
        this.allow(seat, decision.heating, needOf(decision, conditions, settings)),
      claimForJog: () => {
        this.review();
        if (seat.isUnbidden || this.queue.claimSpare(seat)) return;
        throw new InputError('Nothing was switched: the heat budget has no power to spare.');
      },
    };
  }

  /** The relay is told only on or off, so that no timer of its own can start it. */
  private allow(seat: Seat, level: number, need: Need): Allowed {
    if (seat.isUnbidden) return { level };
    const isDue = level > 0 && seat.heater.wouldBeOn(level);
    const wanted = isDue ? need : undefined;
    // One review serves all the rooms that decide together.
    if (wanted !== seat.need) this.soon ??= this.clock.after(0, () => this.review());
    if (this.queue.ask(seat, wanted)) return { level: 1 };
    if (isDue) return { level: 0, why: this.lease?.isStarting ? STARTING : WAITING };
    return level === 1 ? { level: 0, why: 'the heating waits out its minimum off time' } : { level: 0 };
  }
}

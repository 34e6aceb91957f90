import { InputError } from '../../common/errors.ts';
import {
  type BudgetOptions,
  type BudgetSite,
  reserveWatts,
  sumWatts,
  wattsOf,
} from '../../config/budget-options.ts';
import type { Allowed, HeatAllocation } from '../../room/heat-allocation.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, type Timer } from '../../time/clock.ts';
import { type BudgetedRoom, HeatConsumer } from './consumer.ts';
import { type Grant, HOLD_MS, Lease, NO_SHARE } from './lease.ts';
import { type HeatPriority, needOf } from './priority.ts';
import { HeatQueue } from './queue.ts';
import type { Bidder } from './sharing.ts';

/** Turns, minimum on times and leases end between decisions. */
const REVIEW_MS = 10 * SECOND_MS;
const WAITING = 'the heating waits its turn under the heat budget';
const STARTING = `${WAITING}, which keeps to the frost reserve for its first ${HOLD_MS / MINUTE_MS} minutes`;
const CUT_OFF = 'No coordinator grants heat, so this gateway keeps to its own share of the budget.';

/** A gateway's part in a fleet's limit, as its site file has it. */
export interface BudgetTerms {
  shareWatts: number;
  reserveWatts: number;
  /** All its heaters, or its own limit if that is less. */
  mostWatts: number;
}

/** A gateway's answer to a coordinator. */
export interface BudgetClaim extends Bidder {
  ticket: string;
  shareWatts: number;
  /** It draws no more than this for `HOLD_MS`, unless this coordinator grants more. */
  ceilingWatts: number;
}

/** Keeps a gateway's heating within its own limit, and within its lease from a fleet. */
export class HeatBudget {
  private readonly queue = new HeatQueue();
  private readonly ticking: Timer;
  private soon: Timer | undefined;
  private lease: Lease | undefined;
  private limitWatts = 0;
  private reserveWatts = 0;

  constructor(private readonly clock: Clock) {
    this.ticking = every(clock, REVIEW_MS, () => this.review());
  }

  get terms(): BudgetTerms {
    const { fleetLease, reserveWatts, mostWatts } = this;
    return { shareWatts: fleetLease.shareWatts, reserveWatts, mostWatts };
  }

  private get mostWatts(): number {
    return Math.min(this.limitWatts, sumWatts(this.queue.consumers));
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

    const kept = new Map(queue.consumers.map((consumer) => [consumer.heater, consumer]));
    queue.consumers = [...rooms].flatMap(([name, room]) => {
      const { heater } = room.outputs;
      const heating = site.rooms[name]?.heating;
      room.outputs.allocation = undefined;
      return heater && heating ? (kept.get(heater) ?? new HeatConsumer(room, heater, heating, clock)) : [];
    });
    const dependableShare = Math.min(1, (shareWatts ?? this.limitWatts) / sumWatts(queue.consumers));
    for (const consumer of queue.consumers)
      consumer.room.outputs.allocation = this.allocationFor(consumer, dependableShare);
    this.review();
  }

  close(): void {
    this.ticking.cancel();
    this.soon?.cancel();
    for (const { room } of this.queue.consumers.splice(0)) room.outputs.allocation = undefined;
    this.lease = undefined;
  }

  /** Acts on a coordinator's grant before it answers, so that power given up is free within the round. */
  claim(coordinator: string, grant: Grant | undefined): BudgetClaim {
    const { fleetLease: lease, queue } = this;
    const { ticket, watts } = lease.hear(coordinator, grant);
    this.review();
    return {
      ticket,
      shareWatts: lease.shareWatts,
      ceilingWatts: Math.max(watts, queue.countedWatts),
      floorWatts: this.reserveWatts,
      // A remote device stays on if its gateway dies, and so could outlast a lease.
      mostWatts: queue.consumers.some(({ isRemote, isUncontrolled }) => isRemote && !isUncontrolled)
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

  private allocationFor(consumer: HeatConsumer, dependableShare: number): HeatAllocation {
    const isCutOff = (): boolean => this.lease?.isCutOff ?? false;
    return {
      dependableShare: consumer.isUncontrolled ? 1 : dependableShare,
      get alarm(): string | undefined {
        return isCutOff() ? CUT_OFF : undefined;
      },
      allow: (decision, conditions, settings) =>
        this.allow(consumer, decision.heating, needOf(decision, conditions, settings)),
      claimForJog: () => {
        this.review();
        if (consumer.isUncontrolled || this.queue.claimSpare(consumer)) return;
        throw new InputError('Nothing was switched: the heat budget has no power to spare.');
      },
    };
  }

  /** The relay is told only on or off, so that no timer of its own can start it. */
  private allow(consumer: HeatConsumer, level: number, need: HeatPriority): Allowed {
    if (consumer.isUncontrolled) return { level };
    const isDue = level > 0 && consumer.heater.wouldBeOn(level);
    const wanted = isDue ? need : undefined;
    // One review serves all the rooms that decide together.
    if (wanted !== consumer.need) this.soon ??= this.clock.after(0, () => this.review());
    if (this.queue.ask(consumer, wanted)) return { level: 1 };
    if (isDue) return { level: 0, why: this.lease?.isStarting ? STARTING : WAITING };
    return level === 1 ? { level: 0, why: 'the heating waits out its minimum off time' } : { level: 0 };
  }
}

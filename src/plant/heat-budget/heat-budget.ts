import { isDeepStrictEqual } from 'node:util';
import {
  type BudgetOptions,
  type BudgetSite,
  reserveWatts,
  sumWatts,
  wattsOf,
} from '../../config/budget-options.ts';
import { radiatorsOf } from '../../config/room-options.ts';
import type { Allocation, BudgetShare, Demand, PlantClient } from '../../room/plant-link.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, type Timer } from '../../time/clock.ts';
import { HeatConsumer } from './consumer.ts';
import { type Grant, HOLD_MS, Lease, NO_SHARE } from './lease.ts';
import { HeatQueue } from './queue.ts';
import type { Bidder } from './sharing.ts';

/** Turns, minimum on times and leases end between decisions. */
const REVIEW_MS = 10 * SECOND_MS;

/** A gateway's part in a fleet's limit, as its site file has it. */
export interface BudgetTerms {
  shareWatts: number;
  reserveWatts: number;
  /** The power of all its heaters, or its own limit if that is less. */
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
  private readonly shares = new Map<string, BudgetShare>();
  private readonly ticking: Timer;
  private soon: Timer | undefined;
  private lease: Lease | undefined;
  private limitWatts = 0;
  private reserveWatts = 0;

  constructor(private readonly clock: Clock) {
    this.ticking = every(clock, REVIEW_MS, () => this.review());
  }

  get terms(): BudgetTerms {
    const { fleetLease, reserveWatts, maxWatts } = this;
    return { shareWatts: fleetLease.shareWatts, reserveWatts, mostWatts: maxWatts };
  }

  private get maxWatts(): number {
    return Math.min(this.limitWatts, sumWatts(this.queue.consumers));
  }

  private get fleetLease(): Lease {
    if (!this.lease) throw new Error(NO_SHARE);
    return this.lease;
  }

  shareOf(room: string): BudgetShare | undefined {
    return this.shares.get(room);
  }

  /** A heater that a reload leaves as it is keeps its place in the queue. */
  configure(site: BudgetSite, options: BudgetOptions, rooms: ReadonlyMap<string, PlantClient>): void {
    const { clock, queue } = this;
    const shareWatts = options.shareKw && wattsOf(options.shareKw);
    this.limitWatts = wattsOf(options.limitKw ?? Number.POSITIVE_INFINITY);
    this.reserveWatts = reserveWatts(site, options);
    if (shareWatts !== this.lease?.shareWatts)
      this.lease = shareWatts ? new Lease(shareWatts, this.reserveWatts, clock) : undefined;

    const before = new Map(queue.consumers.map((consumer) => [consumer.room, consumer]));
    const consumers = new Map<string, HeatConsumer>();
    for (const [name, heated] of Object.entries(site.rooms)) {
      const room = rooms.get(name);
      const radiators = radiatorsOf(heated);
      if (!room || radiators.length === 0) continue;
      const kept = before.get(room);
      const isKept = kept && isDeepStrictEqual(kept.radiators, radiators);
      consumers.set(name, isKept ? kept : new HeatConsumer(room, radiators, clock));
    }
    queue.consumers = [...consumers.values()];
    const dependableShare = Math.min(1, (shareWatts ?? this.limitWatts) / sumWatts(queue.consumers));
    this.shares.clear();
    for (const [name, consumer] of consumers) this.shares.set(name, this.shareFor(consumer, dependableShare));
    this.review();
  }

  close(): void {
    this.ticking.cancel();
    this.soon?.cancel();
    this.queue.consumers = [];
    this.shares.clear();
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
        : this.maxWatts,
      bids: queue.bids.map(({ watts, rank }) => ({ watts, rank })),
    };
  }

  private review(): void {
    const { lease, limitWatts } = this;
    this.soon?.cancel();
    this.soon = undefined;
    this.queue.serve(
      Math.min(limitWatts, lease?.allowedWatts ?? limitWatts),
      Math.min(limitWatts, lease?.maxWatts ?? limitWatts),
    );
  }

  private shareFor(consumer: HeatConsumer, dependableShare: number): BudgetShare {
    const isCutOff = (): boolean => this.lease?.isCutOff ?? false;
    return {
      dependableShare: consumer.isUncontrolled ? 1 : dependableShare,
      get isCutOff(): boolean {
        return isCutOff();
      },
      allocate: (demand) => this.allocate(consumer, demand),
      claimSpare: () => {
        this.review();
        return consumer.isUncontrolled || this.queue.claimSpare(consumer);
      },
    };
  }

  /** The relay is told only on or off, so that no timer of its own can start it. */
  private allocate(consumer: HeatConsumer, { level, isDue, priority }: Demand): Allocation {
    if (consumer.isUncontrolled) return { level };
    const wanted = isDue ? priority : undefined;
    // One review serves all the rooms that decide together.
    if (wanted !== consumer.priority) this.soon ??= this.clock.after(0, () => this.review());
    if (this.queue.ask(consumer, wanted)) return { level: 1 };
    if (isDue && this.lease?.isStarting) return { level: 0, reason: ['budget-start', HOLD_MS / MINUTE_MS] };
    if (isDue) return { level: 0, reason: ['budget-wait'] };
    return level === 1 ? { level: 0, reason: ['min-off'] } : { level: 0 };
  }
}

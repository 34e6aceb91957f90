import { randomUUID } from 'node:crypto';
import { sumWatts } from '../../config/budget-options.ts';
import type { BudgetClaim } from '../../plant/heat-budget/heat-budget.ts';
import { type Grant, HOLD_MS, MAX_ROUND_MS } from '../../plant/heat-budget/lease.ts';
import { share } from '../../plant/heat-budget/sharing.ts';
import { type Clock, SECOND_MS } from '../../time/clock.ts';

/** A lease survives a few lost rounds. */
export const ROUND_EVERY_MS = 30 * SECOND_MS;

/** Delivers one round's grants, asks every gateway, and returns the claims of those that answered it. */
export type BudgetExchange = (
  coordinator: string,
  grants: ReadonlyMap<string, Grant>,
) => Promise<ReadonlyMap<string, BudgetClaim>>;

/**
 * Moves power between gateways. It has none of its own: it grants a gateway more than its share only out of what
 * others have pledged to it alone. So coordinators need not know of each other, or remember a former life.
 */
export class Coordinator {
  /** They are delivered with the next round. */
  grants: ReadonlyMap<string, Grant> = new Map();
  private readonly id = randomUUID();
  /** The most that each gateway may be drawing beyond its share, should it not be heard again. */
  private readonly loans = new Map<string, { watts: number; untilMs: number }>();

  constructor(
    private readonly exchange: BudgetExchange,
    private readonly clock: Clock,
  ) {}

  /** Rounds must not overlap. It returns the claims that it acted on. */
  async round(): Promise<ReadonlyMap<string, BudgetClaim>> {
    const { clock, grants } = this;
    const [startMs, startWallMs] = [clock.monotonicMs(), clock.wallMs()];
    this.grants = new Map();
    const claims = await this.exchange(this.id, grants);
    // A laptop's monotonic clock stands still while it sleeps.
    if (Math.max(clock.monotonicMs() - startMs, clock.wallMs() - startWallMs) > MAX_ROUND_MS)
      throw new Error('A round took too long for its answers to be relied on.');
    this.grants = this.grant(claims);
    return claims;
  }

  private grant(claims: ReadonlyMap<string, BudgetClaim>): Map<string, Grant> {
    const nowMs = this.clock.monotonicMs();
    for (const [name, { untilMs }] of this.loans)
      if (claims.has(name) || untilMs <= nowMs) this.loans.delete(name);
    const bidders = [...claims].map(([name, claim]) => ({ ...claim, name }));
    const poolWatts =
      bidders.reduce((sum, { shareWatts }) => sum + shareWatts, 0) - sumWatts([...this.loans.values()]);
    const portions = share(poolWatts, bidders);

    let unwantedWatts = Math.max(0, poolWatts - sumWatts(portions));
    let freeWatts = poolWatts - bidders.reduce((sum, { ceilingWatts }) => sum + ceilingWatts, 0);
    // Once a lender has gone silent, no lease is extended until the borrowers have come down.
    const renews = freeWatts >= 0;
    const grants = new Map<string, Grant>();
    for (const { bidder, watts: wonWatts } of portions) {
      const { name, ticket, shareWatts, ceilingWatts } = bidder;
      const returnedWatts = Math.max(0, Math.min(unwantedWatts, shareWatts - wonWatts));
      const watts = Math.min(wonWatts + returnedWatts, ceilingWatts + Math.max(0, freeWatts));
      // A grant may be lost, so what it takes away is free only once the gateway has said so.
      const maxWatts = Math.max(watts, ceilingWatts);
      unwantedWatts -= returnedWatts;
      freeWatts -= maxWatts - ceilingWatts;
      grants.set(name, { ticket, watts, renews });
      if (maxWatts > shareWatts)
        this.loans.set(name, { watts: maxWatts - shareWatts, untilMs: nowMs + HOLD_MS });
    }
    return grants;
  }
}

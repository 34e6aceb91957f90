/** A heater that wants to be on. The highest rank is served first. */
export interface Bid {
  watts: number;
  rank: number;
}

export interface Bidder<Offer extends Bid = Bid> {
  /** It has this much whatever it bids. */
  floorWatts: number;
  mostWatts: number;
  bids: readonly Offer[];
}

export interface Portion<Offer extends Bid, Owner> {
  bidder: Owner;
  won: Offer[];
  /** Its floor, or what it won if that is more. */
  watts: number;
}

/**
 * The one sharing rule, for the rooms of a gateway and for the gateways of a fleet. Bids are served by rank, each
 * whole or not at all. Floors come out of the limit first, and are kept even if they exceed it.
 */
export function share<Owner extends Bidder>(
  limitWatts: number,
  bidders: readonly Owner[],
): Portion<Owner['bids'][number], Owner>[] {
  const tallies = bidders.map((bidder) => ({
    bidder,
    won: [] as Owner['bids'][number][],
    wonWatts: 0,
    watts: bidder.floorWatts,
  }));
  const queue = tallies.flatMap((tally) => tally.bidder.bids.map((bid) => ({ tally, bid })));
  let freeWatts = Math.max(0, limitWatts - tallies.reduce((sum, { watts }) => sum + watts, 0));
  for (const { tally, bid } of queue.sort((a, b) => b.bid.rank - a.bid.rank)) {
    const wonWatts = tally.wonWatts + bid.watts;
    const costWatts = Math.max(0, wonWatts - tally.watts);
    if (costWatts > freeWatts || wonWatts > tally.bidder.mostWatts) continue;
    freeWatts -= costWatts;
    tally.watts += costWatts;
    tally.wonWatts = wonWatts;
    tally.won.push(bid);
  }
  return tallies;
}

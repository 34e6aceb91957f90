import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Coordinator, ROUND_EVERY_MS } from '../../../src/fleet/budget/coordinator.ts';
import { checkLimit, fittingShares } from '../../../src/fleet/budget/shares.ts';
import { HOLD_MS, LEASE_MS, Lease } from '../../../src/plant/heat-budget/lease.ts';
import { every, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { runFaultyFleet } from './faulty-fleet.ts';

const [SHARE, RESERVE] = [4000, 1000];
const NAMES = ['a', 'b', 'c', 'd'];
const TOTAL = SHARE * NAMES.length;

function claimOf({ ticket, watts }, bids, drawnWatts = 0) {
  const ceilingWatts = Math.max(watts, drawnWatts);
  return { ticket, shareWatts: SHARE, ceilingWatts, floorWatts: RESERVE, mostWatts: TOTAL, bids };
}

const heaters = (count, rank = 0) => Array.from({ length: count }, () => ({ watts: 1000, rank }));

/** Each gateway draws all that it may, and is as slow to give it up as a relay's minimum on time can make it. */
async function peaksUnderFaults(seed, { tamper, startingWatts = RESERVE } = {}) {
  const clock = new VirtualClock();
  const drawn = new Map();
  const tickets = new Map();
  const peaks = { total: 0, one: 0 };
  const boot = (name, own, random) => {
    const lease = new Lease(SHARE, startingWatts, own);
    let bids = [];
    const draw = () => {
      const lingering = random.chance(0.8) ? Math.min(drawn.get(name) ?? 0, lease.maxWatts) : 0;
      drawn.set(name, Math.max(lease.allowedWatts, lingering));
      peaks.total = Math.max(
        peaks.total,
        [...drawn.values()].reduce((a, b) => a + b),
      );
      peaks.one = Math.max(peaks.one, drawn.get(name));
    };
    every(own, 10_000, draw);
    return {
      claim(coordinator, grant) {
        const pledge = lease.hear(coordinator, grant);
        tickets.set(name, pledge.ticket);
        draw();
        if (random.chance(0.15)) bids = heaters(random.chance(0.5) ? 0 : 12, own.wallMs());
        return claimOf(pledge, bids, drawn.get(name));
      },
      powerOff: () => drawn.set(name, 0),
    };
  };
  await runFaultyFleet({ clock, seed, names: NAMES, minutes: 180, boot, tamper: tamper?.(tickets) });
  return peaks;
}

describe('under faults', () => {
  const check = (bug) =>
    fc.check(
      fc.asyncProperty(fc.noShrink(fc.noBias(fc.nat())), async (seed) => {
        const { total } = await peaksUnderFaults(seed, bug);
        return total <= TOTAL;
      }),
      { seed: 1, numRuns: 120 },
    );

  it('gateways never draw more than their shares add up to', async () => {
    expect(await check()).toMatchObject({ failed: false });
    expect((await peaksUnderFaults(1)).one).toBeGreaterThan(2 * SHARE);
  });

  it.each(
    Object.entries({
      'a lease runs from when its grant arrives': {
        tamper: (tickets) => (id, grant, name) => [id, grant && { ...grant, ticket: tickets.get(name) }],
      },
      'a gateway heeds every coordinator': { tamper: () => (_, grant) => ['anyone', grant] },
      'leases are renewed while a lender is silent': {
        tamper: () => (id, grant) => [id, grant && { ...grant, renews: true }],
      },
      'a gateway restarts with its whole share': { startingWatts: SHARE },
    }),
  )('they do if %s', async (_, bug) => {
    expect((await check(bug)).errorInstance?.message).toMatch('returning false');
  });
});

async function startFleet(wants) {
  const clock = new VirtualClock();
  const leases = new Map(Object.keys(wants).map((name) => [name, new Lease(SHARE, RESERVE, clock)]));
  const [deaf, mute] = [new Set(), new Set()];
  const coordinator = new Coordinator(async (id, grants) => {
    const asked = [...leases].filter(([name]) => !deaf.has(name));
    const claims = asked.map(([name, lease]) => [
      name,
      claimOf(lease.hear(id, grants.get(name)), wants[name]),
    ]);
    return new Map(claims.filter(([name]) => !mute.has(name)));
  }, clock);
  await clock.advance(HOLD_MS);
  const rounds = every(clock, ROUND_EVERY_MS, () => coordinator.round());
  await clock.advance(2 * MINUTE_MS);
  const allowed = () => [...leases.values()].map(({ allowedWatts }) => allowedWatts);
  return { clock, leases, deaf, mute, rounds, allowed };
}

describe('a coordinator', () => {
  it('moves power to the greater need, and leaves each gateway its reserve', async () => {
    const { allowed } = await startFleet({ a: heaters(9, 2), b: heaters(9, 1), c: [] });
    expect(allowed()).toEqual([9000, 2000, 1000]);
  });

  it('leaves with its owner what nobody wants', async () => {
    expect((await startFleet({ a: heaters(5), b: [], c: [] })).allowed()).toEqual([5000, 4000, 3000]);
  });

  it('leaves every gateway with its share and an alarm when it dies, borrowers first', async () => {
    const { clock, leases, rounds, allowed } = await startFleet({ a: heaters(9), b: [] });
    rounds.cancel();
    expect([allowed(), leases.get('b').isCutOff]).toEqual([[7000, 1000], false]);
    await clock.advance(LEASE_MS + 1);
    expect([allowed(), leases.get('b').isCutOff]).toEqual([[4000, 1000], true]);
    await clock.advance(HOLD_MS - LEASE_MS);
    expect(allowed()).toEqual([4000, 4000]);
  });

  it.each(['deaf', 'mute'])('goes on sharing among the rest when a lender turns %s', async (fault) => {
    const fleet = await startFleet({ a: heaters(12), b: [], c: [] });
    fleet[fault].add('c');
    await fleet.clock.advance(HOLD_MS + MINUTE_MS);
    expect(fleet.allowed()).toEqual([7000, 1000, 4000]);
  });

  it('grants nothing on the answers of a round through which its machine slept', async () => {
    const clock = new VirtualClock();
    const coordinator = new Coordinator(async () => {
      clock.stepWall(MINUTE_MS);
      return new Map([['a', claimOf({ ticket: 't', watts: SHARE }, [])]]);
    }, clock);
    await expect(coordinator.round()).rejects.toThrow('took too long');
    expect(coordinator.grants.size).toBe(0);
  });
});

describe('a limit', () => {
  const fleet = new Map([
    ['a', { shareWatts: 20_000, reserveWatts: 5000, mostWatts: 25_000 }],
    ['b', { shareWatts: 20_000, reserveWatts: 10_000, mostWatts: 70_000 }],
  ]);

  it('is refused under the frost reserves', () => {
    expect(() => checkLimit(14_000, fleet)).toThrow('14 kW cannot cover the 15 kW');
  });

  it('is refused under the shares, with shares that would fit', () => {
    expect(() => checkLimit(35_000, fleet)).toThrow(/a: "shareKw": 10\n {2}b: "shareKw": 25$/);
    expect(() => checkLimit(40_000, fleet)).not.toThrow();
  });

  it('is never used up with a share that its gateway could not draw', () => {
    expect(fittingShares(500_000, fleet)).toEqual(['  a: "shareKw": 25', '  b: "shareKw": 70']);
  });
});

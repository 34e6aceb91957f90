import { Coordinator, ROUND_EVERY_MS } from '../../../src/fleet/budget/coordinator.ts';
import { Random } from '../../../src/simulation/random.ts';
import { every, MINUTE_MS, SECOND_MS, sleep } from '../../../src/time/clock.ts';

/** Another machine's view: its own origin, a rate that is off, and timers that die with it. */
function clockOf(clock, random) {
  const [originMs, rate] = [random.between(0, 1e9), random.between(0.999, 1.001)];
  const own = {
    isDead: false,
    monotonicMs: () => originMs + clock.monotonicMs() * rate,
    wallMs: () => clock.wallMs(),
    after: (delayMs, action) => clock.after(Math.ceil(delayMs / rate), () => own.isDead || action()),
  };
  return own;
}

/**
 * Runs gateways and up to two coordinators on a network that delays, loses, repeats and reorders, while each of them
 * hangs, dies and starts again. `boot(name, clock, random)` gives a gateway's `claim` and `powerOff`.
 * `tamper(coordinator, grant, name)` may change what a gateway is told, to plant a bug.
 */
export async function runFaultyFleet({ clock, seed, names, minutes, boot, tamper = (...told) => told }) {
  const random = new Random(seed);
  const lossShare = random.pick([0, 0.02, 0.15]);
  const nodes = new Map();
  const cutUntilMs = new Map();
  const coordinators = [];

  async function start(name) {
    const own = clockOf(clock, random);
    nodes.set(name, { own, ...(await boot(name, own, random)) });
  }

  /** A hung service keeps its relays on until systemd ends it. */
  function kill(name) {
    const node = nodes.get(name);
    if (!nodes.delete(name)) return;
    node.own.isDead = true;
    clock.after(random.pick([0, 180 * SECOND_MS]), () => {
      node.powerOff();
      clock.after(random.pick([1, 1, 600]) * SECOND_MS, () => start(name));
    });
  }

  function carry(link, deliver) {
    if (clock.monotonicMs() < (cutUntilMs.get(link) ?? 0) || random.chance(lossShare)) return;
    const longestMs = random.chance(lossShare) ? random.pick([1, 12]) * MINUTE_MS : SECOND_MS;
    clock.after(random.between(0, longestMs), deliver);
    if (random.chance(lossShare)) clock.after(random.between(0, 12 * MINUTE_MS), deliver);
  }

  async function exchange(id, grants) {
    const claims = new Map();
    for (const name of names) {
      carry(`to ${name}`, () => {
        const node = nodes.get(name);
        if (!node) return;
        try {
          const claim = node.claim(...tamper(id, grants.get(name), name));
          carry(`from ${name}`, () => claims.set(name, claims.get(name) ?? claim));
        } catch (error) {
          if (!/may join within/.test(error.message)) throw error;
        }
      });
    }
    await sleep(clock, random.chance(lossShare) ? random.pick([40, 600]) * SECOND_MS : 3 * SECOND_MS);
    return new Map(claims);
  }

  async function coordinate() {
    const own = clockOf(clock, random);
    const coordinator = new Coordinator(exchange, own);
    if (coordinators.push(own) > 2) coordinators.shift().isDead = true;
    for (;;) {
      await coordinator.round().catch((error) => {
        if (!/took too long/.test(error.message)) throw error;
      });
      await sleep(own, ROUND_EVERY_MS);
    }
  }

  const cut = (...links) => {
    const untilMs = clock.monotonicMs() + random.between(0, 15 * MINUTE_MS);
    for (const link of links) cutUntilMs.set(link, untilMs);
  };
  const mishaps = [
    (name) => kill(name),
    (name) => cut(`to ${name}`),
    (name) => cut(`from ${name}`),
    (name) => cut(`to ${name}`, `to ${random.pick(names)}`),
    () => coordinate(),
    () => Object.assign(coordinators.shift() ?? {}, { isDead: true }) && coordinate(),
  ];
  for (const name of names) await start(name);
  void coordinate();
  if (random.chance(0.3)) void coordinate();
  every(clock, MINUTE_MS, () => random.chance(0.12) && random.pick(mishaps)(random.pick(names)));
  await clock.advance(minutes * MINUTE_MS);
}

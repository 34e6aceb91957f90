import { SENSOR_KINDS } from '../../src/drivers/catalogue.ts';
import { loadPlantModules } from '../../src/plant/plant.ts';
import { Random } from '../../src/simulation/random.ts';
import { MINUTE_MS } from '../../src/time/clock.ts';
import { ROOMS, SITES } from './site.ts';
import { MAX_OVERRIDE_MINUTES, Steps } from './steps.ts';
import { World } from './world.ts';

const STEPS = 60;
/** The shortest land within a commit, and the middle ones within a window's move. */
const WAITS_MS = [0, 1, 3, 6, 300, 1500, 8000, 25_000, 100_000];
/** Shortly before the hour, so that history is sealed among the faults. */
const START_WALL_MS = Date.parse('2027-01-11T11:55Z');
const INSPECT_EVERY_MS = 5000;

// A module takes real time to load, which would make a driver's start differ from run to run.
for (const kind of [SENSOR_KINDS.scd4x, SENSOR_KINDS.sht4x, SENSOR_KINDS.mhz19, SENSOR_KINDS.mqtt]) {
  const driver = await kind.load();
  kind.load = async () => driver;
}
await loadPlantModules(SITES[0]);

/** Runs one seed: a spell of faults, then a quiet one. It stops at the first step that breaks a rule. */
export async function runSeed(seed: number) {
  const random = new Random(seed);
  // These draws are apart, so that a seed which once found a fault keeps its other steps.
  const extras = new Random(seed + 1_000_000);
  const world = new World(random, START_WALL_MS);
  const steps = new Steps(world, random);
  const { oracle, clock } = world;
  const wait = async (durationMs: number) => {
    let leftMs = durationMs;
    do {
      await clock.advance(Math.min(leftMs, INSPECT_EVERY_MS));
      oracle.inspect(world.process);
      leftMs -= INSPECT_EVERY_MS;
    } while (leftMs > 0 && oracle.violations.length === 0);
  };

  // Each seed leaves some kinds of step out, so that the others meet more often.
  const kinds = ['command', 'command', ...Object.keys(steps.menu).filter(() => random.chance(0.65))];
  try {
    void world.start();
    for (let count = 0; count < STEPS && oracle.violations.length === 0; count += 1) {
      const kind = random.chance(0.0005) ? 'flood' : random.pick(kinds);
      const args = steps.menu[kind]?.() ?? [];
      oracle.note(`STEP ${kind} ${args.join(' ')}`);
      if (extras.chance(0.25)) steps.askOfShadeOrUnit(extras);
      await steps[kind](...args);
      await wait(random.pick(WAITS_MS));
    }
    if (oracle.violations.length === 0) await recover(world, steps, wait);
  } finally {
    world.disk.remove();
  }
  return { violations: oracle.violations, trace: oracle.trace, hoursSealed: oracle.history.hoursSealed };
}

async function recover(world: World, steps: Steps, wait: (durationMs: number) => Promise<void>) {
  const { oracle, clock } = world;
  oracle.note('STEP the faults end');
  for (const kind of ['i2c', 'serial', 'broker', 'disk', 'weather']) steps[kind](undefined);
  for (const input of ['fire', 'armed']) steps.contact(input, false);
  steps.air(1200, 21);
  await wait(MINUTE_MS + 10_000);
  for (const room of ROOMS) {
    steps.lock(room, false);
    for (const command of oracle.commands[room].unanswered()) steps.send(room, command);
  }
  await wait((MAX_OVERRIDE_MINUTES + 1) * MINUTE_MS);
  if (oracle.violations.length > 0) return;
  // Just after a cycle, so that its record has had time to leave and a move that it began is under way.
  let hasCycled = false;
  world.process.gateway.onCycle(() => (hasCycled = true));
  while (!hasCycled) await clock.advance(1000);
  await wait(4000);
  oracle.judgeRecovery();
}

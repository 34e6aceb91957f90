import cluster from 'node:cluster';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { runRoomSeed } from './room/world.ts';
import { runSeed } from './scenario.ts';

const { values } = parseArgs({
  options: {
    from: { type: 'string', default: '1' },
    count: { type: 'string', default: '10000' },
    jobs: { type: 'string', default: `${availableParallelism()}` },
    /** Prints one seed's whole trace. */
    replay: { type: 'string' },
    /** Runs one half of each seed: `service` or `room`. */
    only: { type: 'string' },
    /** Stops a job at its first failure. */
    bail: { type: 'boolean' },
  },
});
const settings = values.replay ? [values.replay, 1, 1] : [values.from, values.count, values.jobs];
const [first, count, jobs] = settings.map(Number);
if (![first, count, jobs].every((value) => Number.isInteger(value) && value >= 1))
  throw new Error('Seeds, their count and the jobs are whole numbers from 1.');

const halves = Object.entries({
  service: runSeed,
  room: (seed: number) => runRoomSeed(seed, { isTraced: values.replay !== undefined }),
}).filter(([name]) => name === (values.only ?? name));
if (halves.length === 0) throw new Error('--only takes "service" or "room".');

/** Resolves to whether all of this job's seeds passed. */
async function runShare(job: number) {
  let seed = first + job;
  let hasPassed = true;
  const report = (what: string) =>
    console.log(`Seed ${seed} broke ${what}\n  Replay: npm run test:faults -- --replay ${seed}`);
  process.on('uncaughtExceptionMonitor', (error) => report(`"no error escapes": ${error.message}`));
  for (; seed < first + count && (hasPassed || !values.bail); seed += jobs) {
    for (const [, run] of halves) {
      const { violations, trace } = await run(seed);
      if (values.replay) console.log(trace.join('\n'));
      for (const { rule, detail } of violations.slice(0, 1)) report(`"${rule}": ${detail}`);
      hasPassed &&= violations.length === 0;
    }
    if (seed % 1000 === 0) console.error(`At seed ${seed}.`);
  }
  return hasPassed;
}

if (cluster.isWorker) process.exit((await runShare(Number(process.env.JOB))) ? 0 : 1);

const others = Array.from({ length: jobs - 1 }, async (_, index) => {
  const [code] = await once(cluster.fork({ JOB: index + 1 }), 'exit');
  return code === 0;
});
const hasPassed = (await Promise.all([runShare(0), ...others])).every(Boolean);
console.log(
  hasPassed ? `${count} seed(s) passed, in ${Math.round(process.uptime())} s.` : 'Some seeds failed.',
);
process.exitCode = hasPassed ? 0 : 1;

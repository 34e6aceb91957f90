import { parseArgs } from 'node:util';
import { runSeed } from './scenario.ts';

const { values } = parseArgs({
  options: {
    from: { type: 'string', default: '1' },
    count: { type: 'string', default: '10000' },
    /** One seed, with its whole trace. */
    replay: { type: 'string' },
    /** Stops at the first failure. */
    bail: { type: 'boolean' },
  },
});
const [first, count] = (values.replay ? [values.replay, 1] : [values.from, values.count]).map(Number);
if (!Number.isInteger(first) || !(count >= 1)) throw new Error('A seed and a count are whole numbers.');

let seed = first;
let failures = 0;
const report = (what: string) =>
  console.log(`Seed ${seed} broke ${what}\n  Replay: npm run test:faults -- --replay ${seed}`);
process.on('uncaughtExceptionMonitor', (error) => report(`"no error escapes": ${error.message}`));

for (; seed < first + count && !(values.bail && failures > 0); seed += 1) {
  const { violations, trace } = await runSeed(seed);
  if (values.replay) console.log(trace.join('\n'));
  for (const { rule, detail } of violations.slice(0, 1)) report(`"${rule}": ${detail}`);
  failures += Math.sign(violations.length);
  if ((seed - first) % 1000 === 999) console.error(`${seed - first + 1} seeds done.`);
}
console.log(`${failures} of ${seed - first} seeds failed, in ${Math.round(process.uptime())} s.`);
process.exitCode = Math.sign(failures);

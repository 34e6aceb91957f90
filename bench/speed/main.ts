import { availableParallelism } from 'node:os';
import { replayRowsPerSecond, roomMinutesPerSecond } from './commands.ts';
import { Rig } from './rig.ts';
import { cpuPerReadingMicroseconds, memoryMegabytes, startUpMs } from './service.ts';
import { runSuite, SUITES } from './suites.ts';

const MEASURES = [
  {
    name: 'start',
    label: 'Start to first decision, 12 rooms',
    unit: 'ms',
    goal: 'at most 350',
    take: startUpMs,
  },
  {
    name: 'memory',
    label: 'Private memory, 12 rooms',
    unit: 'MB',
    goal: 'at most 34',
    take: memoryMegabytes,
  },
  {
    name: 'cpu',
    label: 'CPU per reading, 1,000 rooms',
    unit: 'µs',
    goal: 'at most 12',
    take: cpuPerReadingMicroseconds,
  },
  {
    name: 'simulate',
    label: 'Simulation, a year of 12 rooms',
    unit: 'room-minutes/s',
    goal: 'at least 100,000',
    take: roomMinutesPerSecond,
  },
  {
    name: 'replay',
    label: 'Replay, a million rows',
    unit: 'rows/s',
    goal: 'none',
    take: replayRowsPerSecond,
  },
];

const wanted = process.argv.slice(2);
const format = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
console.log(
  `Node ${process.version}, ${process.arch}, ${availableParallelism()} cores. A full run takes a quarter of an hour.`,
);

const rig = await Rig.start();
try {
  for (const { name, label, unit, goal, take } of MEASURES) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    console.log(`${label}: ${format.format(await take(rig))} ${unit} (goal: ${goal})`);
  }
} finally {
  await rig.close();
}

for (const [name, file] of Object.entries(SUITES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  for (const { measure, figure, goal, isMet } of await runSuite(file))
    console.log(`${measure}: ${figure} (goal: ${goal}${isMet ? '' : ', missed'})`);
}

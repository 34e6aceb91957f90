import { availableParallelism } from 'node:os';
import { againstEarlierRows } from './against-earlier.ts';
import { backlogRows } from './backlog.ts';
import { bacnetRows } from './bacnet.ts';
import { commandRows, simulatedYearSeconds } from './commands.ts';
import { type Contender, casement } from './contender.ts';
import { nodeRed } from './node-red.ts';
import { rainRows } from './rain.ts';
import { Rig } from './rig.ts';
import { cpuPerReadingMicroseconds, memoryByHandMegabytes, memoryMegabytes, startUpMs } from './service.ts';
import { runSuite } from './suites.ts';
import { HEADING, limitRow, markdownOf, type Row, ratioRow } from './table.ts';
import { webRows } from './web.ts';

type Measure = (rig: Rig) => Promise<Row[]>;

function compared(
  label: string,
  take: (rig: Rig, contenders: Contender[]) => Promise<number[]>,
  unit: string,
  mostRatio: number,
): Measure {
  return async (rig) => [ratioRow(label, await take(rig, [casement, nodeRed()]), unit, mostRatio)];
}

const USUAL: Record<string, Measure> = {
  cpu: compared('CPU per reading, 1,000 rooms', cpuPerReadingMicroseconds, 'µs', 0.5),
  memory: compared('Private memory, 12 rooms', memoryMegabytes, 'MB', 0.65),
  'memory-by-hand': compared(
    "The same without the unit's allocator setting",
    memoryByHandMegabytes,
    'MB',
    0.65,
  ),
  start: compared('Start to first decision, 12 rooms', startUpMs, 'ms', 0.35),
  rain: rainRows,
  simulate: async (rig) => [
    limitRow('A simulated year of 12 rooms', await simulatedYearSeconds(rig), 's', 30),
  ],
};

const MEASURES: Record<string, Measure> = {
  ...USUAL,
  history: () => runSuite('bench/speed/history.ts'),
  commands: commandRows,
  reports: againstEarlierRows,
  web: webRows,
  bacnet: bacnetRows,
  backlog: backlogRows,
  growth: () => runSuite('bench/engines/growth.ts'),
  oplets: () => runSuite('bench/engines/oplets.ts'),
  lifecycle: () => runSuite('bench/engines/lifecycle.ts'),
  store: () => runSuite('bench/engines/store.ts'),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(USUAL);
const measures = names.map((name) => {
  const measure = MEASURES[name];
  if (measure) return measure;
  console.error(`There is no measure "${name}". Choose from: ${Object.keys(MEASURES).join(' ')}`);
  return process.exit(2);
});

console.log(`Node ${process.version}, ${process.arch}, ${availableParallelism()} cores.\n\n${HEADING}`);
const rig = await Rig.start();
try {
  for (const measure of measures) console.log((await measure(rig)).map(markdownOf).join('\n'));
} finally {
  await rig.close();
}

import type { Contender } from './contender.ts';
import { cpuMicroseconds, privateMegabytes, type Rig } from './rig.ts';
import { noisyReadings } from './sites.ts';
import { percentile } from './table.ts';
import { caughtUp, msToDecide, publishFor } from './traffic.ts';

const STARTS = 7;
const WARM_UP_SECONDS = 10;

export const HEAVY_LOAD = { rooms: 1000, perSecond: 5000 };

/** From spawning to the first published decision on a reading: the median, so with its files already there. */
export async function startUpMs(rig: Rig, contenders: Contender[]): Promise<number[]> {
  const entries = contenders.map((each) => ({ ...each.prepare(rig, 'start', 12), timesMs: [] as number[] }));
  // In turns, so that a slow spell of the machine falls on both.
  for (let round = 0; round < STARTS; round += 1) {
    for (const { stateTopic, start, timesMs } of entries) {
      timesMs.push(await msToDecide(rig, stateTopic, 800 + round, start));
      await rig.stopPrograms();
    }
  }
  return entries.map(({ timesMs }) => percentile(timesMs, 50));
}

/** Side by side, after two cycles with a reading per room each second. */
export async function memoryMegabytes(rig: Rig, contenders: Contender[], seconds = 125): Promise<number[]> {
  const programs = [];
  for (const contender of contenders) {
    const { stateTopic, start } = contender.prepare(rig, 'memory', 12);
    programs.push(start());
    await msToDecide(rig, stateTopic, 800);
  }
  await publishFor(rig, noisyReadings(12), 12, seconds);
  const megabytes = programs.map(privateMegabytes);
  await rig.stopPrograms();
  return megabytes;
}

export async function memoryByHandMegabytes(rig: Rig, contenders: Contender[]): Promise<number[]> {
  rig.hasUnitSettings = false;
  try {
    return await memoryMegabytes(rig, contenders);
  } finally {
    rig.hasUnitSettings = true;
  }
}

/** Over a whole cycle, so that its records and its commit are counted too. */
export async function cpuPerReadingMicroseconds(
  rig: Rig,
  contenders: Contender[],
  seconds = 60,
): Promise<number[]> {
  const { rooms, perSecond } = HEAVY_LOAD;
  const figures = [];
  for (const contender of contenders) {
    const { stateTopic, start } = contender.prepare(rig, 'cpu', rooms);
    const program = start();
    const readings = noisyReadings(rooms);
    await msToDecide(rig, stateTopic, 800);
    await publishFor(rig, readings, perSecond, WARM_UP_SECONDS);
    await caughtUp(rig, stateTopic);
    const before = cpuMicroseconds(program);
    await publishFor(rig, readings, perSecond, seconds);
    await caughtUp(rig, stateTopic);
    figures.push((cpuMicroseconds(program) - before) / (perSecond * seconds));
    await rig.stopPrograms();
  }
  return figures;
}

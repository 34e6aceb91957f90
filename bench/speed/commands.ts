import { execFileSync } from 'node:child_process';
import { isoTime, MINUTE_MS } from '../../src/time/clock.ts';
import { COMMAND, type Rig } from './rig.ts';
import { noisyReadings, simulatedSite } from './sites.ts';

/** The whole command, start-up included. */
function secondsToRun(...args: string[]): number {
  const startMs = performance.now();
  execFileSync(process.execPath, [COMMAND, ...args], { stdio: 'ignore' });
  return (performance.now() - startMs) / 1000;
}

export function roomMinutesPerSecond(rig: Rig): number {
  const [rooms, days] = [12, 365];
  const site = rig.writeFile('year.json', simulatedSite(rooms));
  return (rooms * days * 1440) / secondsToRun('simulate', '--config', site, '--days', String(days));
}

export function replayRowsPerSecond(rig: Rig): number {
  const readings = noisyReadings(1);
  const rows = Array.from({ length: 1_000_000 }, (_, minute) => {
    const { co2, temperature } = JSON.parse(readings.next().value[1]);
    return `${isoTime(Date.UTC(2025, 0) + minute * MINUTE_MS)},${co2},${temperature}`;
  });
  const recording = rig.writeFile('recording.csv', `time,co2,temperature\n${rows.join('\n')}\n`);
  return rows.length / secondsToRun('replay', recording, '--json');
}

import { isoTime, MINUTE_MS } from '../../src/time/clock.ts';
import type { Rig } from './rig.ts';
import { noisyReadings, simulatedSite } from './sites.ts';

export function simulatedYearSeconds(rig: Rig): Promise<number> {
  return rig.command('simulate', '--config', rig.writeFile('year.json', simulatedSite(12)), '--days', '365');
}

export async function replayRowsPerSecond(rig: Rig): Promise<number> {
  const rowCount = 1_000_000;
  return rowCount / (await rig.command('replay', writeRecording(rig, rowCount), '--json'));
}

export function writeRecording(rig: Rig, rowCount: number): string {
  const readings = noisyReadings(1);
  const rows = Array.from({ length: rowCount }, (_, minute) => {
    const { co2, temperature } = JSON.parse(readings.next().value[1]);
    return `${isoTime(Date.UTC(2025, 0) + minute * MINUTE_MS)},${co2},${temperature}`;
  });
  return rig.writeFile('recording.csv', `time,co2,temperature\n${rows.join('\n')}\n`);
}

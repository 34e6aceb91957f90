import { join } from 'node:path';
import { DAY_MS, isoTime, MINUTE_MS } from '../../src/time/clock.ts';
import { recordPastDays } from './past-days.ts';
import type { Rig } from './rig.ts';
import { mqttSite, noisyReadings, simulatedSite } from './sites.ts';
import { amount, plainRow, type Row } from './table.ts';
import { msToDecide } from './traffic.ts';

const HISTORY_DAYS = 7;

export function simulatedYearSeconds(rig: Rig): Promise<number> {
  return rig.command('simulate', '--config', rig.writeFile('year.json', simulatedSite(12)), '--days', '365');
}

export async function replayRowsPerSecond(rig: Rig): Promise<number> {
  const rowCount = 1_000_000;
  return rowCount / (await rig.command('replay', writeRecording(rig, rowCount), '--json'));
}

/** Each command on a usual input, and on one ten times its size. */
export async function commandRows(rig: Rig): Promise<Row[]> {
  const [usual, large] = [await timeCommands(rig, 1), await timeCommands(rig, 10)];
  const shown = (seconds = Number.NaN): string => amount(seconds, 's');
  return [...usual].map(([name, seconds]) =>
    plainRow(`\`${name}\`: usual input, ten times that`, `${shown(seconds)}, ${shown(large.get(name))}`),
  );
}

async function timeCommands(rig: Rig, scale: number): Promise<Map<string, number>> {
  const [name, roomCount] = [`commands${scale}`, 12 * scale];
  const data = ['--data', join(rig.folder, name)];
  await recordPastDays(join(rig.folder, name), roomCount, HISTORY_DAYS);
  const site = rig.writeFile('site.json', JSON.stringify(mqttSite(name, rig.url, roomCount)));
  const simulated = rig.writeFile('simulated.json', simulatedSite(roomCount));
  const recording = writeRecording(rig, 10_000 * scale);
  await msToDecide(rig, `casement/${name}/rooms/r0/state`, 800, () => rig.run(site, name));

  const commands = {
    check: [site],
    'safe-state': ['--config', site, ...data],
    status: data,
    set: ['r0', '--window', '1', ...data],
    lock: ['r1', ...data],
    reload: data,
    why: ['r0', isoTime(Date.now() - 2 * DAY_MS), ...data],
    report: data,
    export: data,
    backup: [join(rig.folder, `${name}.db.gz`), '--config', site, ...data],
    replay: [recording],
    simulate: ['--config', simulated, '--days', '2'],
  };
  const seconds = new Map<string, number>();
  for (const [command, args] of Object.entries(commands))
    seconds.set(command, await rig.command(command, ...args));
  await rig.stopPrograms();
  return seconds;
}

function writeRecording(rig: Rig, rowCount: number): string {
  const readings = noisyReadings(1);
  const rows = Array.from({ length: rowCount }, (_, minute) => {
    const { co2, temperature } = JSON.parse(readings.next().value[1]);
    return `${isoTime(Date.UTC(2025, 0) + minute * MINUTE_MS)},${co2},${temperature}`;
  });
  return rig.writeFile('recording.csv', `time,co2,temperature\n${rows.join('\n')}\n`);
}

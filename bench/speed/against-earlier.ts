import { type ChildProcess, execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { recordingText } from './command-inputs.ts';
import { recordPastDays } from './past-days.ts';
import type { Rig } from './rig.ts';
import { mqttSite, WEEKDAYS } from './sites.ts';
import { amount, plainRow, type Row } from './table.ts';
import { msToDecide } from './traffic.ts';

const ROOMS = 12;
const DAYS = 90;
const REPLAYED_ROWS = 1_000_000;
const LOGGER_FILES = 300;
const ROWS_PER_FILE = 4032;
const PRESENT = 'dist/casement.js';

/** Times `report`, `export` and `replay` by CPU time, in turn with the built checkout that `EARLIER` names. */
export async function againstEarlierRows(rig: Rig): Promise<Row[]> {
  if (!process.env.EARLIER)
    throw new Error('Set EARLIER to the folder of an earlier checkout, once it is built.');
  const checkout = resolve(process.env.EARLIER);
  const earlier = join(checkout, PRESENT);
  const [oldData, newData] = [join(rig.folder, 'earlier'), join(rig.folder, 'present')];
  await Promise.all([recordWith(checkout, oldData), recordPastDays(newData, ROOMS, DAYS)]);
  await saveSite(rig, earlier, oldData);
  await saveSite(rig, PRESENT, newData);

  const rows: Row[] = [];
  for (const [command, mostRatio] of [
    ['report', 0.1],
    ['export', 0.33],
  ] as const) {
    const before = await rig.cpuSeconds(earlier, command, '--data', oldData);
    for (const [data, whose] of [
      [newData, 'its own'],
      [oldData, "the earlier build's"],
    ] as const) {
      const seconds = await rig.cpuSeconds(PRESENT, command, '--data', data);
      rows.push(rowOf(`\`${command}\` of ${DAYS} days, on ${whose} data`, seconds, before, mostRatio));
    }
  }
  const replay = ['replay', rig.writeFile('recording.csv', recordingText(REPLAYED_ROWS))];
  const before = await rig.cpuSeconds(earlier, ...replay);
  rows.push(rowOf('`replay` of a million rows', await rig.cpuSeconds(PRESENT, ...replay), before, 0.33));
  return [...rows, await surveyRow(rig)];
}

function rowOf(measure: string, seconds: number, earlierSeconds: number, mostRatio: number): Row {
  const ratio = seconds / earlierSeconds;
  return {
    measure,
    figure: `${amount(seconds, 's')}, ${ratio.toFixed(2)} × the earlier ${amount(earlierSeconds, 's')}`,
    goal: `at most ${mostRatio} ×`,
    isMet: ratio <= mostRatio,
  };
}

/** The earlier checkout's own code writes its data. */
async function recordWith(checkout: string, data: string): Promise<void> {
  const script = `import('./bench/speed/past-days.ts').then((past) => past.recordPastDays(process.argv[1], ${ROOMS}, ${DAYS})).then(() => process.exit())`;
  await promisify(execFile)(process.execPath, ['--import', 'tsx', '--eval', script, data], { cwd: checkout });
}

/** A report takes its timetables from what the service saved, so the service runs until a command is on disk. */
async function saveSite(rig: Rig, program: string, data: string): Promise<void> {
  const gateway = basename(data);
  const site = mqttSite(gateway, rig.url, ROOMS);
  for (const room of Object.values(site.rooms)) Object.assign(room, { schedule: WEEKDAYS });
  const path = rig.writeFile('site.json', JSON.stringify({ ...site, web: false, cycleSeconds: 60 }));
  const start = (): ChildProcess =>
    rig.spawn([process.execPath, program, 'run', '--config', path, '--data', data]);
  await msToDecide(rig, `casement/${gateway}/rooms/r0/state`, 800, start);
  await rig.cpuSeconds(program, 'lock', 'r0', '--data', data);
  await rig.stopPrograms();
}

async function surveyRow(rig: Rig): Promise<Row> {
  mkdirSync(join(rig.folder, 'survey'));
  const text = recordingText(ROWS_PER_FILE);
  for (let file = 0; file < LOGGER_FILES; file++) rig.writeFile(`survey/room ${file}.csv`, text);
  const seconds = await rig.cpuSeconds(PRESENT, 'report', join(rig.folder, 'survey'), '--html');
  return plainRow(
    `\`report --html\` of ${LOGGER_FILES} files of ${ROWS_PER_FILE} rows`,
    amount(seconds, 's'),
  );
}

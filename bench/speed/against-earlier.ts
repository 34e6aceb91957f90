import { type ChildProcess, execFile } from 'node:child_process';
import { copyFileSync, mkdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { CYCLE_STREAM } from '../../src/history/cycle-record.ts';
import { CYCLE_SUMMARISER } from '../../src/history/summariser.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { DATABASE_NAME } from '../../src/store/sqlite/sqlite-storage.ts';
import { SECOND_MS } from '../../src/time/clock.ts';
import { recordingText } from './command-inputs.ts';
import { recordPastDays } from './past-days.ts';
import type { Rig, Timing } from './rig.ts';
import { mqttSite, WEEKDAYS } from './sites.ts';
import { amount, percentile, plainRow, type Row } from './table.ts';
import { msToDecide } from './traffic.ts';

const ROOMS = 12;
const DAYS = 90;
const REPLAYED_ROWS = 1_000_000;
const LOGGER_FILES = 300;
const ROWS_PER_FILE = 4032;
const PRESENT = 'dist/casement.js';
const TURNS = 3;

type Command = [program: string, ...args: string[]];

/** Times `report`, `export` and `replay`, in turn with the built checkout that `EARLIER` names. */
export async function againstEarlierRows(rig: Rig): Promise<Row[]> {
  if (!process.env.EARLIER)
    throw new Error('Set EARLIER to the folder of an earlier checkout, once it is built.');
  const checkout = resolve(process.env.EARLIER);
  const earlier = join(checkout, PRESENT);
  const [oldData, newData] = [join(rig.folder, 'earlier'), join(rig.folder, 'present')];
  await Promise.all([recordWith(checkout, oldData), recordPastDays(newData, ROOMS, DAYS)]);
  await saveSite(rig, earlier, oldData);
  await saveSite(rig, PRESENT, newData);

  const digestedData = join(rig.folder, 'digested');
  const digestSeconds = digestCopy(oldData, digestedData);

  const histories = [
    [newData, 'its own data'],
    [oldData, "the earlier build's data, with no digests yet"],
    [digestedData, "the earlier build's data, once it has its digests"],
  ] as const;
  const rows = [plainRow(`Giving digests to ${DAYS} days, once`, amount(digestSeconds, 's'))];
  for (const [command, maxRatio] of [
    ['report', 0.1],
    ['export', 0.33],
  ] as const) {
    const [before, ...timings] = await timeInTurns(rig, [
      [earlier, command, '--data', oldData],
      ...histories.map(([data]): Command => [PRESENT, command, '--data', data]),
    ]);
    for (const [index, [, whose]] of histories.entries())
      rows.push(
        rowOf(`\`${command}\` of ${DAYS} days, on ${whose}`, timings[index] as Timing, before, maxRatio),
      );
  }
  const replay = ['replay', rig.writeFile('recording.csv', recordingText(REPLAYED_ROWS))];
  const before = await rig.time(earlier, ...replay);
  rows.push(rowOf('`replay` of a million rows', await rig.time(PRESENT, ...replay), before, 0.33));
  return [...rows, await surveyRow(rig)];
}

/** Gives each command's median times. They take turns, so that a busy moment falls on all alike. */
async function timeInTurns(rig: Rig, commands: Command[]): Promise<[Timing, ...Timing[]]> {
  const runs = commands.map((): Timing[] => []);
  for (let turn = 0; turn < TURNS; turn++)
    for (const [index, command] of commands.entries()) runs[index]?.push(await rig.time(...command));
  const medianOf = (timings: Timing[], key: keyof Timing): number =>
    percentile(
      timings.map((timing) => timing[key]),
      50,
    );
  return runs.map((timings) => ({
    wallSeconds: medianOf(timings, 'wallSeconds'),
    cpuSeconds: medianOf(timings, 'cpuSeconds'),
  })) as [Timing, ...Timing[]];
}

/** A goal is for the time that a person waits. */
function rowOf(measure: string, present: Timing, earlier: Timing, maxRatio: number): Row {
  const compared = (key: keyof Timing): string =>
    `${amount(present[key], 's')}, ${(present[key] / earlier[key]).toFixed(2)} × the earlier ${amount(earlier[key], 's')}`;
  return {
    measure,
    figure: `${compared('wallSeconds')} (CPU ${compared('cpuSeconds')})`,
    goal: `at most ${maxRatio} ×`,
    isMet: present.wallSeconds / earlier.wallSeconds <= maxRatio,
  };
}

/** Does to a copy what the service does to older hours in the background, and gives the seconds that it took. */
function digestCopy(data: string, copy: string): number {
  mkdirSync(copy);
  for (const name of [DATABASE_NAME, `${DATABASE_NAME}-wal`])
    copyFileSync(join(data, name), join(copy, name));
  const file = new DatabaseFile(join(copy, DATABASE_NAME), CYCLE_SUMMARISER);
  file.open();
  const startMs = performance.now();
  while (file.digestOlder(CYCLE_STREAM));
  // This commits the digests.
  file.write({ records: [], state: [], settled: [], scheduled: [] });
  file.close();
  return (performance.now() - startMs) / SECOND_MS;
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
  await rig.time(program, 'lock', 'r0', '--data', data);
  await rig.stopPrograms();
}

async function surveyRow(rig: Rig): Promise<Row> {
  mkdirSync(join(rig.folder, 'survey'));
  const text = recordingText(ROWS_PER_FILE);
  for (let file = 0; file < LOGGER_FILES; file++) rig.writeFile(`survey/room ${file}.csv`, text);
  const timing = await rig.time(PRESENT, 'report', join(rig.folder, 'survey'), '--html');
  return plainRow(
    `\`report --html\` of ${LOGGER_FILES} files of ${ROWS_PER_FILE} rows`,
    `${amount(timing.wallSeconds, 's')} (CPU ${amount(timing.cpuSeconds, 's')})`,
  );
}

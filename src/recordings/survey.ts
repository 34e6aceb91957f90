import { readdir, stat } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { appendTo } from '../common/collections.ts';
import { InputError, messageOf } from '../common/errors.ts';
import { DateOrderInDoubt, ORDER_NAMES } from './date-order.ts';
import { checkRoomCount, LIMITS } from './limits.ts';
import { Notes, printable, quoteAll } from './notes.ts';
import { type Recording, type RecordingOptions, readRecording } from './read-recording.ts';
import { combineRooms, markCarriedReadings, type RecordedRoom } from './rooms.ts';
import { NoRecording } from './sheet.ts';

const RECORDING_NAME = /\.(csv|tsv|txt|xlsx)$/i;
/** Hidden files, and the lock that Excel keeps beside an open workbook. */
const SYSTEM_NAME = /^(\.|~\$)/;
const MAX_FAULTS_LISTED = 10;

export interface Survey {
  rooms: RecordedRoom[];
  notes: string[];
}

/** Reads files and folders of recordings. What cannot be read stops it, unless a folder holds it and it is no recording. */
export async function readSurvey(paths: string[], options: RecordingOptions): Promise<Survey> {
  const notes = new Notes();
  const files = await listFiles(paths, notes);
  const outcomes = await readAll(files, options);
  const recordings = new Map<string, Recording>();
  const faults: string[] = [];
  for (const [path, outcome] of outcomes) {
    if (!(outcome instanceof InputError)) recordings.set(path, outcome);
    else if (outcome instanceof NoRecording && !paths.includes(path))
      notes.add(`Left out ${printable(outcome.message)}`);
    else faults.push(printable(outcome.message));
  }
  if (faults.length > MAX_FAULTS_LISTED)
    faults.splice(MAX_FAULTS_LISTED, Infinity, `${faults.length - MAX_FAULTS_LISTED} more cannot be read.`);
  if (faults.length > 0) throw new InputError(faults.join('\n'));
  if (recordings.size === 0)
    throw new InputError([`There is no recording in ${paths.join(', ')}.`, ...notes.all()].join('\n'));
  const holders = [...recordings].map(([path, { series }]) => ({
    name: basename(path, extname(path)).normalize(),
    rooms: series,
  }));
  const onlyFile = paths.length === 1 ? recordings.get(paths[0] as string) : undefined;
  const rooms = onlyFile?.series ?? combineRooms(holders, notes);
  if (!onlyFile) markCarriedReadings(rooms, notes);
  return { rooms, notes: [...notes.all(), ...notesOf(recordings)] };
}

async function listFiles(paths: string[], notes: Notes): Promise<string[]> {
  const files = new Set<string>();
  for (const path of paths) {
    if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
      files.add(path);
      continue;
    }
    const names = await readdir(path).catch((error: unknown) => {
      throw new InputError(`${path}: The folder cannot be read: ${messageOf(error)}`);
    });
    const shown = names.filter((name) => !SYSTEM_NAME.test(name));
    shown.sort(new Intl.Collator('en', { numeric: true }).compare);
    for (const name of shown) if (RECORDING_NAME.test(name)) files.add(join(path, name));
    const others = shown.filter((name) => !RECORDING_NAME.test(name));
    if (others.length > 0)
      notes.add(`Left out what is no CSV, TSV, text or .xlsx file: ${quoteAll(others)}.`);
  }
  if (files.size > LIMITS.surveyFiles)
    throw new InputError(`${files.size} files are over the limit of ${LIMITS.surveyFiles}. Report on fewer.`);
  return [...files];
}

async function readAll(
  files: string[],
  options: RecordingOptions,
): Promise<Map<string, Recording | InputError>> {
  const outcomes = new Map<string, Recording | InputError>();
  let [rows, roomCount] = [0, 0];
  const read = async (path: string, overrides: Partial<RecordingOptions>): Promise<void> => {
    const outcome = await readRecording(path, { ...options, ...overrides }).catch((error: unknown) => {
      if (error instanceof InputError) return error;
      throw error;
    });
    outcomes.set(path, outcome);
    if (outcome instanceof InputError) return;
    for (const { timesMs } of outcome.series) rows += timesMs.length;
    roomCount += outcome.series.length;
    checkRoomCount(roomCount);
    if (rows <= LIMITS.surveyReadings) return;
    throw new InputError(
      `The files are over the limit of ${LIMITS.surveyReadings / 1e6} million readings. Report on fewer.`,
    );
  };
  for (const [at, path] of files.entries())
    await read(path, { onProgress: (share) => options.onProgress?.((at + share) / files.length) });

  // A file from early in a month follows the others of its kind, if they agree.
  const habits = [...outcomes.values()].flatMap((one) =>
    one instanceof InputError ? [] : (one.dateHabit ?? []),
  );
  for (const [path, outcome] of outcomes) {
    if (!(outcome instanceof DateOrderInDoubt)) continue;
    const [dateOrder, rival] = new Set(
      habits.filter(({ header }) => header === outcome.header).map(({ order }) => order),
    );
    if (!dateOrder || rival || !outcome.orders.includes(dateOrder)) continue;
    await read(path, { dateOrder, onProgress: undefined });
    const settled = outcomes.get(path);
    if (settled && 'notes' in settled)
      settled.notes.push(`Read dates ${ORDER_NAMES[dateOrder]}, as the other files have them.`);
  }
  return outcomes;
}

/** What holds for several files is said once, whichever line showed it. */
function notesOf(recordings: Map<string, Recording>): string[] {
  const filesByNote = new Map<string, string[]>();
  for (const [path, { notes }] of recordings) {
    for (const note of notes) {
      const general = recordings.size > 1 ? note.replace(/, as ".*" on line \d+ shows/, '') : note;
      appendTo(filesByNote, general, basename(path));
    }
  }
  return [...filesByNote].map(([note, files]) =>
    files.length === recordings.size ? note : `${quoteAll(files)}: ${note}`,
  );
}

import { readdir, stat } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { InputError, messageOf } from '../common/errors.ts';
import { DateOrderInDoubt, ORDER_NAMES } from './date-order.ts';
import { unusedName } from './layout.ts';
import { LIMITS } from './limits.ts';
import { spellingOf } from './names.ts';
import { printable, quote, quoteAll } from './notes.ts';
import { nameWithin, type Recording, type RecordingOptions, readRecording } from './read-recording.ts';
import { NoRecording } from './sheet.ts';
import { concatenated, type Series } from './track.ts';

const RECORDING_NAME = /\.(csv|tsv|txt|xlsx)$/i;
/** Hidden files, and the lock that Excel keeps beside an open workbook. */
const SYSTEM_NAME = /^(\.|~\$)/;
const MAX_FAULTS_LISTED = 10;

export interface SurveyRoom extends Series {
  /** These are the names of its files. */
  sources: string[];
  /** This is the time that the room answers for. */
  fromWallMs: number;
  toWallMs: number;
}

export interface Survey {
  rooms: SurveyRoom[];
  notes: string[];
}

/** Reads files and folders of recordings. What cannot be read stops it, unless a folder holds it and it is no recording. */
export async function readSurvey(paths: string[], options: RecordingOptions): Promise<Survey> {
  const notes: string[] = [];
  const files = await listFiles(paths, notes);
  const outcomes = await readAll(files, options);
  const recordings = new Map<string, Recording>();
  const faults: string[] = [];
  for (const [path, outcome] of outcomes) {
    if (!(outcome instanceof InputError)) recordings.set(path, outcome);
    else if (outcome instanceof NoRecording && !paths.includes(path))
      notes.push(`Left out ${printable(outcome.message)}`);
    else faults.push(printable(outcome.message));
  }
  if (faults.length > MAX_FAULTS_LISTED)
    faults.splice(MAX_FAULTS_LISTED, Infinity, `${faults.length - MAX_FAULTS_LISTED} more cannot be read.`);
  if (faults.length > 0) throw new InputError(faults.join('\n'));
  if (recordings.size === 0)
    throw new InputError([`There is no recording in ${paths.join(', ')}.`, ...notes].join('\n'));
  const isOneFile = paths.length === 1 && recordings.has(paths[0] as string);
  const rooms = [...recordings].flatMap(([path, { series }]) => roomsOf(series, path, !isOneFile));
  return { rooms: joinRooms(rooms, notes), notes: [...notes, ...notesOf(recordings)] };
}

async function listFiles(paths: string[], notes: string[]): Promise<string[]> {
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
      notes.push(`Left out what is no CSV, TSV, text or .xlsx file: ${quoteAll(others)}.`);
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
  let rows = 0;
  const read = async (path: string, overrides: Partial<RecordingOptions>): Promise<void> => {
    const outcome = await readRecording(path, { ...options, ...overrides }).catch((error: unknown) => {
      if (error instanceof InputError) return error;
      throw error;
    });
    outcomes.set(path, outcome);
    if (!(outcome instanceof InputError)) for (const { timesMs } of outcome.series) rows += timesMs.length;
    if (rows <= LIMITS.surveyReadings) return;
    throw new InputError(
      `The files are over the limit of ${LIMITS.surveyReadings / 1e6} million readings. Report on fewer.`,
    );
  };
  for (const [at, path] of files.entries())
    await read(path, { onProgress: (share) => options.onProgress?.((at + share) / files.length) });

  // A logger keeps its way of writing dates, so a file from early in a month follows the others.
  const orders = [...outcomes.values()].flatMap((one) =>
    one instanceof InputError ? [] : (one.dateOrder ?? []),
  );
  const [dateOrder] = orders;
  if (!dateOrder || new Set(orders).size > 1) return outcomes;
  for (const [path, outcome] of outcomes) {
    if (!(outcome instanceof DateOrderInDoubt && outcome.orders.includes(dateOrder))) continue;
    await read(path, { dateOrder, onProgress: undefined });
    const settled = outcomes.get(path);
    if (settled && 'notes' in settled)
      settled.notes.push(`Read dates ${ORDER_NAMES[dateOrder]}, as the other files have them.`);
  }
  return outcomes;
}

/**
 * Rooms that were measured side by side answer for their whole file, so that one whose sensor died early cannot
 * pass. If they were measured one after another, each answers for its own days.
 */
export function roomsOf(all: Series[], path: string, namesRooms: boolean): SurveyRoom[] {
  const spans = all.map(ownSpanOf);
  const inOrder = spans.toSorted((a, b) => a.fromWallMs - b.fromWallMs);
  const isTour = inOrder.every(({ fromWallMs }, at) => fromWallMs >= (inOrder[at - 1]?.toWallMs ?? 0));
  const whole = {
    fromWallMs: Math.min(...spans.map(({ fromWallMs }) => fromWallMs)),
    toWallMs: Math.max(...spans.map(({ toWallMs }) => toWallMs)),
  };
  return all.map((series, at) => ({
    ...series,
    ...((isTour && spans[at]) || whole),
    name:
      namesRooms && !series.isRoom
        ? nameWithin(basename(path, extname(path)).normalize(), series, all)
        : series.name,
    sources: [basename(path)],
  }));
}

export function ownSpanOf({ timesMs }: Series): { fromWallMs: number; toWallMs: number } {
  return { fromWallMs: timesMs[0] as number, toWallMs: (timesMs.at(-1) as number) + 1 };
}

/** Files that name the same room continue one another. Files that only share a name are kept apart. */
function joinRooms(rooms: SurveyRoom[], notes: string[]): SurveyRoom[] {
  const groups = new Map<string | SurveyRoom, SurveyRoom[]>();
  for (const room of rooms) {
    const key = room.isRoom ? spellingOf(room.name) : room;
    groups.set(key, [...(groups.get(key) ?? []), room]);
  }
  const taken = new Set<string>();
  return [...groups.values()].map((parts) => {
    const first = parts[0] as SurveyRoom;
    const name = unusedName(first.name, taken);
    if (parts.length === 1) return { ...first, name };
    const sources = parts.flatMap((part) => part.sources);
    notes.push(`Joined the readings of ${quote(name)} from ${quoteAll(sources)}.`);
    return {
      ...concatenated(name, parts),
      sources,
      fromWallMs: Math.min(...parts.map(({ fromWallMs }) => fromWallMs)),
      toWallMs: Math.max(...parts.map(({ toWallMs }) => toWallMs)),
    };
  });
}

/** What holds for several files is said once, whichever line showed it. */
function notesOf(recordings: Map<string, Recording>): string[] {
  const filesByNote = new Map<string, string[]>();
  for (const [path, { notes }] of recordings) {
    for (const note of notes) {
      const general = recordings.size > 1 ? note.replace(/, as ".*" on line \d+ shows/, '') : note;
      filesByNote.set(general, [...(filesByNote.get(general) ?? []), basename(path)]);
    }
  }
  return [...filesByNote].map(([note, files]) =>
    files.length === recordings.size ? note : `${quoteAll(files)}: ${note}`,
  );
}

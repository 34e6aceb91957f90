import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { OUTDOOR_PPM } from '../../control/learning/airflow.ts';
import type { HistoryPages, TimeRange } from '../../history/read-history.ts';
import { criteriaNamed } from '../../reports/criteria.ts';
import { reportCsv } from '../../reports/csv.ts';
import { reportHistory } from '../../reports/from-history.ts';
import { historyCsv } from '../../reports/history-csv.ts';
import { reportHtml } from '../../reports/html/page.ts';
import { chosenCycles } from '../../reports/saved-history.ts';
import { type HeldPlans, withOccurrences } from '../held-plans.ts';

export interface FileRequest extends TimeRange, HeldPlans {
  kind: 'report' | 'summary' | 'readings';
  standard: string;
  room: string | undefined;
  timezone: string;
  cycleMs: number;
  nowWallMs: number;
}

/** Writes what `casement report` or `casement export` would print, in gzip so that it is small enough to hold. */
export function writeFile(history: HistoryPages, request: FileRequest): Promise<Uint8Array<ArrayBuffer>> {
  return pipeline(textOf(history, request), createGzip(), buffer) as Promise<Uint8Array<ArrayBuffer>>;
}

async function* textOf(history: HistoryPages, request: FileRequest): AsyncGenerator<string | Buffer> {
  const { kind, standard, room, timezone, plans, fromWallMs, toWallMs } = request;
  const criteria = { ...criteriaNamed(standard, OUTDOOR_PPM, timezone), fromWallMs, toWallMs };
  const notes: string[] = [];
  const knownRooms = plans.map((plan) => plan.room);
  const cycles = chosenCycles(history, {
    fromWallMs,
    toWallMs,
    room,
    knownRooms,
    onNote: (note) => notes.push(note),
  });
  if (kind === 'readings') return yield* historyCsv(cycles.tables(), criteria.zone);
  const report = await reportHistory(cycles.series(), criteria, {
    ...request,
    plans: await withOccurrences(request),
  });
  yield kind === 'summary'
    ? reportCsv(report)
    : reportHtml({ ...report, notes: [...report.notes, ...notes] });
}

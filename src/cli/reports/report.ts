import type { Site } from '../../config/site.ts';
import { OUTDOOR_PPM } from '../../control/learning/airflow.ts';
import { type RecordingOptions, readRecording } from '../../recordings/read-recording.ts';
import { criteriaNamed, type ReportCriteria } from '../../reports/criteria.ts';
import { reportCsv } from '../../reports/csv.ts';
import { reportHistory } from '../../reports/from-history.ts';
import { reportRecording } from '../../reports/from-recording.ts';
import { reportHtml } from '../../reports/html/page.ts';
import { reportJson } from '../../reports/json.ts';
import type { Report } from '../../reports/report.ts';
import type { RoomPlan } from '../../reports/room-plan.ts';
import { systemZone } from '../../time/system-zone.ts';
import { printJson } from '../terminal.ts';
import { type PeriodOptions, parsePeriod } from './period.ts';
import { reportText } from './text.ts';

interface ReportOptions extends PeriodOptions, Omit<RecordingOptions, 'timezone'> {
  standard: string;
  outdoorPpm?: number;
  config?: string;
  json?: boolean;
  csv?: boolean;
  html?: boolean;
}

type Timetables = Pick<Site, 'timezone'> & { plans: RoomPlan[] };

export async function report(recording: string | undefined, options: ReportOptions): Promise<void> {
  const site = options.config === undefined ? undefined : await readTimetables(options.config);
  const made = await (recording === undefined
    ? ofHistory(site, options)
    : ofRecording(recording, site, options));
  if (options.json) printJson(reportJson(made));
  else if (options.csv) process.stdout.write(reportCsv(made));
  else process.stdout.write(options.html ? reportHtml(made) : reportText(made));
}

/** The reader is loaded on demand, since the site file's schema is large and a recording often comes without one. */
async function readTimetables(path: string): Promise<Timetables> {
  const site = (await import('../../config/read-site.ts')).readSite(path);
  return { timezone: site.timezone, plans: (await import('../../reports/room-plan.ts')).plansOf(site) };
}

/** Days and timetables keep to the site's zone, even where a logger's clock does not. */
function criteriaOf(options: ReportOptions, siteZone: string | undefined): ReportCriteria {
  const { outdoorPpm = OUTDOOR_PPM } = options;
  const zoneName = siteZone ?? options.timezone ?? systemZone() ?? 'UTC';
  return {
    ...criteriaNamed(options.standard, outdoorPpm, zoneName),
    ...parsePeriod(options, options.timezone ?? zoneName),
  };
}

async function ofRecording(
  path: string,
  site: Timetables | undefined,
  options: ReportOptions,
): Promise<Report> {
  const criteria = criteriaOf(options, site?.timezone);
  const recording = await readRecording(path, {
    ...options,
    timezone: options.timezone ?? criteria.zoneName,
  });
  return reportRecording(recording, criteria, site?.plans ?? [], options.room);
}

async function ofHistory(site: Timetables | undefined, options: ReportOptions): Promise<Report> {
  const { readSavedSite, withCycles } = await import('../../reports/saved-history.ts');
  const saved = await readSavedSite(options.data);
  const criteria = criteriaOf(options, site?.timezone ?? saved.timezone);
  const { room } = options;
  const plans = (site?.plans ?? saved.plans ?? []).filter((plan) => room === undefined || plan.room === room);
  const notes: string[] = [];
  const wanted = { ...criteria, room, knownRooms: saved.rooms, onNote: (note: string) => notes.push(note) };
  const made = await withCycles(options.data, wanted, (cycles) =>
    reportHistory(cycles, criteria, { plans, cycleMs: saved.cycleMs, nowWallMs: Date.now() }),
  );
  return { ...made, notes: [...made.notes, ...notes] };
}

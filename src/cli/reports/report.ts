import type { Site } from '../../config/site.ts';
import type { Occurrences } from '../../control/calendar-options.ts';
import { OUTDOOR_PPM } from '../../control/learning/airflow.ts';
import type { TimeRange } from '../../history/read-history.ts';
import { quoteAll } from '../../recordings/notes.ts';
import type { RecordingOptions } from '../../recordings/read-recording.ts';
import { spanOf } from '../../recordings/rooms.ts';
import { criteriaNamed, type ReportCriteria } from '../../reports/criteria.ts';
import { reportHistory } from '../../reports/from-history.ts';
import { reportJson } from '../../reports/json.ts';
import type { Report } from '../../reports/report.ts';
import type { RoomPlan } from '../../reports/room-plan.ts';
import { DAY_MS } from '../../time/clock.ts';
import { systemZone } from '../../time/system-zone.ts';
import { Progress, printJson } from '../terminal.ts';
import { type PeriodOptions, parsePeriod } from './period.ts';
import { reportText } from './text.ts';

/** The start of a gateway's history is not known until it has been read. */
const CALENDAR_YEARS_BACK = 10;

interface ReportOptions extends PeriodOptions, Omit<RecordingOptions, 'timezone'> {
  standard: string;
  outdoorPpm?: number;
  runningMean?: number;
  config?: string;
  json?: boolean;
  csv?: boolean;
  html?: boolean;
}

export async function report(recordings: string[], options: ReportOptions): Promise<void> {
  // The reader is loaded on demand, since the site file's schema is large and a recording often comes without one.
  const site =
    options.config === undefined
      ? undefined
      : (await import('../../config/read-site.ts')).readTimetables(options.config);
  const progress = new Progress('Reading');
  const making =
    recordings.length === 0
      ? ofHistory(site, options, progress)
      : ofSurvey(recordings, site, options, progress);
  const made = await making.finally(() => progress.end());
  if (options.json) printJson(reportJson(made));
  else if (options.csv) process.stdout.write((await import('../../reports/csv.ts')).reportCsv(made));
  else if (options.html) process.stdout.write((await import('../../reports/html/page.ts')).reportHtml(made));
  else process.stdout.write(reportText(made));
}

/** A site file's plans for a range. Its calendar files are read, and for an address the gateway's record serves. */
async function plansFrom(
  site: Site,
  range: TimeRange,
  notes: string[],
  held?: Occurrences,
): Promise<RoomPlan[]> {
  const plans = (await import('../../reports/room-plan.ts')).plansOf(site);
  if (!site.calendars) return plans;
  const unheld = Object.entries(site.calendars).filter(([name, { file }]) => file || !held?.has(name));
  const { CalendarFiles } = await import('../../calendars/files.ts');
  const files = await CalendarFiles.open({ ...site, calendars: Object.fromEntries(unheld) }, (note) =>
    notes.push(note),
  );
  const occurrences = new Map([...(held ?? []), ...files.occurrencesIn(range)]);
  return plans.map((plan) => ({ ...plan, occurrences }));
}

/** A report may judge whole days beyond its first and last readings. */
function rangeOf(criteria: ReportCriteria, firstWallMs: number, lastWallMs: number): TimeRange {
  const { fromWallMs = firstWallMs, toWallMs = lastWallMs } = criteria;
  return { fromWallMs: fromWallMs - 2 * DAY_MS, toWallMs: toWallMs + 2 * DAY_MS };
}

/** Days and timetables keep to the site's zone, even where a logger's clock does not. */
async function criteriaOf(options: ReportOptions, siteZone: string | undefined): Promise<ReportCriteria> {
  const { outdoorPpm = OUTDOOR_PPM } = options;
  const zoneName = siteZone ?? options.timezone ?? systemZone() ?? 'UTC';
  return {
    ...criteriaNamed(options.standard, outdoorPpm, zoneName),
    runningMeanC: options.runningMean,
    ...(await parsePeriod(options, options.timezone ?? zoneName)),
  };
}

async function ofSurvey(
  paths: string[],
  site: Site | undefined,
  options: ReportOptions,
  progress: Progress,
): Promise<Report> {
  const { readSurvey } = await import('../../recordings/survey.ts');
  const { reportSurvey } = await import('../../reports/from-recording.ts');
  const criteria = await criteriaOf(options, site?.timezone);
  const survey = await readSurvey(paths, {
    ...options,
    timezone: options.timezone ?? criteria.zoneName,
    onProgress: (share) => progress.show(share),
  });
  const { fromWallMs, toWallMs } = spanOf(survey.rooms);
  const plans = site ? await plansFrom(site, rangeOf(criteria, fromWallMs, toWallMs), survey.notes) : [];
  return reportSurvey(survey, criteria, plans, options.room);
}

/** A room that the site file lacks keeps the gateway's plan, since without a timetable empty hours would flatter it. */
function overlaid(saved: RoomPlan[], given: RoomPlan[], notes: string[]): RoomPlan[] {
  const present = new Set(saved.filter(({ hasLeft }) => !hasLeft).map(({ room }) => room));
  const named = new Set(given.map(({ room }) => room));
  const unnamed = [...present].filter((room) => !named.has(room));
  if (unnamed.length > 0)
    notes.push(`The site file lacks ${quoteAll(unnamed)}, for which the gateway's own timetables hold.`);
  return [
    ...given.map((plan) => ({ ...plan, hasLeft: !present.has(plan.room) })),
    ...saved.filter(({ room }) => !named.has(room)),
  ];
}

async function ofHistory(
  site: Site | undefined,
  options: ReportOptions,
  progress: Progress,
): Promise<Report> {
  const { readSavedSite, withCycles } = await import('../../reports/saved-history.ts');
  const saved = await readSavedSite(options.data);
  const criteria = await criteriaOf(options, site?.timezone ?? saved.timezone);
  const { room } = options;
  const notes: string[] = [];
  const range = rangeOf(criteria, Date.now() - CALENDAR_YEARS_BACK * 366 * DAY_MS, Date.now());
  const given = site && (await plansFrom(site, range, notes, saved.plans[0]?.occurrences));
  const all = given ? overlaid(saved.plans, given, notes) : saved.plans;
  const plans = all.filter((plan) => room === undefined || plan.room === room);
  const wanted = { ...criteria, room, knownRooms: saved.rooms, onNote: (note: string) => notes.push(note) };
  const made = await withCycles(options.data, wanted, (cycles) =>
    reportHistory(cycles.series(), criteria, {
      plans,
      cycleMs: saved.cycleMs,
      nowWallMs: Date.now(),
      onProgress: (share) => progress.show(share),
    }),
  );
  return { ...made, notes: [...made.notes, ...notes] };
}

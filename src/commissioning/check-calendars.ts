import { messageOf } from '../common/errors.ts';
import type { CalendarSource } from '../config/calendar-sources.ts';
import { CALENDAR_ADVICE } from '../language/english-alarms.ts';
import type { CalendarStatus } from '../room/held-calendars.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import type { SiteExamination } from './examination.ts';
import { type Finding, failure, ok, warning } from './finding.ts';

/** A school has the next term's dates well before this, even in summer. */
const TERM_NOTICE_DAYS = 14;

/** Reads each calendar afresh. A running service's own trouble comes first, since it has other rights than ours. */
export async function checkCalendars(examination: SiteExamination): Promise<Finding[]> {
  const { site, service } = examination;
  const statuses = (service.is === 'running' && service.status.calendars) || {};
  const findings = Object.entries(site.calendars ?? {}).map(async ([name, source]) => {
    const subject = `calendar ${name}`;
    return judgeStatus(subject, statuses[name]) ?? (await tryCalendar(subject, source, examination));
  });
  return (await Promise.all(findings)).flat();
}

function judgeStatus(subject: string, status: CalendarStatus | undefined): Finding | undefined {
  if (!status?.failure || status.failure.trouble === 'partial') return undefined;
  const { fault, trouble } = status.failure;
  if (status.readWallMs === null)
    return failure(subject, `${fault} The service has no copy.`, CALENDAR_ADVICE[trouble]);
  return warning(
    subject,
    `${fault} The service uses its copy of ${isoTime(status.readWallMs)}.`,
    CALENDAR_ADVICE[trouble],
  );
}

async function tryCalendar(
  subject: string,
  source: CalendarSource,
  { site, clock }: SiteExamination,
): Promise<Finding[]> {
  const { bytesOf, CalendarError, DAYS_AHEAD, rangeAround, readOnThread } = await import(
    '../calendars/source.ts'
  );
  try {
    const range = { ...rangeAround(clock.wallMs()), fromWallMs: clock.wallMs() };
    const bytes = await bytesOf(source, clock);
    const { occurrences, faults, notes } = await readOnThread({ bytes, siteZone: site.timezone, range });
    const [next] = occurrences;
    return [
      next
        ? ok(subject, `Its next event runs from ${isoTime(next.fromMs)} to ${isoTime(next.toMs)}.`)
        : warning(
            subject,
            `It has no event in the next ${DAYS_AHEAD} days.`,
            "Check that it is this year's calendar.",
          ),
      ...faults.map((fault) => failure(subject, fault, CALENDAR_ADVICE.partial)),
      ...notes.map((note) =>
        warning(subject, note, 'If that is wrong, correct it where the calendar is made.'),
      ),
    ];
  } catch (error) {
    const trouble = error instanceof CalendarError ? error.trouble : 'unusable';
    return [failure(subject, messageOf(error), CALENDAR_ADVICE[trouble])];
  }
}

/** Hours that hold only during terms end in silence with the last term that is listed. */
export function checkTerms({ site, clock }: SiteExamination): Finding[] {
  if (!site.terms?.length) return [];
  const lastDay = Math.max(...site.terms.map(({ to }) => to));
  const message = `The last term that is listed ends on ${isoTime(lastDay * DAY_MS).slice(0, 10)}.`;
  return lastDay - clock.wallMs() / DAY_MS < TERM_NOTICE_DAYS
    ? [warning('terms', message, 'Add the next ones to "terms".')]
    : [ok('terms', message)];
}

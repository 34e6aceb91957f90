import { DAY_MS, isoTime } from '../time/clock.ts';
import type { Examination, SiteExamination } from './examination.ts';
import { type Finding, failure, ok, warning } from './finding.ts';

const EARLIEST_WALL_MS = Date.parse('2026-01-01T00:00Z');
const SET_CLOCK = 'Connect the network and run "sudo timedatectl set-ntp true", or fit a real-time clock.';

export async function checkClock(examination: Examination): Promise<Finding> {
  const { clock, machine, dataFolder, isClockSynchronised } = examination;
  const reads = `It reads ${isoTime(clock.wallMs())}`;
  if (clock.wallMs() < EARLIEST_WALL_MS) return failure('clock', `${reads}, which is long past.`, SET_CLOCK);
  // A Pi that has lost its time is behind what it last wrote.
  const writtenMs = machine.stat(dataFolder)?.mtimeMs ?? 0;
  if (await isClockSynchronised()) return ok('clock', `${reads}, and is synchronised.`);
  if (writtenMs > clock.wallMs() + DAY_MS)
    return failure('clock', `${reads}, but the data was written on ${isoTime(writtenMs)}.`, SET_CLOCK);
  return warning(
    'clock',
    `${reads}, but is not known to be synchronised. Schedules depend on it.`,
    SET_CLOCK,
  );
}

export function checkZone({ systemZone = 'UTC', site: { timezone } }: SiteExamination): Finding {
  if (timezone !== undefined || !/^(Etc\/)?(UTC|GMT)$/.test(systemZone))
    return ok('time zone', `Schedules follow ${timezone ?? systemZone}.`);
  return warning(
    'time zone',
    'Schedules follow UTC, as on a machine whose zone was never set.',
    'Set "timezone" in the site file, to a name such as "Europe/Paris".',
  );
}

import { InputError } from '../../common/errors.ts';
import type { TimeRange } from '../../history/read-history.ts';
import { zoneNamed } from '../../reports/zone.ts';
import { DAY_MS } from '../../time/clock.ts';

export interface PeriodOptions {
  from?: string;
  to?: string;
  room?: string;
  timezone?: string;
  data: string;
}

const DAY_ALONE = /^\s*(today|yesterday|\d{4}-\d\d-\d\d)\s*$/i;

/** A day alone means all of it. */
export async function parsePeriod(
  { from, to }: Pick<PeriodOptions, 'from' | 'to'>,
  zoneName: string,
): Promise<Partial<TimeRange>> {
  if (from === undefined && to === undefined) return {};
  // These are slow to load, and most runs name no time.
  const [{ Info }, { parseTime }] = await Promise.all([import('luxon'), import('../typed-time.ts')]);
  const zone = zoneNamed(zoneName);
  const parse = (typed: string, daysOn: number): number => {
    const wallMsOf = (words: string): number => parseTime(words, Info.normalizeZone(zoneName), Date.now());
    if (!DAY_ALONE.test(typed)) return wallMsOf(typed);
    const day = Math.floor(zone.localMs(wallMsOf(`${typed} 12:00`)) / DAY_MS);
    return zone.wallMs((day + daysOn) * DAY_MS);
  };
  const period: Partial<TimeRange> = {};
  if (from !== undefined) period.fromWallMs = parse(from, 0);
  if (to !== undefined) period.toWallMs = parse(to, 1);
  if (Number(period.fromWallMs) >= Number(period.toWallMs))
    throw new InputError('--from must come before --to.');
  return period;
}

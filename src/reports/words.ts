import { roundTo } from '../common/numbers.ts';
import type { TimeRange } from '../history/read-history.ts';
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { ReportCriteria } from './criteria.ts';
import type { AirChanges } from './decays.ts';

export function durationText(ms: number): string {
  if (ms > 0 && ms < MINUTE_MS) return 'under 1 min';
  return ms < HOUR_MS ? `${Math.round(ms / MINUTE_MS)} min` : `${roundTo(ms / HOUR_MS, 10)} h`;
}

/** Only all of it reads as 100 %, and only none as 0 %. */
export function shareText(share: number): string {
  const percent =
    share > 0 && share < 1 ? Math.min(99.9, Math.max(0.1, roundTo(share * 100, 10))) : share * 100;
  return `${percent} %`;
}

export function counted(count: number, thing: string): string {
  return `${count} ${thing}${count === 1 ? '' : 's'}`;
}

export function dateText(day: number): string {
  return isoTime(day * DAY_MS).slice(0, 10);
}

export function timeText(wallMs: number, zone: Zone): string {
  return isoTime(zone.localMs(wallMs)).slice(0, 16).replace('T', ' ');
}

export function periodText({ fromWallMs, toWallMs }: TimeRange, { zone, zoneName }: ReportCriteria): string {
  return `${timeText(fromWallMs, zone)} to ${timeText(toWallMs, zone)} (${zoneName})`;
}

export function airChangesText(found: AirChanges | null): string {
  if (!found) return 'no decay was clear enough to give air changes.';
  const spread =
    found.decays >= 4 && found.lowPerHour < found.highPerHour
      ? `; half lie from ${found.lowPerHour} to ${found.highPerHour}`
      : '';
  return `${found.perHour} air changes an hour, from ${counted(found.decays, 'decay')}${spread}.`;
}

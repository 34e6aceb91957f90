import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';

/** Lists what a chart can show: its usual length, and the time that one point stands for. */
export const SPANS = {
  hour: { lengthMs: HOUR_MS, stepMs: MINUTE_MS },
  day: { lengthMs: DAY_MS, stepMs: 2 * MINUTE_MS },
  week: { lengthMs: 7 * DAY_MS, stepMs: HOUR_MS },
  month: { lengthMs: 30 * DAY_MS, stepMs: HOUR_MS },
  year: { lengthMs: 365 * DAY_MS, stepMs: DAY_MS },
};

export type Span = keyof typeof SPANS;

export interface Period {
  fromWallMs: number;
  /** The first moment that is left out. */
  toWallMs: number;
}

/** Gives the hour, day, week, month or year of the zone's calendar that holds a moment. A week starts on Monday. */
export function periodAt(span: Span, wallMs: number, zone: Zone): Period {
  const local = new Date(zone.localMs(wallMs));
  if (span === 'hour') {
    // An hour is reckoned in elapsed time, since one local hour of the year comes twice.
    const fromWallMs = wallMs - (local.getTime() % HOUR_MS);
    return { fromWallMs, toWallMs: fromWallMs + HOUR_MS };
  }
  const [year, month, day] = [local.getUTCFullYear(), local.getUTCMonth(), local.getUTCDate()];
  const monday = day - ((local.getUTCDay() + 6) % 7);
  const midnightOf = {
    day: (later: number) => Date.UTC(year, month, day + later),
    week: (later: number) => Date.UTC(year, month, monday + 7 * later),
    month: (later: number) => Date.UTC(year, month + later),
    year: (later: number) => Date.UTC(year + later, 0),
  }[span];
  return { fromWallMs: firstMomentAt(midnightOf(0), zone), toWallMs: firstMomentAt(midnightOf(1), zone) };
}

/** Gives the first pass of a local time that comes twice. One that the clocks skip is read as if they had not changed. */
export function firstMomentAt(localMs: number, zone: Zone): number {
  const underOffsetOf = (wallMs: number): number => localMs - (zone.localMs(wallMs) - wallMs);
  const [before, after] = [underOffsetOf(localMs - DAY_MS), underOffsetOf(localMs + DAY_MS)];
  return zone.localMs(before) !== localMs && zone.localMs(after) === localMs ? after : before;
}

/** Reads a date such as 2027-01-11 as its midnight, counted as if the zone were UTC. */
export function midnightOf(date: unknown): number | undefined {
  const localMs = typeof date === 'string' && /^2\d{3}-\d\d-\d\d$/.test(date) ? Date.parse(date) : Number.NaN;
  return !Number.isNaN(localMs) && isoTime(localMs).startsWith(date as string) ? localMs : undefined;
}

/** Gives the days of the zone's calendar from one midnight to another, with the last day included. */
export function daysBetween(firstMs: number, lastMs: number, zone: Zone): Period {
  return { fromWallMs: firstMomentAt(firstMs, zone), toWallMs: firstMomentAt(lastMs + DAY_MS, zone) };
}

/** This is how long an open room view goes without asking for its chart, at most. */
export const MAX_CHART_POLL_MS = 5 * MINUTE_MS;

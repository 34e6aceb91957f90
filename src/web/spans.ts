import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time/clock.ts';

/** Lists what a chart can show: its length, and the time that one point stands for. */
export const SPANS = {
  hour: { lengthMs: HOUR_MS, stepMs: MINUTE_MS },
  day: { lengthMs: DAY_MS, stepMs: 2 * MINUTE_MS },
  week: { lengthMs: 7 * DAY_MS, stepMs: HOUR_MS },
  month: { lengthMs: 30 * DAY_MS, stepMs: HOUR_MS },
  year: { lengthMs: 365 * DAY_MS, stepMs: DAY_MS },
};

export type Span = keyof typeof SPANS;

/** This is how long an open room view goes without asking for its chart, at most. */
export const SLOWEST_CHART_POLL_MS = 5 * MINUTE_MS;

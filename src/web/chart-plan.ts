import { withLimits } from '../control/options.ts';
import type { TimeRange } from '../history/read-history.ts';
import { type Era, eraAt } from '../reports/plan-history.ts';
import { DAY_MS, isoTime, MINUTE_MS } from '../time/clock.ts';
import type { LimitsAnswer } from './answers.ts';

/** When the room was in use, by the timetable that held at each time. */
export function stretchesInUse(eras: Era[], { fromWallMs, toWallMs }: TimeRange): [string, string][] {
  const stretches: [number, number][] = [];
  for (let wallMs = fromWallMs; wallMs < toWallMs; ) {
    const { timetable, untilMs } = eraAt(eras, wallMs);
    const endMs = Math.min(untilMs, toWallMs);
    const { minutesUntil, minutesLong } = timetable.useAt(wallMs);
    const startMs = wallMs + Math.round(minutesUntil * MINUTE_MS);
    if (startMs >= endMs) {
      wallMs = Math.min(wallMs + DAY_MS, endMs);
      continue;
    }
    wallMs = Math.min(startMs + Math.round(minutesLong * MINUTE_MS), endMs);
    const last = stretches.at(-1);
    if (last?.[1] === startMs) last[1] = wallMs;
    else stretches.push([startMs, wallMs]);
  }
  return stretches.map(([startMs, endMs]) => [isoTime(startMs), isoTime(endMs)]);
}

/** The limits that the site file gave at each time, with a new entry wherever one changes. */
export function limitsOver(eras: Era[], { fromWallMs, toWallMs }: TimeRange): LimitsAnswer[] {
  const steps: LimitsAnswer[] = [];
  for (let wallMs = fromWallMs; wallMs < toWallMs; ) {
    const { plan, timetable, untilMs } = eraAt(eras, wallMs);
    const stage = timetable.limits.length > 0 ? timetable.stageAt(wallMs) : undefined;
    const comfort = plan.comfort && withLimits(plan.comfort, stage?.limits);
    const limits = {
      co2Ppm: comfort?.co2Ppm ?? plan.co2LimitPpm,
      heatToC: comfort?.heatToC ?? null,
      coolAboveC: comfort && !comfort.isAdaptive ? comfort.coolAboveC : null,
    };
    const last = steps.at(-1);
    if (!last || Object.entries(limits).some(([key, value]) => last[key as keyof typeof limits] !== value))
      steps.push({ from: isoTime(wallMs), ...limits });
    wallMs = Math.min(untilMs, stage?.untilMs ?? untilMs);
  }
  return steps;
}

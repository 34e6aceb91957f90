import { roundTo } from '../common/numbers.ts';
import { HOUR_MS } from '../time/clock.ts';
import type { RoomTally } from './room-tally.ts';
import { ALLOWED_SHARE_OVER, MAX_OVER_CEILING_MS, type Standard } from './standards.ts';
import { sumOf } from './totals.ts';
import { counted, dateText, durationText, shareText } from './words.ts';

/** A room passes or fails only if it would whatever a long gap held, over a day's use at least. */
export type VerdictOutcome = 'pass' | 'fail' | 'unproven';

export interface Verdict {
  outcome: VerdictOutcome;
  reason: string;
  /** France's index of stuffiness, from 0 to 5, over the measured time. */
  icone?: { index: number; score: number };
}

interface Evidence {
  standard: Standard;
  tally: RoomTally;
  overMs: number;
  missingMs: number;
  /** So little is missing that it does not hold back a pass. */
  areGapsShort: boolean;
  /** The longest day's time in use, among the report's first week. */
  dayMs: number;
  isTooShort: boolean;
}

/** A day counts as whole with this share of it, since the first reading seldom comes on the hour. */
const NEARLY_ALL = 0.95;
const WEEK_DAYS = 7;
/** A change of batteries need not cost a week's survey its verdict. */
const SHORT_GAPS = { leastDays: 5, share: 0.02, dailyMs: 3 * HOUR_MS };

const TESTS: Record<Standard['test'], (evidence: Evidence) => Verdict> = {
  'share-of-time': byShareOfTime,
  'daily-mean': byDailyMean,
  'never-over': byAnyExcess,
};

export function verdictOn(tally: RoomTally): Verdict {
  const { totals, days, hours } = tally;
  const { standard } = tally.terms;
  const measuredMs = sumOf(totals.msByBand);
  if (measuredMs === 0)
    return { outcome: 'unproven', reason: 'Nothing was measured while the room was in use.' };
  const missingMs = totals.inUseMs - measuredMs;
  const overMs = sumOf([...days.values()].map(({ overLimitMs }) => overLimitMs));
  const dayMs = Math.max(...[...days.keys()].slice(0, WEEK_DAYS).map((day) => hours.inUseMsOn(day)));
  // BB101 sets its own day, which is shorter.
  const isTooShort = standard.test !== 'daily-mean' && totals.inUseMs < NEARLY_ALL * dayMs;
  const gaps = [...days]
    .map(([day, tally]) => ({ day, ms: tally.inUseMs - tally.measuredMs }))
    .filter(({ ms }) => ms > 0)
    .sort((a, b) => b.ms - a.ms);
  const areGapsShort =
    measuredMs >= NEARLY_ALL * SHORT_GAPS.leastDays * dayMs &&
    missingMs <= SHORT_GAPS.share * totals.inUseMs &&
    gaps.every(({ ms }) => ms <= SHORT_GAPS.dailyMs);
  const verdict = TESTS[standard.test]({
    standard,
    tally,
    overMs,
    missingMs,
    areGapsShort,
    dayMs,
    isTooShort,
  });
  if (gaps[0])
    verdict.reason += ` Data is missing for ${durationText(missingMs)}, ${gaps.length > 1 ? 'most of all on' : 'on'} ${dateText(gaps[0].day)}.`;
  if (standard.hasIcone) {
    const [, middleMs = 0, topMs = 0] = totals.msByBand;
    const index = (2.5 / Math.log10(2)) * Math.log10(1 + (middleMs + 3 * topMs) / measuredMs);
    verdict.icone = { index: roundTo(index, 1000), score: Math.round(roundTo(index, 1e9)) };
    verdict.reason += ` ICONE is ${verdict.icone.score} out of 5.`;
  }
  if (isTooShort && verdict.outcome !== 'fail') {
    verdict.outcome = 'unproven';
    verdict.reason = `Too little to judge: ${durationText(measuredMs)} was measured, and a day's use is ${durationText(dayMs)}. ${verdict.reason}`;
  }
  return verdict;
}

function outcomeOf(fails: boolean, mightFail: boolean): VerdictOutcome {
  if (fails) return 'fail';
  return mightFail ? 'unproven' : 'pass';
}

function byShareOfTime({ standard, tally, overMs, missingMs, dayMs, isTooShort }: Evidence): Verdict {
  const { inUseMs, msByBand } = tally.totals;
  // A stuffy minute is no failure for being the only one measured.
  const allowedMs = ALLOWED_SHARE_OVER * (isTooShort ? dayMs : inUseMs);
  const outcome = outcomeOf(overMs > allowedMs, overMs + missingMs > allowedMs);
  const met = standard.bands.find((_, band) => inUseMs - sumOf(msByBand.slice(0, band + 1)) <= allowedMs);
  const category = met && !isTooShort ? ` The room is in ${met.name.replace('C', 'c')}.` : '';
  const share = `${durationText(overMs)}, or ${shareText(overMs / inUseMs)} of the time`;
  const excess =
    overMs > 0
      ? `was over ${standard.limitPpm} ppm for ${share}`
      : `never read over ${standard.limitPpm} ppm`;
  return { outcome, reason: `CO2 ${excess}.${outcome === 'unproven' ? '' : category}` };
}

function byDailyMean({
  standard: { limitPpm, ceilingPpm },
  tally,
  missingMs,
  areGapsShort,
}: Evidence): Verdict {
  const schoolDays = schoolDaysOf(tally);
  const overMean = schoolDays.filter(({ minMeanPpm }) => minMeanPpm >= limitPpm).length;
  const uncertain = schoolDays.filter(({ meanPpm }) => meanPpm >= limitPpm).length - overMean;
  const overCeiling = [...tally.days.values()].filter(
    (day) => day.maxOverCeilingMs > MAX_OVER_CEILING_MS,
  ).length;
  const hasWholeDay = schoolDays.some(({ isWhole }) => isWhole);
  const mean =
    schoolDays.length > 0
      ? `The mean reached ${limitPpm} ppm on ${overMean} of ${counted(schoolDays.length, 'day')}`
      : 'Nothing was measured from 09:00 to 16:00';
  let reason = `${mean}, and CO2 stayed too long over ${ceilingPpm} ppm on ${counted(overCeiling, 'day')}.`;
  if (uncertain > 0)
    reason += ` The mean may have reached it on ${counted(uncertain, 'day')} measured only in part.`;
  if (schoolDays.length > 0 && !hasWholeDay) reason += ' Too little to pass: no day was measured in full.';
  return {
    outcome: outcomeOf(
      overMean + overCeiling > 0,
      (missingMs > 0 && !areGapsShort) || uncertain > 0 || !hasWholeDay,
    ),
    reason,
  };
}

/** Each day with readings in BB101's hours. Its mean is least if the unmeasured time held outdoor air. */
export function schoolDaysOf(
  tally: RoomTally,
): { day: number; meanPpm: number; minMeanPpm: number; isWhole: boolean }[] {
  const { days, hours, terms } = tally;
  return [...days]
    .sort(([a], [b]) => a - b)
    .flatMap(([day, { schoolMs, schoolPpmMs }]) => {
      if (schoolMs === 0) return [];
      const unmeasuredMs = Math.max(0, hours.schoolMsOn(day) - schoolMs);
      return {
        day,
        meanPpm: schoolPpmMs / schoolMs,
        minMeanPpm: (schoolPpmMs + terms.outdoorPpm * unmeasuredMs) / (schoolMs + unmeasuredMs),
        isWhole: schoolMs >= NEARLY_ALL * (schoolMs + unmeasuredMs),
      };
    });
}

function byAnyExcess({ standard, tally, overMs, missingMs, areGapsShort }: Evidence): Verdict {
  const { limitPpm, ceilingPpm } = standard;
  const topMs = tally.totals.msByBand.at(-1) ?? 0;
  const top =
    topMs > 0 ? `over ${ceilingPpm} ppm for ${durationText(topMs)}` : `never over ${ceilingPpm} ppm`;
  return {
    outcome: outcomeOf(overMs > 0, missingMs > 0 && !areGapsShort),
    reason:
      overMs > 0
        ? `CO2 was over ${limitPpm} ppm for ${durationText(overMs)}, and ${top}.`
        : `CO2 never read over ${limitPpm} ppm.`,
  };
}

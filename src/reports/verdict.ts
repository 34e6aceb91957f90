import { roundTo } from '../common/numbers.ts';
import type { DayTally, RoomTally } from './room-tally.ts';
import { ALLOWED_SHARE_OVER, LONGEST_OVER_CEILING_MS, type Standard } from './standards.ts';
import { sumOf, type Totals } from './totals.ts';
import { counted, durationText, shareText } from './words.ts';

/** A room fails on what was measured, and passes only if it would whatever the missing time held. */
export type Outcome = 'pass' | 'fail' | 'unproven';

export interface Verdict {
  outcome: Outcome;
  reason: string;
  /** France's index of stuffiness, from 0 to 5, over the measured time. */
  icone?: { index: number; score: number };
}

interface Evidence {
  standard: Standard;
  tally: RoomTally;
  totals: Totals;
  days: DayTally[];
  overMs: number;
  missingMs: number;
}

const TESTS: Record<Standard['test'], (evidence: Evidence) => Verdict> = {
  'share-of-time': byShareOfTime,
  'daily-mean': byDailyMean,
  'never-over': byAnyExcess,
};

export function verdictOn(standard: Standard, tally: RoomTally): Verdict {
  const { totals } = tally;
  const days = [...tally.days.values()];
  const measuredMs = sumOf(totals.msByBand);
  if (measuredMs === 0)
    return { outcome: 'unproven', reason: 'Nothing was measured while the room was in use.' };
  const missingMs = totals.inUseMs - measuredMs;
  const overMs = sumOf(days.map(({ overLimitMs }) => overLimitMs));
  const verdict = TESTS[standard.test]({ standard, tally, totals, days, overMs, missingMs });
  if (missingMs > 0) verdict.reason += ` Data is missing for ${durationText(missingMs)}.`;
  if (standard.hasIcone) {
    const [, middleMs = 0, topMs = 0] = totals.msByBand;
    const index = (2.5 / Math.log10(2)) * Math.log10(1 + (middleMs + 3 * topMs) / measuredMs);
    verdict.icone = { index: roundTo(index, 1000), score: Math.round(roundTo(index, 1e9)) };
    verdict.reason += ` ICONE is ${verdict.icone.score} out of 5.`;
  }
  return verdict;
}

function outcomeOf(fails: boolean, mightFail: boolean): Outcome {
  if (fails) return 'fail';
  return mightFail ? 'unproven' : 'pass';
}

function byShareOfTime({ standard, totals, overMs, missingMs }: Evidence): Verdict {
  const { inUseMs, msByBand } = totals;
  const allowedMs = ALLOWED_SHARE_OVER * inUseMs;
  const outcome = outcomeOf(overMs > allowedMs, overMs + missingMs > allowedMs);
  const met = standard.bands.find((_, band) => inUseMs - sumOf(msByBand.slice(0, band + 1)) <= allowedMs);
  const category = met ? ` The room is in ${met.name.replace('C', 'c')}.` : '';
  const share = `${durationText(overMs)}, or ${shareText(overMs / inUseMs)} of the time`;
  const excess =
    overMs > 0
      ? `was over ${standard.limitPpm} ppm for ${share}`
      : `never read over ${standard.limitPpm} ppm`;
  return { outcome, reason: `CO2 ${excess}.${outcome === 'unproven' ? '' : category}` };
}

function byDailyMean({ standard: { limitPpm, ceilingPpm }, tally, days, missingMs }: Evidence): Verdict {
  const schoolDays = days.filter(({ schoolMs }) => schoolMs > 0);
  const overMean = schoolDays.filter(
    ({ schoolPpmMs, schoolMs }) => schoolPpmMs >= limitPpm * schoolMs,
  ).length;
  const overCeiling = days.filter((day) => day.longestOverCeilingMs > LONGEST_OVER_CEILING_MS).length;
  const mean =
    schoolDays.length > 0
      ? `The mean reached ${limitPpm} ppm on ${overMean} of ${counted(schoolDays.length, 'day')}`
      : 'Nothing was measured from 09:00 to 16:00';
  const hasWholeDay = tally.hasWholeSchoolDay();
  const doubt = schoolDays.length > 0 && !hasWholeDay ? ' No day was measured in full.' : '';
  return {
    outcome: outcomeOf(overMean + overCeiling > 0, missingMs > 0 || !hasWholeDay),
    reason: `${mean}, and CO2 stayed too long over ${ceilingPpm} ppm on ${counted(overCeiling, 'day')}.${doubt}`,
  };
}

function byAnyExcess({ standard: { limitPpm, ceilingPpm }, totals, overMs, missingMs }: Evidence): Verdict {
  const topMs = totals.msByBand.at(-1) ?? 0;
  const top =
    topMs > 0 ? `over ${ceilingPpm} ppm for ${durationText(topMs)}` : `never over ${ceilingPpm} ppm`;
  return {
    outcome: outcomeOf(overMs > 0, missingMs > 0),
    reason:
      overMs > 0
        ? `CO2 was over ${limitPpm} ppm for ${durationText(overMs)}, and ${top}.`
        : `CO2 never read over ${limitPpm} ppm.`,
  };
}

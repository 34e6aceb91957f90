import { airChangesOf } from './decays.ts';
import type { RoomTally } from './room-tally.ts';
import type { TemperatureTally } from './temperature-tally.ts';
import { airChangesText, dateText, durationText, shareText, timeText } from './words.ts';

// These stand beside every verdict, since a pass alone can hide a bad day.

const WORST_DAYS = 3;

export interface WorstDay {
  day: number;
  overLimitMs: number;
  maxPpm: number;
}

/** Lists the days that were longest over the standard's limit. */
export function worstDaysOf({ days }: RoomTally): WorstDay[] {
  return [...days]
    .filter(([, { overLimitMs }]) => overLimitMs > 0)
    .map(([day, { overLimitMs, maxPpm }]) => ({ day, overLimitMs, maxPpm }))
    .sort((a, b) => b.overLimitMs - a.overLimitMs || b.maxPpm - a.maxPpm)
    .slice(0, WORST_DAYS);
}

/** This is the time in use over the standard's highest edge. */
export function overCeilingMsOf({ totals }: RoomTally): number {
  return totals.msByBand.at(-1) ?? 0;
}

export function peakText(tally: RoomTally): string[] {
  const { peak, totals, terms } = tally;
  const { limitPpm, ceilingPpm } = terms.standard;
  if (!peak) return [];
  const sentences = [`The peak was ${Math.round(peak.ppm)} ppm, at ${timeText(peak.wallMs, terms.zone)}.`];
  if (totals.maxPpm > peak.ppm)
    sentences.push(`Outside the hours of use it reached ${Math.round(totals.maxPpm)} ppm.`);
  if (overCeilingMsOf(tally) > 0)
    sentences.push(`CO2 was over ${ceilingPpm} ppm for ${durationText(overCeilingMsOf(tally))}.`);
  const days = worstDaysOf(tally).map(
    ({ day, overLimitMs, maxPpm }) =>
      `${dateText(day)} (${durationText(overLimitMs)}, up to ${Math.round(maxPpm)} ppm)`,
  );
  if (days.length > 0) sentences.push(`Worst days over ${limitPpm} ppm: ${days.join(', ')}.`);
  return sentences;
}

/** With no timetable, only the time of day hints at whether anyone was there. */
export function ventilationText({ decaysInUse, decaysEmpty, hours }: RoomTally): string[] {
  const [inUse, empty] = [airChangesOf(decaysInUse), airChangesOf(decaysEmpty)];
  if (!inUse && !empty) return ['No decay was clear enough to give air changes.'];
  const [used, unused] = hours.isAlwaysInUse
    ? [
        'On weekdays from 09:00 to 16:00, when probably in use',
        'At other times, when probably shut and empty',
      ]
    : ['In use', 'Out of use, when probably shut and empty'];
  return [`${used}: ${airChangesText(inUse)}`, `${unused}: ${airChangesText(empty)}`];
}

export function temperatureText(temperatures: TemperatureTally): string[] {
  const { measuredMs, coldMs, minC, maxC, heatToC } = temperatures;
  if (measuredMs === 0) return [];
  const limit = heatToC.size === 1 ? `${[...heatToC][0]} °C` : 'its limit';
  const cold =
    coldMs > 0
      ? `was under ${limit} for ${durationText(coldMs)} of ${durationText(measuredMs)}`
      : `was never under ${limit}`;
  return [
    `The temperature ran from ${minC.toFixed(1)} to ${maxC.toFixed(1)} °C, and ${cold}.`,
    ...overheatingText(temperatures),
  ];
}

function overheatingText(temperatures: TemperatureTally): string[] {
  const found = temperatures.overheating();
  const { lowestLimitC, highestLimitC, summerShareOver, criteriaBroken } = found;
  const limit = lowestLimitC < highestLimitC ? `${lowestLimitC} to ${highestLimitC}` : highestLimitC;
  if (temperatures.overheatedMs === 0)
    return [`Overheating (TM52, indicative): never 1 K over the limit of ${limit} °C.`];
  return [
    `Overheating (TM52, indicative): the room breaks ${criteriaBroken.length} of 3 criteria${found.overheats ? ', so it overheats' : ''}.`,
    `It was 1 K or more over ${limit} °C for ${durationText(temperatures.overheatedMs)}.`,
    summerShareOver === null
      ? 'Nothing was measured from May to September.'
      : `From May to September that was ${shareText(summerShareOver)} of the time (3 % is allowed).`,
    `The worst day had ${found.worstDayKelvinHours} degree-hours (6 are allowed), and the greatest excess was ${found.maxExcessK} K (4 are allowed).`,
  ];
}

import { roundTo } from '../common/numbers.ts';
import { HOUR_MS, isoTime } from '../time/clock.ts';
import { airChangesOf } from './decays.ts';
import { worstDaysOf } from './findings.ts';
import { causesOf, coverageOf, DISCLAIMER, type Report, type RoomReport } from './report.ts';
import type { RoomTally } from './room-tally.ts';
import type { TemperatureTally } from './temperature-tally.ts';
import { sumOf, type Totals } from './totals.ts';
import { dateText } from './words.ts';

export function hoursOf(ms: number): number {
  return roundTo(ms / HOUR_MS, 1000);
}

export function co2Of({
  readings,
  minPpm,
  sumPpm,
  maxPpm,
}: Totals): Record<'min' | 'mean' | 'max', number> | null {
  return readings > 0 ? { min: minPpm, mean: roundTo(sumPpm / readings, 10), max: maxPpm } : null;
}

/** Rounded down, so that only full coverage reads as 1. */
export function roundedCoverageOf(totals: Totals): number {
  return Math.floor(coverageOf(totals) * 10_000) / 10_000;
}

export function reportJson({ terms, period, rooms, total, notes }: Report): object {
  const { title, rule, limitPpm, bands, unverified } = terms.standard;
  return {
    from: isoTime(period.fromWallMs),
    to: isoTime(period.toWallMs),
    timezone: terms.zoneName,
    standard: { title, rule, limitPpm, bands, unverified, disclaimer: DISCLAIMER },
    rooms: Object.fromEntries(rooms.map((room) => [room.tally.room.name, roomJson(room)])),
    total: totalsJson(total),
    notes,
  };
}

function totalsJson(totals: Totals): object {
  const { readings, firstMs, lastMs, inUseMs, msByBand, msAbove } = totals;
  return {
    readings,
    first: readings > 0 ? isoTime(firstMs) : null,
    last: readings > 0 ? isoTime(lastMs) : null,
    co2: co2Of(totals),
    hoursInUse: hoursOf(inUseMs),
    hoursMissing: hoursOf(inUseMs - sumOf(msByBand)),
    coverage: roundedCoverageOf(totals),
    hoursAbove: { 1000: hoursOf(msAbove[1000]), 1500: hoursOf(msAbove[1500]) },
    hoursByBand: msByBand.map(hoursOf),
    hoursByCause: Object.fromEntries(causesOf(totals).map(([cause, ms]) => [cause, hoursOf(ms)])),
    airChanges: airChangesOf(totals.decays),
  };
}

function roomJson({ tally, verdict, period }: RoomReport): object {
  const longest = tally.exceedances.longest().map(({ fromMs, toMs, overMs, peakPpm, cause }) => ({
    from: isoTime(fromMs),
    to: isoTime(toMs),
    hours: hoursOf(overMs),
    peakPpm,
    cause,
  }));
  return {
    source: tally.room.source,
    from: isoTime(period.fromWallMs),
    to: isoTime(period.toWallMs),
    ...totalsJson(tally.totals),
    airChangesInUse: airChangesOf(tally.decaysInUse),
    airChangesEmpty: airChangesOf(tally.decaysEmpty),
    verdict,
    peak: tally.peak ? { ppm: tally.peak.ppm, time: isoTime(tally.peak.wallMs) } : null,
    worstDays: worstDaysOf(tally).map(({ day, overLimitMs, maxPpm }) => ({
      date: dateText(day),
      hoursOverLimit: hoursOf(overLimitMs),
      peakPpm: maxPpm,
    })),
    temperature: temperatureJson(tally.temperatures),
    exceedances: { abovePpm: tally.room.limitPpm, count: tally.exceedances.count, longest },
    days: daysJson(tally),
  };
}

function temperatureJson(temperatures: TemperatureTally): object | null {
  const { measuredMs, coldMs, overheatedMs, minC, maxC } = temperatures;
  if (measuredMs === 0) return null;
  return {
    min: roundTo(minC, 100),
    max: roundTo(maxC, 100),
    hoursMeasured: hoursOf(measuredMs),
    hoursTooCold: hoursOf(coldMs),
    overheating: { indicative: true, hoursOver: hoursOf(overheatedMs), ...temperatures.overheating() },
  };
}

function daysJson({ days }: RoomTally): object[] {
  return [...days]
    .sort(([a], [b]) => a - b)
    .map(([day, { inUseMs, measuredMs, overLimitMs, ppmMs, maxPpm, schoolMs, schoolPpmMs }]) => ({
      date: dateText(day),
      hoursInUse: hoursOf(inUseMs),
      hoursMissing: hoursOf(inUseMs - measuredMs),
      hoursOverLimit: hoursOf(overLimitMs),
      co2: measuredMs > 0 ? { mean: roundTo(ppmMs / measuredMs, 10), max: maxPpm } : null,
      schoolDayMeanPpm: schoolMs > 0 ? roundTo(schoolPpmMs / schoolMs, 10) : null,
    }));
}

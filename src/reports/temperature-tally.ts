import { clamp, roundTo } from '../common/numbers.ts';
import type { Series } from '../recordings/read-recording.ts';
import { DAY_MS, HOUR_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { Holds } from './holds.ts';
import type { Slice } from './hours-in-use.ts';
import { sumOf } from './totals.ts';

/** Where nothing says how warm it was outdoors, this stands for a mild summer. */
export const DEFAULT_RUNNING_MEAN_C = 16;
const YESTERDAYS_WEIGHT = 0.2;
const [MAY, SEPTEMBER] = [4, 8];
/** These are TM52's three criteria. A room overheats if it breaks two. */
const MAX_SHARE_OVER = 0.03;
const MAX_DAILY_KELVIN_HOURS = 6;
const MAX_EXCESS_K = 4;

/** The running mean of the outdoor temperature, by local day. */
export type RunningMeans = Map<number, number>;

export interface Overheating {
  /** The limit follows the outdoor temperature if that was measured, and is otherwise fixed. */
  outdoors: 'measured' | 'assumed';
  lowestLimitC: number;
  highestLimitC: number;
  /** This is the share of the time from May to September that was 1 K or more over, if any was measured. */
  summerShareOver: number | null;
  worstDayKelvinHours: number;
  maxExcessK: number;
  criteriaBroken: number[];
  overheats: boolean;
}

/** Counts a room's temperatures while it is in use. */
export class TemperatureTally {
  measuredMs = 0;
  coldMs = 0;
  overheatedMs = 0;
  minC = Number.POSITIVE_INFINITY;
  maxC = Number.NEGATIVE_INFINITY;
  /** These are the lower limits that applied. */
  readonly heatToC = new Set<number>();
  private readonly days = new Map<number, OverheatingDay>();

  constructor(
    private readonly assumedMeanC: number,
    private readonly runningMeans: RunningMeans | undefined,
  ) {}

  /** Counts what some readings hold of one slice. */
  add({ timesMs, endsMs, temperaturesC }: Holds, from: number, to: number, slice: Slice): void {
    let day: OverheatingDay | undefined;
    for (let at = from; at < to; at++) {
      const ms = Math.min(endsMs[at] as number, slice.toMs) - Math.max(timesMs[at] as number, slice.fromMs);
      const celsius = temperaturesC[at] as number;
      if (ms <= 0 || Number.isNaN(celsius)) continue;
      day ??= this.enter(slice);
      this.measuredMs += ms;
      day.measuredMs += ms;
      if (celsius < this.minC) this.minC = celsius;
      if (celsius > this.maxC) this.maxC = celsius;
      if (celsius < slice.heatToC) this.coldMs += ms;
      // TM52 rounds the excess to whole degrees.
      const excessK = Math.round(celsius - day.limitC);
      if (excessK < 1) continue;
      this.overheatedMs += ms;
      day.overMs += ms;
      day.kelvinMs += excessK * ms;
      day.maxExcessK = Math.max(day.maxExcessK, excessK);
    }
  }

  overheating(): Overheating {
    const days = [...this.days.values()];
    const highest = (figureOf: (day: OverheatingDay) => number): number =>
      days.reduce((most, day) => Math.max(most, figureOf(day)), Number.NEGATIVE_INFINITY);
    const summer = [...this.days].flatMap(([day, tally]) => (isSummer(day) ? tally : []));
    const summerMs = sumOf(summer.map(({ measuredMs }) => measuredMs));
    const summerShareOver = summerMs > 0 ? sumOf(summer.map(({ overMs }) => overMs)) / summerMs : null;
    const worstDayKelvinHours = highest(({ kelvinMs }) => kelvinMs) / HOUR_MS;
    const maxExcessK = highest((day) => day.maxExcessK);
    const criteriaBroken = [
      (summerShareOver ?? 0) > MAX_SHARE_OVER,
      worstDayKelvinHours > MAX_DAILY_KELVIN_HOURS,
      maxExcessK > MAX_EXCESS_K,
    ].flatMap((isBroken, at) => (isBroken ? at + 1 : []));
    return {
      outdoors: [...this.days.keys()].some((day) => this.runningMeans?.has(day)) ? 'measured' : 'assumed',
      lowestLimitC: roundTo(-highest(({ limitC }) => -limitC), 10),
      highestLimitC: roundTo(
        highest(({ limitC }) => limitC),
        10,
      ),
      summerShareOver,
      worstDayKelvinHours: roundTo(worstDayKelvinHours, 10),
      maxExcessK,
      criteriaBroken,
      overheats: criteriaBroken.length >= 2,
    };
  }

  private enter(slice: Slice): OverheatingDay {
    const meanC = this.runningMeans?.get(slice.day) ?? this.assumedMeanC;
    const day = this.days.get(slice.day) ?? new OverheatingDay(adaptiveLimitC(meanC));
    this.days.set(slice.day, day);
    this.heatToC.add(slice.heatToC);
    return day;
  }
}

class OverheatingDay {
  measuredMs = 0;
  overMs = 0;
  kelvinMs = 0;
  maxExcessK = 0;

  constructor(readonly limitC: number) {}
}

/** The adaptive model holds for running means from 10 to 30 °C. */
function adaptiveLimitC(runningMeanC: number): number {
  return 0.33 * clamp(runningMeanC, 10, 30) + 21.8;
}

function isSummer(day: number): boolean {
  const month = new Date(day * DAY_MS).getUTCMonth();
  return month >= MAY && month <= SEPTEMBER;
}

/** The first day has no past, so it starts from its own mean. */
export function runningMeansOf({ timesMs, temperatureC }: Series, zone: Zone): RunningMeans {
  const sums = new Map<number, { count: number; sumC: number }>();
  temperatureC.forEach((celsius, at) => {
    if (Number.isNaN(celsius)) return;
    const day = Math.floor(zone.localMs(timesMs[at] as number) / DAY_MS);
    const { count = 0, sumC = 0 } = sums.get(day) ?? {};
    sums.set(day, { count: count + 1, sumC: sumC + celsius });
  });
  const means: RunningMeans = new Map();
  let runningC: number | undefined;
  for (const [day, { count, sumC }] of [...sums].sort(([a], [b]) => a - b)) {
    runningC ??= sumC / count;
    means.set(day, runningC);
    runningC += YESTERDAYS_WEIGHT * (sumC / count - runningC);
  }
  return means;
}

import { clamp, roundTo } from '../common/numbers.ts';
import { type Comfort, withLimits } from '../control/options.ts';
import { type HistoryPages, readSummaries, type TimeRange } from '../history/read-history.ts';
import {
  followedBy,
  fromStored,
  type StoredSummary,
  type Tally,
  tallyIn,
  toStored,
} from '../history/roll-up.ts';
import { type HourRun, hourOf } from '../store/segments/segment.ts';
import { HOUR_MS, isoTime } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import { type Era, erasOf, planDuring } from './plan-history.ts';
import type { RoomPlan } from './room-plan.ts';

/** A thermostat swings around its limit, which is not what anyone means by a cold room. */
const MARGIN_C = 1;

export interface RankingRequest extends TimeRange {
  timezone: string;
  plans: RoomPlan[];
}

/** All but `name` count only the time in use. Hours beyond a limit are estimates. */
export interface RankedRoom {
  name: string;
  hoursInUse: number;
  /** These had a CO2 reading. */
  hoursMeasured: number;
  hoursStuffy: number;
  hoursCold: number;
  hoursHot: number;
  co2Mean: number | null;
  co2Max: number | null;
  temperatureMin: number | null;
  temperatureMax: number | null;
}

export interface Ranking {
  from: string;
  to: string;
  /** The stuffiest comes first. */
  rooms: RankedRoom[];
}

interface HourOfUse {
  inUseMs: number;
  comfort: Comfort;
}

/** Ranks rooms from their hourly roll-ups. It reads only the hours of use, and unpacks no sealed record. */
export async function rankRooms(history: HistoryPages, request: RankingRequest): Promise<Ranking> {
  const zone = new Zone(request.timezone);
  // Most rooms share a timetable, which is then worked out once.
  const usesByPlan = new Map<string, Map<number, HourOfUse>>();
  const rooms = new Map(
    request.plans
      .filter(({ hasLeft }) => !hasLeft)
      .map((present) => {
        const eras = erasOf(planDuring(present, request), zone);
        const key = JSON.stringify(eras.map(({ plan, untilMs }) => [hoursIn(plan), plan.comfort, untilMs]));
        const uses = usesByPlan.get(key) ?? hoursOfUse(eras, present.comfort as Comfort, request);
        usesByPlan.set(key, uses);
        return [present.room, new RoomTotals(present.room, uses, request.toWallMs)];
      }),
  );
  const runs = new Map([...rooms].map(([name, { uses }]) => [name, runsOf(uses.keys())]));
  for await (const [name, rows] of readSummaries(history, runs)) {
    const room = rooms.get(name) as RoomTotals;
    for (const [hour, , summary] of rows) room.add(hour, summary);
  }
  const ranked = [...rooms.values()].map((room) => room.finish());
  ranked.sort((a, b) => b.hoursStuffy - a.hoursStuffy || (b.co2Mean ?? 0) - (a.co2Mean ?? 0));
  return { from: isoTime(request.fromWallMs), to: isoTime(request.toWallMs), rooms: ranked };
}

/** Leaves out what tells two rooms apart that have the same hours. */
function hoursIn({ calendar: { room = '', bookings, ...rest } }: RoomPlan): unknown {
  return [rest, bookings?.filter(({ rooms }) => rooms?.includes(room) ?? true)];
}

/** The hours come in order. Of several limits within one, the last to begin counts. */
function hoursOfUse(eras: Era[], presentComfort: Comfort, range: TimeRange): Map<number, HourOfUse> {
  const uses = new Map<number, HourOfUse>();
  let [eraFromMs, reachedMs] = [range.fromWallMs, range.fromWallMs];
  for (const { plan, timetable, untilMs } of eras) {
    const eraToMs = Math.min(untilMs, range.toWallMs);
    for (const { fromMs, toMs, limits } of timetable.periodsBetween(eraFromMs, eraToMs)) {
      const comfort = withLimits(plan.comfort ?? { ...presentComfort, co2Ppm: plan.co2LimitPpm }, limits);
      const [startMs, endMs] = [Math.max(fromMs, eraFromMs), Math.min(toMs, eraToMs)];
      for (let hour = hourOf(startMs); hour * HOUR_MS < endMs; hour += 1) {
        const use = uses.get(hour) ?? { inUseMs: 0, comfort };
        const newMs = Math.min(endMs, (hour + 1) * HOUR_MS) - Math.max(startMs, reachedMs, hour * HOUR_MS);
        use.inUseMs += Math.max(0, newMs);
        if (limits) use.comfort = comfort;
        uses.set(hour, use);
      }
      reachedMs = Math.max(reachedMs, endMs);
    }
    eraFromMs = eraToMs;
  }
  return uses;
}

function runsOf(hours: Iterable<number>): HourRun[] {
  const runs: HourRun[] = [];
  for (const hour of hours) {
    const last = runs.at(-1);
    if (last?.[1] === hour - 1) last[1] = hour;
    else runs.push([hour, hour]);
  }
  return runs;
}

class RoomTotals {
  private readonly ms = { measured: 0, stuffy: 0, cold: 0, hot: 0 };
  private ppmMs = 0;
  private co2Max = Number.NEGATIVE_INFINITY;
  private temperatureMin = Number.POSITIVE_INFINITY;
  private temperatureMax = Number.NEGATIVE_INFINITY;
  /** An hour may come in several parts, so it is counted when the next begins. */
  private open: { hour: number; summary: StoredSummary } | undefined;

  constructor(
    private readonly name: string,
    readonly uses: Map<number, HourOfUse>,
    private readonly toWallMs: number,
  ) {}

  add(hour: number, summary: StoredSummary): void {
    if (this.open?.hour !== hour) this.countOpenHour();
    const earlier = this.open?.summary;
    this.open = {
      hour,
      summary: earlier ? toStored(followedBy(fromStored(earlier), fromStored(summary))) : summary,
    };
  }

  finish(): RankedRoom {
    this.countOpenHour();
    const hoursOf = (ms: number): number => roundTo(ms / HOUR_MS, 100);
    const known = (value: number): number | null => (Number.isFinite(value) ? value : null);
    return {
      name: this.name,
      hoursInUse: hoursOf([...this.uses.values()].reduce((sum, { inUseMs }) => sum + inUseMs, 0)),
      hoursMeasured: hoursOf(this.ms.measured),
      hoursStuffy: hoursOf(this.ms.stuffy),
      hoursCold: hoursOf(this.ms.cold),
      hoursHot: hoursOf(this.ms.hot),
      co2Mean: known(Math.round(this.ppmMs / this.ms.measured)),
      co2Max: known(this.co2Max),
      temperatureMin: known(this.temperatureMin),
      temperatureMax: known(this.temperatureMax),
    };
  }

  /** In an hour that is partly in use, stuffiness and heat are put down to its people, and cold to their absence. */
  private countOpenHour(): void {
    const { open, ms } = this;
    this.open = undefined;
    const use = open && this.uses.get(open.hour);
    if (!use) return;
    const [cycles] = open.summary;
    const co2 = tallyIn(open.summary, 'co2');
    const temperature = tallyIn(open.summary, 'temperature');
    const { inUseMs, comfort } = use;
    const hourMs = Math.min(HOUR_MS, this.toWallMs - open.hour * HOUR_MS);
    if (co2) {
      const [count, , sum, max] = co2;
      const measuredMs = (inUseMs * count) / cycles;
      ms.measured += measuredMs;
      ms.stuffy += Math.min(measuredMs, (hourMs * shareAbove(co2, comfort.co2Ppm) * count) / cycles);
      this.ppmMs += (measuredMs * sum) / count;
      this.co2Max = Math.max(this.co2Max, max);
    }
    if (temperature) {
      const [count, min, sum, max] = temperature;
      const msAbove = (tally: Tally, limitC: number): number =>
        (hourMs * shareAbove(tally, limitC) * count) / cycles;
      ms.hot += Math.min(inUseMs, msAbove(temperature, comfort.coolAboveC + MARGIN_C));
      const coldMs = msAbove([count, -max, -sum, -min], MARGIN_C - comfort.heatToC);
      ms.cold += Math.max(0, coldMs - (hourMs - inUseMs));
      this.temperatureMin = Math.min(this.temperatureMin, inUseMs < hourMs ? max : min);
      this.temperatureMax = Math.max(this.temperatureMax, max);
    }
  }
}

/** Takes the values to be spread evenly on each side of their mean, in the shares that give that mean. */
function shareAbove([count, min, sum, max]: Tally, limit: number): number {
  if (limit >= max) return 0;
  if (limit < min) return 1;
  const mean = clamp(sum / count, min, max);
  const aboveMean = (mean - min) / (max - min);
  return limit >= mean
    ? (aboveMean * (max - limit)) / (max - mean)
    : 1 - ((1 - aboveMean) * (limit - min)) / (mean - min);
}

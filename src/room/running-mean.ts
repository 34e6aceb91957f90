import { clamp, roundTo } from '../common/numbers.ts';
import { DEFAULT_COOL_ABOVE_C } from '../control/options.ts';
import type { Cell, Store } from '../store/store.ts';
import { DAY_MS, MINUTE_MS } from '../time/clock.ts';

const SAMPLE_EVERY_MS = 30 * MINUTE_MS;
const SAMPLES_PER_DAY = DAY_MS / SAMPLE_EVERY_MS;
/** A day that lacks its night, or its afternoon, would give a false mean. */
const MIN_SAMPLES_PER_DAY = 0.75 * SAMPLES_PER_DAY;
/** Each day counts this much of the one after it, as EN 16798-1 recommends. */
const DAILY_WEIGHT = 0.8;
/** People's memory of the weather is no longer than this. */
const MAX_GAP_DAYS = 7;
/** The standard's model ends here. */
const MAX_RUNNING_MEAN_C = 30;

interface SavedMean {
  /** The last sample's place, in half hours of local time since 1970. */
  slot: number;
  todaySumC: number;
  todayCount: number;
  /** The days before, each with its weight. `lastDay` is the latest of them. */
  past?: { weightedSumC: number; weight: number; lastDay: number } | undefined;
}

/** Keeps the running mean of the outdoor temperature, to which people's sense of heat adapts. All rooms share its cell. */
export class RunningMean {
  private readonly cell: Cell<SavedMean>;

  constructor(private readonly store: Store) {
    this.cell = store.cell('running-mean');
  }

  hear(localMs: number, outdoorC: number | undefined): void {
    const slot = Math.floor(localMs / SAMPLE_EVERY_MS);
    const saved = this.cell.get();
    // A few samples must not replace what the disk may yet turn out to hold.
    if (outdoorC === undefined || slot === saved?.slot || !this.store.hasLoaded) return;
    const isSameDay = saved && dayOf(saved.slot) === dayOf(slot);
    const today = isSameDay ? saved : { todaySumC: 0, todayCount: 0, past: saved && pastAfter(saved) };
    this.cell.set({
      slot,
      todaySumC: today.todaySumC + outdoorC,
      todayCount: today.todayCount + 1,
      past: today.past,
    });
  }

  /** It is unknown until a whole day has been measured, and after a week without one. */
  meanC(localMs: number): number | undefined {
    const past = this.cell.get()?.past;
    if (!past || Math.abs(localMs / DAY_MS - past.lastDay - 1) > MAX_GAP_DAYS) return undefined;
    return past.weightedSumC / past.weight;
  }

  upperLimitC(localMs: number): number {
    return adaptiveUpperLimitC(this.meanC(localMs) ?? Number.NaN);
  }
}

/** This is the upper limit of EN 16798-1's category II, which TM52 also uses. An unknown mean is NaN. */
export function adaptiveUpperLimitC(meanC: number): number {
  if (Number.isNaN(meanC)) return DEFAULT_COOL_ABOVE_C;
  return Math.max(DEFAULT_COOL_ABOVE_C, roundTo(0.33 * clamp(meanC, 0, MAX_RUNNING_MEAN_C) + 21.8, 10));
}

function dayOf(slot: number): number {
  return Math.floor(slot / SAMPLES_PER_DAY);
}

function pastAfter({ slot, todaySumC, todayCount, past }: SavedMean): SavedMean['past'] {
  if (todayCount < MIN_SAMPLES_PER_DAY) return past;
  const lastDay = dayOf(slot);
  const fading = past ? DAILY_WEIGHT ** Math.abs(lastDay - past.lastDay) : 0;
  return {
    weightedSumC: todaySumC / todayCount + fading * (past?.weightedSumC ?? 0),
    weight: 1 + fading * (past?.weight ?? 0),
    lastDay,
  };
}

import type { UsePeriod } from '../control/conditions.ts';
import { type Comfort, type Limits, withLimits } from '../control/options.ts';
import { withHeatOffset } from '../control/preferences.ts';
import type { Timetable } from '../control/timetable.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import { RunningMean } from './running-mean.ts';

/** No room takes longer to warm up. The count bounds the work on a timetable of many short entries. */
const LOOK_AHEAD_MS = 12 * HOUR_MS;
const MAX_STAGES_AHEAD = 24;

/** Works out a room's limits from its own, its timetable's, the weather of the last days and people's habits. */
export class RoomLimits {
  /** They are those of the present period of use, or else the next. */
  comfort: Comfort;
  private readonly runningMean: RunningMean | undefined;

  constructor(
    private readonly own: Comfort,
    private readonly timetable: Timetable,
    private readonly context: RoomContext,
  ) {
    this.comfort = own;
    const isAdaptive = own.isAdaptive || timetable.limits.some((limits) => limits.isAdaptive);
    this.runningMean = isAdaptive ? new RunningMean(context.store) : undefined;
  }

  /** Brings `comfort` up to date, and returns the period of use with any warmer part that it has ahead. */
  update(wallMs: number, use: UsePeriod, outdoorC: number | undefined, heatOffsetK: number): UsePeriod {
    const { timetable, context } = this;
    this.runningMean?.hear(context.zone.localMs(wallMs), outdoorC);
    const startMs = wallMs + Math.round(use.minutesUntil * MINUTE_MS);
    const hasStages = timetable.limits.length > 0 && Number.isFinite(startMs);
    let stage = hasStages ? timetable.stageAt(startMs) : undefined;
    this.comfort = this.comfortUnder(stage?.limits, wallMs, heatOffsetK);
    if (!stage) return use;
    const endMs = startMs + Math.min(Math.round(use.minutesLong * MINUTE_MS), LOOK_AHEAD_MS);
    for (let count = 0; count < MAX_STAGES_AHEAD && stage.untilMs < endMs; count += 1) {
      const minutesUntil = (stage.untilMs - wallMs) / MINUTE_MS;
      stage = timetable.stageAt(stage.untilMs);
      const { heatToC } = this.comfortUnder(stage.limits, wallMs, heatOffsetK);
      if (heatToC > this.comfort.heatToC) return { ...use, next: { minutesUntil, heatToC } };
    }
    return use;
  }

  private comfortUnder(limits: Limits | undefined, wallMs: number, heatOffsetK: number): Comfort {
    const comfort = withLimits(this.own, limits);
    const adaptiveC = comfort.isAdaptive && this.runningMean?.upperLimitC(this.context.zone.localMs(wallMs));
    return withHeatOffset(adaptiveC ? { ...comfort, coolAboveC: adaptiveC } : comfort, heatOffsetK);
  }
}

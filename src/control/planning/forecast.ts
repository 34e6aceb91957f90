import {
  type AiringOutputs,
  type Conditions,
  type Settings,
  type UsePeriod,
  unwarmedFanPerHour,
} from '../conditions.ts';
import * as fitted from '../fitted.ts';
import type { AirTrack } from '../learning/air-tracker.ts';
import { DEFAULT_OUTDOOR_C, OUTDOOR_PPM } from '../learning/airflow.ts';
import { type Habits, habitAt } from '../learning/habits.ts';
import type { Observation } from '../learning/observer.ts';

/** What both plans take as given about the hours ahead. */
export class Forecast {
  readonly outdoorC: number;
  /** Above the outdoor level. */
  readonly excessPpm: number;
  private readonly fullyOpenPerHour: number;
  private readonly exponent: number;
  private readonly habits: Habits;
  private readonly sourceNow: number;
  private readonly usualNow: number;

  constructor(
    { knowledge, air }: Observation,
    private readonly conditions: Conditions,
    readonly use: UsePeriod,
  ) {
    this.habits = knowledge.habits;
    this.outdoorC = conditions.outdoor.temperature ?? DEFAULT_OUTDOOR_C;
    this.sourceNow = air?.source.ppmPerHour ?? 0;
    this.usualNow = habitAt(this.habits, conditions.minuteOfDay - 3) ?? this.sourceNow;
    this.excessPpm = air ? trueExcessPpm(air, knowledge.airflow.leakPerHour) : 0;
    this.fullyOpenPerHour = knowledge.airflow.openPerHour * (air?.drive ?? 1);
    this.exponent = knowledge.airflow.exponent;
  }

  windowPerHour(opening: number): number {
    return this.fullyOpenPerHour * opening ** this.exponent;
  }

  /** Outdoor air that comes in unwarmed. */
  coldAirPerHour(settings: Settings, { opening, fan }: AiringOutputs): number {
    return this.windowPerHour(opening) + unwarmedFanPerHour(settings, fan);
  }

  isInUse(minutesAhead: number): boolean {
    return (
      minutesAhead >= this.use.minutesUntil && minutesAhead <= this.use.minutesUntil + this.use.minutesLong
    );
  }

  /** The CO2 that people will be adding: those here now at first, and later those who usually are. */
  sourcePpmPerHour(minutesAhead: number): number {
    if (!this.isInUse(minutesAhead)) return 0;
    const { habits, sourceNow, usualNow } = this;
    const usualThen = habitAt(habits, this.conditions.minuteOfDay + minutesAhead);
    if (this.use.minutesUntil > 0) return usualThen ?? habits.usualPpmPerHour;
    if (usualThen === undefined) return sourceNow;
    const weight = fitted.PERSISTENCE_MINUTES / (fitted.PERSISTENCE_MINUTES + minutesAhead);
    return Math.max(
      0,
      weight * (sourceNow + fitted.HABIT_SHARE * (usualThen - usualNow)) + (1 - weight) * usualThen,
    );
  }
}

function trueExcessPpm({ source, felt }: AirTrack, leakPerHour: number): number {
  const excessPpm = source.co2Ppm - OUTDOOR_PPM;
  return excessPpm + fitted.AIR_LEAD_HOURS * (source.ppmPerHour - (leakPerHour + felt.perHour) * excessPpm);
}

/** CO2 above the outdoor level after some hours. The series stands in for an exponential, at a third of the cost. */
export function excessAfter(
  excessPpm: number,
  sourcePpmPerHour: number,
  airPerHour: number,
  hours: number,
): number {
  const steadyPpm = sourcePpmPerHour / airPerHour;
  const changes = airPerHour * hours;
  return steadyPpm + (excessPpm - steadyPpm) / (1 + changes * (1 + changes * (0.5 + changes / 6)));
}

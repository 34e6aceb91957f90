import type { Conditions, RoomSettings, UsePeriod } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import type { AirTrack } from '../learning/air-tracker.ts';
import { type Airflow, OUTDOOR_PPM } from '../learning/airflow.ts';
import { type Habits, habitAt } from '../learning/habits.ts';
import type { Observation } from '../learning/observer.ts';
import type { ThermalInputs } from '../learning/thermal-model.ts';
import { Outlook } from '../outlook.ts';

/** The estimate of the source describes the room as it was about this long ago. */
const SOURCE_AGE_MINUTES = 3;

/** What the plans take as given about the hours ahead: weather and occupancy, as functions of time. */
export class Forecast {
  /** The true CO2 now, above the outdoor level. */
  readonly excessPpm: number;
  /** The air changes per hour through the fully open window. The wind is taken to stay as it is. */
  readonly fullyOpenPerHour: number;
  readonly outlook: Outlook;
  private readonly airflow: Airflow;
  private readonly habits: Habits;
  private readonly minuteOfDay: number;
  private readonly sourceNow: number;
  private readonly habitNow: number;
  private readonly shade: number;

  constructor(
    settings: RoomSettings,
    { knowledge, air, weather, drive, shade }: Observation,
    conditions: Conditions,
    readonly use: UsePeriod,
  ) {
    this.fullyOpenPerHour = knowledge.airflow.openPerHour * (air?.drive ?? drive);
    this.outlook = new Outlook(settings, conditions, weather);
    this.shade = shade;
    this.airflow = knowledge.airflow;
    this.habits = knowledge.habits;
    this.minuteOfDay = conditions.minuteOfDay;
    this.sourceNow = air?.source.ppmPerHour ?? 0;
    this.habitNow = habitAt(this.habits, this.minuteOfDay - SOURCE_AGE_MINUTES) ?? this.sourceNow;
    this.excessPpm = air ? trueExcessPpm(air, this.airflow.leakPerHour) : 0;
  }

  /** The share of that airflow which an opening gives, in any weather. */
  airflowShare(opening: number): number {
    return opening ** this.airflow.exponent;
  }

  isInUse(minutesAhead: number): boolean {
    return (
      minutesAhead >= this.use.minutesUntil && minutesAhead <= this.use.minutesUntil + this.use.minutesLong
    );
  }

  /** The CO2 that people will be adding: those here now at first, and later those who usually are. */
  sourcePpmPerHour(minutesAhead: number): number {
    if (!this.isInUse(minutesAhead)) return 0;
    const { habits, sourceNow, habitNow } = this;
    const habitThen = habitAt(habits, this.minuteOfDay + minutesAhead);
    if (this.use.minutesUntil > 0) return habitThen ?? habits.usualPpmPerHour;
    if (habitThen === undefined) return sourceNow;
    const weight = fitted.PERSISTENCE_MINUTES / (fitted.PERSISTENCE_MINUTES + minutesAhead);
    return Math.max(
      0,
      weight * (sourceNow + fitted.HABIT_SHARE * (habitThen - habitNow)) + (1 - weight) * habitThen,
    );
  }

  /** Sets the thermal model's disturbances, which are the inputs that no plan chooses. It works in place, for speed. */
  setDisturbances(inputs: ThermalInputs, minutesAhead: number): void {
    inputs.outdoorC = this.outlook.outdoorC(minutesAhead);
    inputs.sunKwPerM2 = this.outlook.sunOnGlass(minutesAhead, this.shade) / 1000;
    inputs.sourcePpmPerHour = this.sourcePpmPerHour(minutesAhead);
  }
}

function trueExcessPpm({ source, lagged }: AirTrack, leakPerHour: number): number {
  const excessPpm = source.co2Ppm - OUTDOOR_PPM;
  return excessPpm + fitted.AIR_LEAD_HOURS * (source.ppmPerHour - (leakPerHour + lagged.perHour) * excessPpm);
}

/** Gives the CO2 above the outdoor level after some hours. The series stands in for an exponential, at a third of the cost. */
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

import type { Conditions, UsePeriod } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import type { AirTrack } from '../learning/air-tracker.ts';
import { type Airflow, DEFAULT_OUTDOOR_C, OUTDOOR_PPM } from '../learning/airflow.ts';
import { type Habits, habitAt } from '../learning/habits.ts';
import type { Observation } from '../learning/observer.ts';
import type { ThermalInputs } from '../learning/thermal-model.ts';

/** The estimate of the source describes the room as it was about this long ago. */
const SOURCE_AGE_MINUTES = 3;

export interface ForecastWeather {
  readonly outdoorC: number;
  /** How hard warmth and wind push air through an opening: see `weatherDrive`. */
  readonly drive: number;
}

/** Gives the same object for as long as the weather holds, since the airing plan works through each new one. */
export type WeatherAt = (minutesAhead: number) => ForecastWeather;

/** What both plans take as given about the hours ahead: weather and occupancy, as functions of time. */
export class Forecast {
  /** The true CO2 now, above the outdoor level. */
  readonly excessPpm: number;
  private readonly airflow: Airflow;
  private readonly habits: Habits;
  private readonly minuteOfDay: number;
  private readonly sourceNow: number;
  private readonly habitNow: number;

  constructor(
    { knowledge, air }: Observation,
    conditions: Conditions,
    readonly use: UsePeriod,
    readonly weatherAt: WeatherAt = presentWeather(conditions, air),
  ) {
    this.airflow = knowledge.airflow;
    this.habits = knowledge.habits;
    this.minuteOfDay = conditions.minuteOfDay;
    this.sourceNow = air?.source.ppmPerHour ?? 0;
    this.habitNow = habitAt(this.habits, this.minuteOfDay - SOURCE_AGE_MINUTES) ?? this.sourceNow;
    this.excessPpm = air ? trueExcessPpm(air, this.airflow.leakPerHour) : 0;
  }

  /** The air changes per hour through the fully open window. */
  fullyOpenPerHour(minutesAhead: number): number {
    return this.airflow.openPerHour * this.weatherAt(minutesAhead).drive;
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
    inputs.outdoorC = this.weatherAt(minutesAhead).outdoorC;
    inputs.sourcePpmPerHour = this.sourcePpmPerHour(minutesAhead);
  }
}

/** The persistence forecast: the weather stays as it is. */
function presentWeather({ outdoor }: Conditions, air: AirTrack | undefined): WeatherAt {
  const weather = { outdoorC: outdoor.temperature ?? DEFAULT_OUTDOOR_C, drive: air?.drive ?? 1 };
  return () => weather;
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

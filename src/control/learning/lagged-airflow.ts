import * as fitted from '../fitted.ts';
import { type Airflow, byExponent, EXPONENTS, NOTHING_BY_EXPONENT } from './airflow.ts';
import { approach } from './thermal-model.ts';

const MIN_LAGGED_PER_HOUR = 0.001;

/** A window's and a fan's airflow as the sensor feels it by now, in air changes per hour. */
export interface LaggedAirflow {
  opening: number;
  perHour: number;
  /** The standard deviation of that, if the window has just moved. */
  stdDevPerHour: number;
  /** The same airflow for a window of one air change per hour, by exponent. */
  shares: readonly number[];
  ratedFanPerHour: number;
}

/** What has been moving the air since the last decision. */
export interface Ventilation {
  opening: number;
  ratedFanPerHour: number;
  /** How hard the weather pushes air through the windows that are in play: see `weatherDrive`. */
  drive: number;
  /** The share by which that would grow, for each unit more of `windEffect`. */
  windwardShare: number;
}

export const NO_AIRFLOW: LaggedAirflow = {
  opening: 0,
  perHour: 0,
  stdDevPerHour: 0,
  shares: NOTHING_BY_EXPONENT,
  ratedFanPerHour: 0,
};

export function lagAirflow(
  before: LaggedAirflow,
  { openPerHour, exponent }: Airflow,
  { opening, ratedFanPerHour, drive }: Ventilation,
  hours: number,
): LaggedAirflow {
  if (opening + ratedFanPerHour === 0 && before.perHour + before.ratedFanPerHour <= MIN_LAGGED_PER_HOUR)
    return NO_AIRFLOW;
  const lag = approach(hours, fitted.CO2_SENSOR_LAG_HOURS);
  const logOpening = Math.log(opening);
  const gapPerHour = openPerHour * Math.exp(logOpening * exponent) * drive - before.perHour;
  return {
    opening,
    perHour: before.perHour + gapPerHour * lag,
    stdDevPerHour: opening === before.opening ? 0 : fitted.MOVE_STD_DEV_SHARE * gapPerHour,
    shares: byExponent((row) => {
      const share = before.shares[row] as number;
      return share + (Math.exp(logOpening * (EXPONENTS[row] as number)) * drive - share) * lag;
    }),
    ratedFanPerHour: before.ratedFanPerHour + (ratedFanPerHour - before.ratedFanPerHour) * lag,
  };
}

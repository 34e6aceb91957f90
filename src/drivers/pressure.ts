import { type Clock, HOUR_MS } from '../time/clock.ts';
import { isPlausible } from './plausible.ts';

const SEA_LEVEL_HPA = 1013.25;
/** Weather seldom moves the pressure by more than a few hPa in this time. */
const FRESH_MS = 3 * HOUR_MS;
/** The deepest storm moves the pressure this far. More is a fault, or a weather service's figure for sea level. */
const MAX_WEATHER_HPA = 70;
/** This is Senseair's figure for the S8: 1.6 % for each kPa away from 101.3. */
const SHARE_PER_HPA = 0.0016;
const NOMINAL_HPA = 1013;
/** This is where the Sensirion chips' own compensation ends, at about 3000 m. */
export const MIN_COMPENSATED_HPA = 700;

/** Follows the International Standard Atmosphere. */
export function standardPressureHpa(altitudeM: number): number {
  return SEA_LEVEL_HPA * (1 - 2.25577e-5 * altitudeM) ** 5.25588;
}

/** Thin air holds fewer molecules, so a chip that counts them reads low. `truePpm` is a level known to read right. */
export function correctedPpm(readPpm: number, pressureHpa: number, truePpm = 0): number {
  const sensitivity = 1 + SHARE_PER_HPA * (Math.max(MIN_COMPENSATED_HPA, pressureHpa) - NOMINAL_HPA);
  return truePpm + (readPpm - truePpm) / sensitivity;
}

/** Tracks the site's air pressure, from whichever sensor measured it last, or else from its altitude. */
export class Barometer {
  private readonly standardHpa: number | undefined;
  private measuredHpa: number | undefined;
  private freshUntilMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    altitudeM: number | undefined,
  ) {
    this.standardHpa = altitudeM === undefined ? undefined : standardPressureHpa(altitudeM);
  }

  receive(hPa: number | undefined): void {
    if (!isPlausible.pressure(hPa) || Math.abs(hPa - (this.standardHpa ?? hPa)) > MAX_WEATHER_HPA) return;
    this.measuredHpa = hPa;
    this.freshUntilMs = this.clock.monotonicMs() + FRESH_MS;
  }

  /** With no altitude to go by, an old measurement is still better than none. */
  hPa(): number | undefined {
    const isFresh = this.clock.monotonicMs() <= this.freshUntilMs;
    return isFresh ? this.measuredHpa : (this.standardHpa ?? this.measuredHpa);
  }
}

import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import { Random } from './random.ts';

export const HOURS_PER_YEAR = 8760;

/** This is all that one room's model needs. */
export interface Weather {
  temperatureC: number;
  windMetresPerSecond: number;
  sunWattsPerM2: number;
  isRaining: boolean;
}

/** This adds what makes one wall differ from another. */
export interface SiteWeather extends Weather {
  rainMmPerHour?: number | undefined;
  /** It is absent for a wind whose direction is not known. */
  windFromDegrees?: number | undefined;
}

/** Rain that starts and ends within one hour. */
export interface Shower {
  /** It is counted from the start of the year. */
  fromMs: number;
  minutes: number;
  mmPerHour: number;
}

/** This gives about one shower in two days. */
const SHOWERS_PER_HOUR = 0.02;
const SUN_SHARE_IN_SHOWER = 0.3;
const PREVAILING_DEGREES = 235;

/** One year of hourly weather in local time, repeated for good. */
export class WeatherYear {
  private yearStartMs = 0;
  private yearEndMs = 0;

  private readonly showerByHour: Map<number, Shower>;

  /** With `hasSolarTime` the sun is highest at 12:00, and otherwise it keeps to the site's standard time. */
  constructor(
    readonly hours: readonly SiteWeather[],
    readonly hasSolarTime = false,
    readonly showers: readonly Shower[] = [],
  ) {
    this.showerByHour = new Map(showers.map((shower) => [Math.floor(shower.fromMs / HOUR_MS), shower]));
  }

  /** `sunMs` is the same moment in the time that the sun keeps. */
  at(localMs: number, sunMs = localMs): SiteWeather {
    const sun = sunMs === localMs ? undefined : this.between(sunMs).sunWattsPerM2;
    const weather = this.between(localMs);
    weather.sunWattsPerM2 = sun ?? weather.sunWattsPerM2;
    const yearMs = localMs - this.yearStartMs;
    const shower = this.showerByHour.get(Math.floor(yearMs / HOUR_MS));
    if (!shower || yearMs < shower.fromMs || yearMs >= shower.fromMs + shower.minutes * MINUTE_MS)
      return weather;
    const sunWattsPerM2 = SUN_SHARE_IN_SHOWER * weather.sunWattsPerM2;
    return { ...weather, sunWattsPerM2, isRaining: true, rainMmPerHour: shower.mmPerHour };
  }

  private between(localMs: number): SiteWeather {
    if (localMs < this.yearStartMs || localMs >= this.yearEndMs) {
      const year = new Date(localMs).getUTCFullYear();
      this.yearStartMs = Date.UTC(year, 0);
      this.yearEndMs = Date.UTC(year + 1, 0);
    }
    const hour = (localMs - this.yearStartMs) / HOUR_MS;
    const before = this.hours[Math.floor(hour) % HOURS_PER_YEAR] as SiteWeather;
    const after = this.hours[(Math.floor(hour) + 1) % HOURS_PER_YEAR] as SiteWeather;
    const share = hour - Math.floor(hour);
    const blend = (from: number, to: number): number => from + (to - from) * share;
    return {
      temperatureC: blend(before.temperatureC, after.temperatureC),
      windMetresPerSecond: blend(before.windMetresPerSecond, after.windMetresPerSecond),
      sunWattsPerM2: blend(before.sunWattsPerM2, after.sunWattsPerM2),
      // An hour's rain is logged at its end.
      isRaining: after.isRaining,
      rainMmPerHour: after.rainMmPerHour,
      windFromDegrees: turned(before.windFromDegrees, after.windFromDegrees, share),
    };
  }
}

/** The wind turns the shorter way round. */
function turned(from: number | undefined, to: number | undefined, share: number): number | undefined {
  if (from === undefined || to === undefined) return from ?? to;
  return (from + (((to - from + 540) % 360) - 180) * share + 360) % 360;
}

export function generateShowers(seed = 1): Shower[] {
  const random = new Random(seed + 2000);
  return Array.from({ length: HOURS_PER_YEAR }, (_, hour) => hour)
    .filter(() => random.chance(SHOWERS_PER_HOUR))
    .map((hour) => ({
      fromMs: (hour + random.between(0, 0.5)) * HOUR_MS,
      minutes: random.between(10, 30),
      mmPerHour: random.between(2, 10),
    }));
}

/** A year like north-west Europe's: seasons and days, with fronts that last about three days. */
export function generateWeather(seed = 1, showers: readonly Shower[] = []): WeatherYear {
  const [random, vane] = [new Random(seed), new Random(seed + 1000)];
  const drift = (value: number, hours: number, source = random): number =>
    value * (1 - 1 / hours) + source.normal() * Math.sqrt(2 / hours);
  let warmth = 0;
  let storminess = 0;
  let cloud = 0;
  let veer = 0;
  const hours = Array.from({ length: HOURS_PER_YEAR }, (_, hour): SiteWeather => {
    warmth = drift(warmth, 72);
    storminess = drift(storminess, 24);
    cloud = drift(cloud, 6);
    veer = drift(veer, 36, vane);
    const summer = -Math.cos((2 * Math.PI * (hour - 360)) / HOURS_PER_YEAR);
    const daylight = (peakHour: number): number =>
      Math.cos((2 * Math.PI * (hour - peakHour) * HOUR_MS) / DAY_MS);
    const sunHeight = Math.max(0, 0.58 * daylight(12) + 0.31 * summer);
    return {
      temperatureC: 10.5 + 7.5 * summer + (3 + summer) * daylight(15) + 3 * warmth,
      windMetresPerSecond: 3.3 * Math.exp(0.45 * storminess),
      sunWattsPerM2: (900 * sunHeight) / (1 + Math.exp(cloud)),
      isRaining: cloud > 1.6,
      rainMmPerHour: cloud > 1.6 ? 0.5 + 2 * (cloud - 1.6) : 0,
      windFromDegrees: (PREVAILING_DEGREES + 70 * veer + 720) % 360,
    };
  });
  return new WeatherYear(hours, true, showers);
}

import { clamp } from '../../../src/common/numbers.ts';
import type { Random } from '../../../src/simulation/random.ts';
import { HOUR_MS, isoTime } from '../../../src/time/clock.ts';
import { DAY_MINUTES } from '../occupancy.ts';
import { logNormalNoise } from '../scenario.ts';
import { drivingRain, type Hour, type Place } from './climate.ts';

export const RADIANS_PER_DEGREE = Math.PI / 180;
export const FORECAST_EVERY_MINUTES = 360;
const FORECAST_HOURS = 48;
const GROUND_ALBEDO = 0.2;

/** The weather at the school, minute by minute. */
export interface Sky {
  temperatureC: Float32Array;
  windMetresPerSecond: Float32Array;
  windFromDegrees: Float32Array;
  rainMmPerHour: Float32Array;
  horizontalWattsPerM2: Float32Array;
  diffuseWattsPerM2: Float32Array;
  /** The direct sun on a wall that faces east, and on one that faces north. Each is negative from behind. */
  eastWattsPerM2: Float32Array;
  northWattsPerM2: Float32Array;
}

export interface Wall {
  sunWattsPerM2: Float32Array;
  /** 1 when the wind blows straight at the wall, and -1 when from behind. */
  windward: Float32Array;
  rainLitresPerM2Hour: Float32Array;
}

export interface ForecastHour {
  time: string;
  temperature: number;
  sun: number;
  wind: number;
  windDirection: number;
  rain: boolean;
}

/** `shelter` is the wind at the school as a share of that at the weather station. */
export function drawSky(
  random: Random,
  place: Place,
  firstDay: number,
  minutes: number,
  shelter: number,
): Sky {
  const series = (valueAt: (minute: number) => number): Float32Array =>
    new Float32Array(minutes).map((_, minute) => valueAt(minute));
  /** A row holds at `rowMinute` of its hour. */
  const blend = (read: (hour: Hour) => number, minute: number, rowMinute = 60): number => {
    const index = 24 * firstDay + (minute - rowMinute) / 60;
    const before = read(place.hours[Math.floor(index)] as Hour);
    return before + (read(place.hours[Math.floor(index) + 1] as Hour) - before) * (index % 1);
  };
  const gusts = logNormalNoise(random, minutes, 0.2, 4);
  const veers = logNormalNoise(random, minutes, 0.3, 10);
  const clouds = logNormalNoise(random, minutes, 0.15, 15);
  const windPart = (part: (radians: number) => number, minute: number): number =>
    blend((hour) => hour.windMetresPerSecond * part(hour.windFromDegrees * RADIANS_PER_DEGREE), minute);
  const beams = Array.from(clouds, (cloud, minute) => {
    const { east, north, up } = sunDirection(place, firstDay * DAY_MINUTES + minute);
    const watts =
      up > 0 ? Math.min(1050, cloud * blend((hour) => hour.directWattsPerM2, minute, place.sunMinute)) : 0;
    return { east: watts * east, north: watts * north, up: watts * up };
  });
  const diffuseWattsPerM2 = series((minute) =>
    blend((hour) => hour.diffuseWattsPerM2, minute, place.sunMinute),
  );
  return {
    temperatureC: series((minute) => blend((hour) => hour.temperatureC, minute)),
    windMetresPerSecond: gusts.map(
      (gust, minute) => gust * shelter * blend((hour) => hour.windMetresPerSecond, minute),
    ),
    windFromDegrees: veers.map((veer, minute) => {
      const radians = Math.atan2(windPart(Math.sin, minute), windPart(Math.cos, minute)) + Math.log(veer);
      return (radians / RADIANS_PER_DEGREE + 720) % 360;
    }),
    rainMmPerHour: drawShowers(random, place.hours.slice(24 * firstDay, 24 * firstDay + minutes / 60)),
    horizontalWattsPerM2: diffuseWattsPerM2.map((diffuse, minute) => diffuse + (beams[minute]?.up ?? 0)),
    diffuseWattsPerM2,
    eastWattsPerM2: series((minute) => beams[minute]?.east ?? 0),
    northWattsPerM2: series((minute) => beams[minute]?.north ?? 0),
  };
}

/** Each hour's rain falls in one shower, which lasts longer the more there is. */
export function drawShowers(random: Random, hours: Pick<Hour, 'rainMm'>[]): Float32Array {
  const mmPerHour = new Float32Array(60 * hours.length);
  for (const [index, { rainMm }] of hours.entries()) {
    if (rainMm === 0) continue;
    const minutes = Math.ceil(60 * Math.min(1, Math.sqrt(rainMm / random.between(0.5, 2.5))));
    const start = 60 * index + Math.round(random.between(0, 60 - minutes));
    mmPerHour.fill((60 * rainMm) / minutes, start, start + minutes);
  }
  return mmPerHour;
}

/** A unit vector, by Cooper's declination and the usual equation of time. It is good to about a degree. */
export function sunDirection(
  { latitude, longitude, utcOffsetHours }: Pick<Place, 'latitude' | 'longitude' | 'utcOffsetHours'>,
  minuteOfYear: number,
): { east: number; north: number; up: number } {
  const { sin, cos } = Math;
  const season = (2 * Math.PI * (minuteOfYear / DAY_MINUTES - 80)) / 365;
  const declination = 23.45 * RADIANS_PER_DEGREE * sin(season);
  const aheadMinutes = 9.87 * sin(2 * season) - 7.53 * cos(season) - 1.5 * sin(season);
  const solarMinute = minuteOfYear + aheadMinutes + 4 * longitude - 60 * utcOffsetHours;
  const hourAngle = 2 * Math.PI * (solarMinute / DAY_MINUTES - 0.5);
  const tilt = latitude * RADIANS_PER_DEGREE;
  return {
    east: -cos(declination) * sin(hourAngle),
    north: cos(tilt) * sin(declination) - sin(tilt) * cos(declination) * cos(hourAngle),
    up: sin(tilt) * sin(declination) + cos(tilt) * cos(declination) * cos(hourAngle),
  };
}

/** The rain is ISO 15927-3's index for the local wind. Its wall factor is left out, since an opening turns no air aside. */
export function wallOf(sky: Sky, facingDegrees: number): Wall {
  const facing = facingDegrees * RADIANS_PER_DEGREE;
  const windward = sky.windFromDegrees.map((from) => Math.cos(from * RADIANS_PER_DEGREE - facing));
  return {
    windward,
    sunWattsPerM2: sky.diffuseWattsPerM2.map((diffuse, minute) => {
      const direct =
        (sky.eastWattsPerM2[minute] ?? 0) * Math.sin(facing) +
        (sky.northWattsPerM2[minute] ?? 0) * Math.cos(facing);
      // A wall sees half of the sky, and half of the ground.
      return Math.max(0, direct) + (diffuse + GROUND_ALBEDO * (sky.horizontalWattsPerM2[minute] ?? 0)) / 2;
    }),
    rainLitresPerM2Hour: sky.rainMmPerHour.map((mmPerHour, minute) => {
      const onWallMetresPerSecond =
        (sky.windMetresPerSecond[minute] ?? 0) * Math.max(0, windward[minute] ?? 0);
      return drivingRain(onWallMetresPerSecond, mmPerHour);
    }),
  };
}

/** A forecast for open country. Its errors last for hours and grow with the lead, and its rain comes early or late. */
export function drawForecast(
  random: Random,
  place: Place,
  hourOfYear: number,
  wallMs: number,
): ForecastHour[] {
  const drift = (): ((lead: number) => number) => {
    let level = random.normal();
    return (lead) => {
      level = 0.95 * level + Math.sqrt(1 - 0.95 ** 2) * random.normal();
      return level * (1 + lead / FORECAST_HOURS);
    };
  };
  const [warmth, cloud, wind, veer] = [drift(), drift(), drift(), drift()];
  const rainLateHours = random.pick([-2, -1, 0, 0, 1, 2]);
  return Array.from({ length: FORECAST_HOURS }, (_, lead) => {
    const [ended, coming, wet] = [-1, 0, -rainLateHours].map(
      (offset) => place.hours[hourOfYear + lead + offset],
    ) as [Hour, Hour, Hour];
    const share = 1 - place.sunMinute / 60;
    const trueSun = (1 - share) * ended.horizontalWattsPerM2 + share * coming.horizontalWattsPerM2;
    const sun = trueSun * (1 + 0.2 * cloud(lead));
    return {
      time: isoTime(wallMs + lead * HOUR_MS),
      temperature: Math.round(10 * (ended.temperatureC + warmth(lead))) / 10,
      sun: Math.round(clamp(sun, 0, 1100)),
      wind: Math.round(10 * ended.windMetresPerSecond * Math.exp(0.2 * wind(lead))) / 10,
      windDirection: Math.round(ended.windFromDegrees + 20 * veer(lead) + 720) % 360,
      rain: random.chance(wet.rainMm > 0 ? 0.8 : 0.03),
    };
  });
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { CLIMATES } from '../sets.ts';

export const WEEKS = ['wet', 'mild', 'hot'] as const;
export type Week = (typeof WEEKS)[number];

const HEADER_LINES = 8;
const MISSING_RAIN_MM = 999;
/** Less in an hour is drizzle that neither a sensor nor a floor would notice. */
const MIN_RAIN_MM = 0.2;

/** Rain is for the whole hour, sun is as at the place's `sunMinute`, and the rest is as at the hour's end. */
export interface Hour {
  temperatureC: number;
  directWattsPerM2: number;
  diffuseWattsPerM2: number;
  horizontalWattsPerM2: number;
  windFromDegrees: number;
  windMetresPerSecond: number;
  rainMm: number;
}

export interface Place {
  name: string;
  designC: number;
  sunMinute: number;
  latitude: number;
  longitude: number;
  utcOffsetHours: number;
  /** A year, in local standard time. */
  hours: Hour[];
}

/** Reads the columns that the product's own reader has no use for, such as direct sun and depth of rain. */
export function readPlaces(weatherFolder: string): Place[] {
  return CLIMATES.map(({ name, file, designC, sunMinute }) => {
    const text = readFileSync(join(weatherFolder, file));
    const [location = []] = parse(text, { toLine: 1 });
    const [latitude = 0, longitude = 0, utcOffsetHours = 0] = location.slice(6).map(Number);
    const hours = parse(text, { fromLine: HEADER_LINES + 1, quote: false }).map((row): Hour => {
      const rainMm = Number(row[33]);
      return {
        temperatureC: Number(row[6]),
        horizontalWattsPerM2: Number(row[13]),
        directWattsPerM2: Number(row[14]),
        diffuseWattsPerM2: Number(row[15]),
        windFromDegrees: Number(row[20]),
        windMetresPerSecond: Number(row[21]),
        rainMm: rainMm >= MIN_RAIN_MM && rainMm < MISSING_RAIN_MM ? rainMm : 0,
      };
    });
    return { name, designC, sunMinute, latitude, longitude, utcOffsetHours, hours };
  });
}

/** Litres an hour on a square metre that faces the wind, as in ISO 15927-3. */
export function drivingRain(metresPerSecond: number, mmPerHour: number): number {
  return (2 / 9) * metresPerSecond * mmPerHour ** (8 / 9);
}

/** What the five school days from `day` are like, if they are of a kind that is scored. */
function weekFrom({ hours }: Place, day: number): Week | undefined {
  const days = [0, 1, 2, 3, 4].map((index) => hours.slice(24 * (day + index), 24 * (day + index + 1)));
  const meanHighC =
    days.reduce((sum, each) => sum + Math.max(...each.map((hour) => hour.temperatureC)), 0) / 5;
  const lessonLitresPerM2 = days
    .flatMap((each) => each.slice(8, 16))
    .reduce((sum, hour) => sum + drivingRain(hour.windMetresPerSecond, hour.rainMm), 0);
  if (lessonLitresPerM2 >= 8) return meanHighC < 18 ? 'wet' : undefined;
  if (meanHighC >= 14 && meanHighC < 22) return 'mild';
  // No room without a chiller is usable in hotter weeks, whatever controls it.
  return meanHighC >= 25 && meanHighC < 31 ? 'hot' : undefined;
}

/** The days of the year on which such a week starts, with a week before it and a forecast's reach after. */
export function startDaysOf(place: Place, week: Week): number[] {
  return Array.from({ length: 348 }, (_, index) => index + 8).filter((day) => weekFrom(place, day) === week);
}

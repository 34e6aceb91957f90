import { parse } from 'csv-parse/sync';
import { InputError } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import { HOUR_MS } from '../time/clock.ts';
import { HOURS_PER_YEAR, type Weather, WeatherYear } from './weather.ts';

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;
/** Less in an hour is drizzle that no rain sensor would notice. */
const LEAST_RAIN_MM = 0.3;

/** The format's columns, and the value from which each counts as missing. */
const COLUMNS = {
  temperature: { index: 6, missing: 99.9 },
  sun: { index: 13, missing: 9999 },
  wind: { index: 21, missing: 999 },
  rain: { index: 33, missing: 999 },
};

/** Reads an EnergyPlus weather file. A value marked missing repeats the hour before; missing rain is dry. */
export function readEpw(path: string): WeatherYear {
  const rows = parse(readTextFile(path, LARGEST_FILE_BYTES), {
    relax_column_count: true,
    quote: false,
    record_delimiter: ['\r\n', '\n', '\r'],
  });
  const hours = new Map<number, Weather>();
  let last: Weather = { temperatureC: 10, windMetresPerSecond: 0, sunWattsPerM2: 0, isRaining: false };

  for (const [index, row] of rows.entries()) {
    const [year, month = 0, day = 0, hour = 0] = row.slice(0, 4).map(Number);
    const isHeaderOrLeapDay = !year || (month === 2 && day === 29);
    if (isHeaderOrLeapDay) continue;
    const read = (name: keyof typeof COLUMNS): number | undefined => {
      const cell = row[COLUMNS[name].index]?.trim();
      if (!cell && name === 'rain') return undefined;
      if (!cell || Number.isNaN(Number(cell)))
        throw new InputError(`${path}, line ${index + 1}: the ${name} is not a number.`);
      return Number(cell) < COLUMNS[name].missing ? Number(cell) : undefined;
    };
    last = {
      temperatureC: read('temperature') ?? last.temperatureC,
      windMetresPerSecond: read('wind') ?? last.windMetresPerSecond,
      sunWattsPerM2: read('sun') ?? last.sunWattsPerM2,
      isRaining: (read('rain') ?? 0) >= LEAST_RAIN_MM,
    };
    // 1970 was no leap year, so its time since the epoch is the time into any typical year.
    hours.set((Date.UTC(1970, month - 1, day, hour) / HOUR_MS) % HOURS_PER_YEAR, last);
  }

  const year = Array.from({ length: HOURS_PER_YEAR }, (_, hour) => hours.get(hour)).filter(
    (weather) => weather !== undefined,
  );
  if (year.length < HOURS_PER_YEAR) {
    throw new InputError(
      `${path} has ${year.length} of a year's ${HOURS_PER_YEAR} hours. It must be a whole EPW file, with commas between values.`,
    );
  }
  return new WeatherYear(year);
}

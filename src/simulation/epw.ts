import { InputError } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import { isPlausible } from '../drivers/plausible.ts';
import { HOUR_MS } from '../time/clock.ts';
import { HOURS_PER_YEAR, WeatherYear } from './weather.ts';

/** An hourly file has about 2 MB and 8800 lines, and one in quarter hours four times that. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_LINES = 50_000;
const MAX_VALUES = 35;
/** A spreadsheet pads each line to the length of the longest header. */
const MAX_CELLS = 200;
const MINUTE_INDEX = 4;
const DIRECTION_INDEX = 20;
const MAX_GAP_HOURS = 24;
/** Less in an hour is drizzle that no rain sensor would notice. */
const MIN_RAIN_MM = 0.3;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const DAY_FORMAT: Intl.DateTimeFormatOptions = { timeZone: 'UTC', day: 'numeric', month: 'long' };

/** The format's columns, what weather can be, and the value from which each counts as missing. */
const COLUMNS = {
  temperature: { index: 6, lowest: -90, highest: 70, unit: '°C', missing: 99.9 },
  // A pyranometer reads a little below zero at night.
  sun: { index: 13, lowest: -30, highest: 2000, unit: 'Wh/m²', missing: 9999 },
  wind: { index: 21, lowest: 0, highest: 100, unit: 'm/s', missing: 999 },
  rain: { index: 33, lowest: 0, highest: 500, unit: 'mm', missing: 999 },
};

type Column = keyof typeof COLUMNS;

interface Row {
  place: string;
  cells: string[];
}

/** Reads an EnergyPlus weather file. A value marked missing repeats the hour before; missing rain is dry. */
export function readEpw(path: string): WeatherYear {
  const hours = rowsByHour(path);
  const lastKnown = (column: Column, hour: number): number => {
    for (let back = 0; back <= MAX_GAP_HOURS; back += 1) {
      const value = meanIn(hours.at(hour - back) as Row[], column);
      if (value !== undefined) return value;
    }
    throw new InputError(
      `${hours[hour]?.[0]?.place}: the ${column} has been missing for over ${MAX_GAP_HOURS} hours.`,
    );
  };
  return new WeatherYear(
    hours.map((rows, hour) => {
      const rainMm = (meanIn(rows, 'rain') ?? 0) * rows.length;
      return {
        temperatureC: lastKnown('temperature', hour),
        windMetresPerSecond: lastKnown('wind', hour),
        sunWattsPerM2: Math.max(0, lastKnown('sun', hour)),
        isRaining: rainMm >= MIN_RAIN_MM,
        rainMmPerHour: rainMm >= MIN_RAIN_MM ? rainMm : 0,
        // Directions cannot be averaged as numbers, so the hour's last stands for it.
        windFromDegrees: directionIn(rows.at(-1) as Row),
      };
    }),
  );
}

/** The rows of each hour of the year, by when it ends: the last of December comes first. */
function rowsByHour(path: string): Row[][] {
  const hours = new Map<number, Map<number, Row>>();
  for (const row of dataRows(path)) {
    const hour = endOf(row);
    if (hour === undefined) continue;
    const byMinute = hours.get(hour) ?? new Map<number, Row>();
    // Some tools end an hour with minute 0, and others with 60.
    const minute = Number(row.cells[MINUTE_INDEX]) % 60;
    if (byMinute.has(minute))
      throw new InputError(`${row.place}: ${nameOf(hour)} comes twice. Give the weather of one year.`);
    hours.set(hour, byMinute.set(minute, row));
  }
  if (hours.size === 0)
    throw new InputError(
      `${path} has no hours of weather. It must be an EPW file, with commas between values and no quotes.`,
    );
  return Array.from({ length: HOURS_PER_YEAR }, (_, hour) => {
    const byMinute = hours.get(hour);
    if (byMinute) return [...byMinute.values()];
    throw new InputError(
      `${path} has ${hours.size} of a year's ${HOURS_PER_YEAR} hours. It lacks ${nameOf(hour)}.`,
    );
  });
}

/** The lines that start with a year. The format has no quoting, so a comma always parts two values. */
function dataRows(path: string): Row[] {
  const lines = readTextFile(path, MAX_FILE_BYTES).split(/\r\n?|\n/, MAX_LINES + 1);
  if (lines.length > MAX_LINES) throw new InputError(`${path} has over ${MAX_LINES} lines.`);
  const rows: Row[] = [];
  for (const [index, line] of lines.entries()) {
    if (!/^\s*\d+\s*,/.test(line)) continue;
    const row = { place: `${path}, line ${index + 1}`, cells: line.split(',', MAX_CELLS) };
    // With a comma too many or too few, another column would be read in silence.
    if (row.cells.slice(MAX_VALUES).some((cell) => cell.trim()))
      throw new InputError(`${row.place}: it has over ${MAX_VALUES} values. Decimals must have a point.`);
    const expectedCount = (rows[0] ?? row).cells.length;
    if (row.cells.length !== expectedCount)
      throw new InputError(
        `${row.place}: it has ${row.cells.length} values, and the first hour has ${expectedCount}.`,
      );
    rows.push(row);
  }
  return rows;
}

/** Nothing for a leap day, which a typical year lacks. */
function endOf({ place, cells }: Row): number | undefined {
  const [month = 0, day = 0, hour = 0] = cells.slice(1, 4).map(Number);
  if (month === 2 && day === 29) return undefined;
  // 1970 was no leap year, so its time since the epoch is the time into any typical year.
  const start = new Date(Date.UTC(1970, month - 1, day, hour - 1));
  if (start.getUTCMonth() !== month - 1 || start.getUTCDate() !== day || start.getUTCHours() !== hour - 1)
    throw new InputError(`${place}: the year must be followed by a month, a day and an hour from 1 to 24.`);
  return (start.getTime() / HOUR_MS + 1) % HOURS_PER_YEAR;
}

function nameOf(endHour: number): string {
  const start = new Date((endHour - 1) * HOUR_MS);
  return `hour ${start.getUTCHours() + 1} of ${start.toLocaleDateString('en-GB', DAY_FORMAT)}`;
}

function meanIn(rows: Row[], column: Column): number | undefined {
  const values = rows.flatMap((row) => valueIn(row, column) ?? []);
  return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : undefined;
}

/** A run needs no direction, so whatever is not one counts as missing. */
function directionIn({ cells }: Row): number | undefined {
  const degrees = Number.parseFloat(cells[DIRECTION_INDEX] ?? '');
  return isPlausible.windDirection(degrees) ? degrees : undefined;
}

function valueIn({ place, cells }: Row, column: Column): number | undefined {
  const { index, lowest, highest, unit, missing } = COLUMNS[column];
  const cell = cells[index]?.trim() ?? '';
  // Older files end before the rain.
  if (cell === '' && column === 'rain') return undefined;
  if (!DECIMAL.test(cell)) throw new InputError(`${place}: the ${column} is not a number.`);
  const value = Number(cell);
  if (value >= missing) return undefined;
  if (value >= lowest && value <= highest) return value;
  throw new InputError(
    `${place}: the ${column} is ${value}, and must be from ${lowest} to ${highest} ${unit}.`,
  );
}

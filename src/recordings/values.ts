import { InputError } from '../common/errors.ts';
import { temperatureUnitIn } from './names.ts';
import { type Notes, quote } from './notes.ts';

/** Gives NaN for a cell with no value. */
export type ValueReader = (cell: string, line: number) => number;

const HOTTEST_ROOM_C = 45;
/** Loggers write values such as -999 and 3276.7 for a probe that has failed. */
const [MIN_AIR_C, MAX_AIR_C] = [-60, 70];

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i;
const OVER_RANGE = /^(hi(gh)?|o\.?l\.?|over.*|\+{3,})$/i;
/** The top of a range may be a standard's limit too, which such a reading has passed. */
const BEYOND_RANGE = /^[>≥]|\+$/;
const WHOLE = /^\d{1,9}$/;
const UNIT = /(ppm|[°º]?[CF])$/i;
const GROUPED_WITH_FRACTION = /^\d{1,3}([.,])\d{3}(?!\1)[.,]\d+$/;
const MAYBE_THOUSANDS = /^[1-9]\d?[.,]\d{3}( ?ppm)?$/i;

/**
 * Reads a decimal point or comma, digits in groups, a unit, and a dashboard's K for thousands. A value beyond a
 * sensor's range, such as >5000, is taken for that end of it. Anything else gives NaN.
 */
export function parseNumber(cell: string): number {
  if (DECIMAL.test(cell)) return Number(cell);
  const digits = cell
    .normalize('NFKC')
    .replace(/(?<=\d)[ '’](?=\d{3}(?!\d))|\s(?=\D)/g, '')
    .replace(UNIT, '')
    .replace(/^[<>≤≥]=? ?|\+$/, '')
    .replace(/k$/i, 'e3');
  const ungrouped = GROUPED_WITH_FRACTION.test(digits) ? digits.replace(/[.,]/, '') : digits;
  const decimal = ungrouped.replace(',', '.').replace('−', '-');
  return DECIMAL.test(decimal) ? Number(decimal) : Number.NaN;
}

/** Says whether most of a column's first cells are numbers. */
export function holdsNumbers({ sample }: { sample: readonly string[] }): boolean {
  return 2 * sample.filter((cell) => !Number.isNaN(parseNumber(cell))).length > sample.length;
}

function readNumber(cell: string, line: number, complaint: string, notes: Notes): number {
  if (cell === '') return Number.NaN;
  const value = parseNumber(cell);
  if (Number.isNaN(value)) notes.count(complaint, line, cell);
  return value;
}

/** No air holds 1.459 ppm, so such a mark groups thousands, unless the sample shows it before a fraction. */
export function co2Reader(sample: readonly string[], notes: Notes): ValueReader {
  const plain = sample.filter((cell) => !MAYBE_THOUSANDS.test(cell));
  const decimalMarks = [...new Set(plain.flatMap((cell) => /\d([.,])\d+\D*$/.exec(cell)?.[1] ?? []))];
  return (cell, line) => {
    if (WHOLE.test(cell)) return Number(cell);
    if (cell === '') notes.count('Found an empty CO2 cell', line, cell);
    if (MAYBE_THOUSANDS.test(cell) && !decimalMarks.some((mark) => cell.includes(mark))) {
      notes.count('Took the mark in a CO2 value for a thousands separator', line, cell);
      return parseNumber(cell.replace(/[.,]/, ''));
    }
    const ppm = readNumber(cell, line, 'Left out a CO2 value that is not a number', notes);
    if (Number.isNaN(ppm)) weighUnreadable(cell, line, notes);
    if (!BEYOND_RANGE.test(cell) || Number.isNaN(ppm)) return ppm;
    notes.count("Took a CO2 value over the sensor's range for 1 ppm over it", line, cell);
    return ppm + 1;
  };
}

/** A word such as "unavailable" is only a gap. Other cells held a reading, which may have been a high one. */
function weighUnreadable(cell: string, line: number, notes: Notes): void {
  if (/\d\uFFFD\d/.test(cell))
    throw new InputError(
      `Line ${line}: a character in ${quote(cell)} is not UTF-8. Save the file as CSV (UTF-8).`,
    );
  if (OVER_RANGE.test(cell)) notes.lose(true);
  else if (/\d{3}/.test(cell)) notes.lose(false);
}

/** Takes the unit from the cell, or else the label, or else the size of the sample or of the first value. */
export function temperatureReader(label: string, sample: readonly string[], notes: Notes): ValueReader {
  const sorted = Float64Array.from(sample, parseNumber).filter(Number.isFinite).sort();
  const median = sorted[Math.floor(sorted.length / 2)];
  let defaultUnit = temperatureUnitIn(label);
  return (cell, line) => {
    const value = readNumber(cell, line, 'Left out a temperature that is not a number', notes);
    if (Number.isNaN(value)) return value;
    defaultUnit ??= (median ?? value) > HOTTEST_ROOM_C ? 'F' : 'C';
    const isFahrenheit = cell.endsWith('F') || (defaultUnit === 'F' && !cell.endsWith('C'));
    if (isFahrenheit) notes.count('Took a temperature for °F and converted it', line, cell);
    const celsius = isFahrenheit ? ((value - 32) * 5) / 9 : value;
    if (celsius >= MIN_AIR_C && celsius <= MAX_AIR_C) return celsius;
    notes.count('Left out a temperature that no air has', line, cell);
    return Number.NaN;
  };
}

/** Light and power fall to nothing, and air pressure stays near 1000 hPa. */
export function looksLikeCo2(columns: Float64Array[]): boolean {
  const mostlyWithin = (values: Float64Array, from: number, to: number): boolean =>
    values.filter((one) => one < from || one > to).length <= 0.02 * values.length;
  return (
    columns.every((values) => mostlyWithin(values, 300, 10_000)) &&
    !columns.every((values) => mostlyWithin(values, 850, 1100))
  );
}

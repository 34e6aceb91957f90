import { roundTo } from '../common/numbers.ts';
import { percent } from '../control/conditions.ts';
import { QUANTITIES, type Quantity, type Sample } from '../drivers/sample.ts';

/** Each quantity has a unit, or the words for 1 and 0. */
const WORDS: Record<Quantity, string | [string, string]> = {
  co2: 'ppm',
  temperature: '°C',
  humidity: '% humidity',
  pm25: 'µg/m³ PM2.5',
  wind: 'm/s',
  windDirection: 'degrees',
  sun: 'W/m² of sun',
  pressure: 'hPa',
  rain: ['rain', 'no rain'],
  fire: ['fire', 'no fire'],
  armed: ['intruder alarm set', 'intruder alarm not set'],
  windAlarm: ['wind alarm', 'no wind alarm'],
  windowOpen: ['window open', 'window shut'],
  button: ['button pressed', 'button at rest'],
  batteryLow: ['battery low', 'battery good'],
};

export function describeSample(sample: Sample): string {
  const parts = QUANTITIES.flatMap((quantity) => {
    const value = sample[quantity];
    const words = WORDS[quantity];
    if (value === undefined) return [];
    return typeof words === 'string' ? `${roundTo(value, 10)} ${words}` : words[value > 0 ? 0 : 1];
  });
  return parts.join(', ');
}

/** Formats a room's air, and then its outputs' levels, as a table's cells. A room that lacks an output has no level. */
export function roomCells(
  { co2, temperature }: Record<'co2' | 'temperature', number | null>,
  ...levels: (number | null)[]
): string[] {
  const levelCells = levels.map((level) => (level === null ? '-' : percent(level)));
  return [String(co2 ?? '-'), temperature?.toFixed(1) ?? '-', ...levelCells];
}

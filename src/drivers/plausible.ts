import type { Sample } from './sample.ts';

/** What air can be like. A value outside its range is a sensor's fault. */
const RANGES = {
  // Outdoor air holds over 400 ppm, so much less is a fault and not clean air.
  co2: { lowest: 250, highest: 40_000 },
  // The top is under 85 °C, which a DS18B20 gives at power-on.
  temperature: { lowest: -60, highest: 70 },
  humidity: { lowest: 0, highest: 100 },
  pm25: { lowest: 0, highest: 5000 },
  wind: { lowest: 0, highest: 120 },
  pressure: { lowest: 500, highest: 1100 },
};

/** NaN fails both comparisons. */
export function isPlausible(quantity: keyof typeof RANGES, value: number | undefined): value is number {
  if (value === undefined) return false;
  const { lowest, highest } = RANGES[quantity];
  return value >= lowest && value <= highest;
}

/** Tasmota reports a sensor that is starting or silent as 0 ppm and 0 °C, which would look like frost. */
export function isBlank(sample: Sample): boolean {
  return sample.co2 === 0 && sample.temperature === 0;
}

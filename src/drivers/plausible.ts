import type { Sample } from './sample.ts';

/** Tests a value against what air can be like. One outside its range is a sensor's fault. */
export const isPlausible = {
  // Outdoor air holds over 400 ppm, so much less is a fault and not clean air.
  co2: between(250, 40_000),
  // The top is under 85 °C, which a DS18B20 gives at power-on.
  temperature: between(-60, 70),
  humidity: between(0, 100),
  pm25: between(0, 5000),
  wind: between(0, 120),
  windDirection: between(0, 360),
  // A pyranometer reads a little under zero at night, and bright cloud can add to a clear sky.
  sun: between(-30, 1800),
  pressure: between(500, 1100),
};

/** NaN fails both comparisons. */
function between(min: number, max: number): (value: number | undefined) => value is number {
  return (value): value is number => value !== undefined && value >= min && value <= max;
}

/** Tasmota reports a sensor that is starting or silent as 0 ppm and 0 °C, which would look like frost. */
export function isBlank(sample: Sample): boolean {
  return sample.co2 === 0 && sample.temperature === 0;
}

import { clamp } from '../common/numbers.ts';
import { isBlank, isPlausible } from './plausible.ts';
import { holdsValue, type Sample } from './sample.ts';
import type { Adjustments } from './sensor-options.ts';

/**
 * Applies a sensor's `offsets` and `ignore`, and returns nothing if that leaves nothing.
 * A fault value is passed on as it came, so that no offset makes a reading of it.
 */
export function adjust(sample: Sample, { offsets, ignore }: Adjustments): Sample | undefined {
  if (isBlank(sample)) return sample;
  const { co2Ppm = 0, temperatureC = 0, humidityPercent = 0 } = offsets ?? {};
  const adjusted = { ...sample };
  if (isPlausible.co2(sample.co2)) adjusted.co2 = sample.co2 + co2Ppm;
  if (isPlausible.temperature(sample.temperature)) adjusted.temperature = sample.temperature + temperatureC;
  if (isPlausible.humidity(sample.humidity))
    adjusted.humidity = clamp(sample.humidity + humidityPercent, 0, 100);
  for (const quantity of ignore ?? []) delete adjusted[quantity];
  return holdsValue(adjusted) || !holdsValue(sample) ? adjusted : undefined;
}

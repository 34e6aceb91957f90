import { roundTo } from '../common/numbers.ts';
import type { Sample } from '../drivers/sample.ts';
import { pipe } from '../oplets/basic.ts';
import { slidingMedian } from '../oplets/median.ts';
import type { Oplet } from '../oplets/oplet.ts';

/** Outdoor air holds over 400 ppm, so much less is a fault and not clean air. */
const LOWEST_CO2_PPM = 250;
const SIGNIFICANT_CO2_PPM = 50;
const SIGNIFICANT_TEMPERATURE_K = 0.3;

/** NaN fails both comparisons. */
function within(value: number | undefined, lowest: number, highest: number): number | undefined {
  return value !== undefined && value >= lowest && value <= highest ? value : undefined;
}

/** Keeps the plausible values of a sample, or nothing if there are none. */
export function curate(sample: Sample): Sample | undefined {
  // Tasmota reports a sensor that is starting or silent as 0 ppm and 0 °C, which would look like frost.
  const isBlank = sample.co2 === 0 && sample.temperature === 0;
  const co2 = within(sample.co2, LOWEST_CO2_PPM, 40_000);
  // The top is under 85 °C, which a DS18B20 gives at power-on.
  const temperature = isBlank ? undefined : within(sample.temperature, -60, 70);
  const humidity = isBlank ? undefined : within(sample.humidity, 0, 100);
  const pm25 = within(sample.pm25, 0, 5000);
  const wind = within(sample.wind, 0, 120);
  const { rain, fire, armed } = sample;
  const isEmpty = (co2 ?? temperature ?? humidity ?? pm25 ?? wind ?? rain ?? fire ?? armed) === undefined;
  return isEmpty ? undefined : { co2, temperature, humidity, pm25, wind, rain, fire, armed };
}

/** Drops lone spikes in CO2 and temperature. Safety inputs pass untouched, since they must not wait. */
export function despike(medianOf: number): Oplet<Sample, Sample> {
  return pipe((emit) => {
    if (medianOf === 1) return emit;
    const co2Median = slidingMedian(medianOf);
    const temperatureMedian = slidingMedian(medianOf);
    return (sample) => {
      const co2 = sample.co2 === undefined ? undefined : co2Median(sample.co2);
      const temperature =
        sample.temperature === undefined ? undefined : temperatureMedian(sample.temperature);
      emit({ ...sample, co2, temperature });
    };
  });
}

/** Whether the air has changed enough to decide at once, without waiting for the cycle. */
export function isSignificant(air: Sample, lastDecided: Sample): boolean {
  return (
    differs(air.co2, lastDecided.co2, SIGNIFICANT_CO2_PPM) ||
    differs(air.temperature, lastDecided.temperature, SIGNIFICANT_TEMPERATURE_K)
  );
}

function differs(value: number | undefined, last: number | undefined, by: number): boolean {
  return value === undefined || last === undefined
    ? value !== last
    : roundTo(Math.abs(value - last), 100) >= by;
}

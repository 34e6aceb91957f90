import { roundTo } from '../common/numbers.ts';
import { isBlank, isPlausible } from '../drivers/plausible.ts';
import type { Sample } from '../drivers/sample.ts';
import { pipe } from '../oplets/basic.ts';
import { slidingMedian } from '../oplets/median.ts';
import type { Oplet } from '../oplets/oplet.ts';
import { Stage } from '../oplets/stage.ts';
import type { CheckedQuantity } from './sensor-health.ts';

const SIGNIFICANT_CO2_PPM = 50;
const SIGNIFICANT_TEMPERATURE_K = 0.3;

/** Keeps the plausible values of a sample, or nothing if there are none. */
export function curate(sample: Sample): Sample | undefined {
  const hasAir = !isBlank(sample);
  const co2 = isPlausible.co2(sample.co2) ? sample.co2 : undefined;
  const temperature = hasAir && isPlausible.temperature(sample.temperature) ? sample.temperature : undefined;
  const humidity = hasAir && isPlausible.humidity(sample.humidity) ? sample.humidity : undefined;
  const pm25 = isPlausible.pm25(sample.pm25) ? sample.pm25 : undefined;
  const wind = isPlausible.wind(sample.wind) ? sample.wind : undefined;
  const windDirection = isPlausible.windDirection(sample.windDirection) ? sample.windDirection : undefined;
  const sun = isPlausible.sun(sample.sun) ? Math.max(0, sample.sun) : undefined;
  const { pressure, rain, fire, armed, windAlarm, windowOpen, button, batteryLow } = sample;
  const measured = co2 ?? temperature ?? humidity ?? pm25 ?? wind ?? windDirection ?? sun ?? pressure;
  if ((measured ?? rain ?? fire ?? armed ?? windAlarm ?? windowOpen ?? button ?? batteryLow) === undefined)
    return undefined;
  return {
    co2,
    temperature,
    humidity,
    pm25,
    wind,
    windDirection,
    sun,
    pressure,
    rain,
    fire,
    armed,
    windAlarm,
    windowOpen,
    button,
    batteryLow,
  };
}

interface CurationListener {
  onImplausible(quantity: CheckedQuantity): void;
  /** Nothing was left of a sample. */
  onEmpty(): void;
}

/** Curates one sensor's samples, and tells of what it drops. */
export class Curation extends Stage<Sample, Sample> {
  constructor(private readonly listener: CurationListener) {
    super();
  }

  accept(sample: Sample): void {
    const curated = curate(sample);
    if (sample.co2 !== curated?.co2) this.listener.onImplausible('co2');
    if (sample.temperature !== curated?.temperature) this.listener.onImplausible('temperature');
    if (curated) this.emit(curated);
    else this.listener.onEmpty();
  }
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

/** Passes the air on only if it has changed enough to decide at once, without waiting for the cycle. */
export class Compression extends Stage<Sample, Sample> {
  lastDecided: Sample = {};

  accept(air: Sample): void {
    const { co2, temperature } = this.lastDecided;
    if (
      differs(air.co2, co2, SIGNIFICANT_CO2_PPM) ||
      differs(air.temperature, temperature, SIGNIFICANT_TEMPERATURE_K)
    )
      this.emit(air);
  }
}

function differs(value: number | undefined, last: number | undefined, by: number): boolean {
  return value === undefined || last === undefined
    ? value !== last
    : roundTo(Math.abs(value - last), 100) >= by;
}

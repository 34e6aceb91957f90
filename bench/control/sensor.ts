import type { Random } from '../../src/simulation/random.ts';
import type { RoomModel } from '../../src/simulation/room-model.ts';

export interface SensorTraits {
  everyMinutes: number;
  co2LagMinutes: number;
  co2NoisePpm: number;
  co2OffsetPpm: number;
  temperatureLagMinutes: number;
  temperatureNoiseK: number;
}

export function drawSensorTraits(random: Random): SensorTraits {
  return {
    everyMinutes: random.pick([1, 1, 1, 1, 5, 15]),
    co2LagMinutes: random.between(1, 4),
    co2NoisePpm: random.between(5, 20),
    co2OffsetPpm: random.between(-25, 25),
    temperatureLagMinutes: random.between(1, 6),
    temperatureNoiseK: random.between(0.02, 0.1),
  };
}

/** Two standard normal values a minute: one for CO2, and one for temperature. */
export function drawSensorNoise(random: Random, minutes: number): Float32Array {
  return new Float32Array(2 * minutes).map(() => random.normal());
}

/** A room's sensor, with lag, noise and offset. It gives `undefined` between its readings. */
export class RoomSensor {
  private sensedPpm: number;
  private sensedC: number;

  constructor(
    private readonly traits: SensorTraits,
    private readonly noise: Float32Array,
    private readonly model: RoomModel,
  ) {
    this.sensedPpm = model.co2Ppm;
    this.sensedC = model.temperatureC;
  }

  co2At(minute: number): number | undefined {
    const { everyMinutes, co2OffsetPpm, co2NoisePpm } = this.traits;
    if (minute % everyMinutes !== 0) return undefined;
    return Math.round(this.sensedPpm + co2OffsetPpm + co2NoisePpm * (this.noise[2 * minute] ?? 0));
  }

  temperatureAt(minute: number): number | undefined {
    const { everyMinutes, temperatureNoiseK } = this.traits;
    if (minute % everyMinutes !== 0) return undefined;
    return Math.round(10 * (this.sensedC + temperatureNoiseK * (this.noise[2 * minute + 1] ?? 0))) / 10;
  }

  /** Follows the true air for one minute. */
  follow(): void {
    this.sensedPpm += (this.model.co2Ppm - this.sensedPpm) / (this.traits.co2LagMinutes + 0.5);
    this.sensedC += (this.model.temperatureC - this.sensedC) / (this.traits.temperatureLagMinutes + 0.5);
  }
}

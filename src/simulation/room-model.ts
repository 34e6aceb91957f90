import type { Air } from '../drivers/emulation.ts';
import type { Weather } from './weather.ts';

export const AIR_JOULES_PER_M3_K = 1206;
/** The thermal steps are explicit, and stay accurate up to this length. */
export const MAX_STEP_SECONDS = 60;

export interface Physics {
  volumeM3: number;
  outdoorCo2Ppm: number;
  /** The air with the furniture that follows it. */
  airJoulesPerK: number;
  massJoulesPerK: number;
  airToMassWattsPerK: number;
  airToOutdoorWattsPerK: number;
  massToOutdoorWattsPerK: number;
  leakAirChangesPerHour: number;
  radiatorWatts: number;
  radiatorLagSeconds: number;
  /** The free area when fully open. At position p it is this times p to the power `windowExponent`. */
  windowAreaM2: number;
  windowExponent: number;
  windowHeightM: number;
  /** How much wind, and mere turbulence, drive air through it. 1 is as published. */
  windEffect: number;
  turbulenceEffect: number;
  /** Sun that gets in, as an area facing the sky. */
  sunAreaM2: number;
  fanM3PerSecond: number;
  fanHeatRecovery: number;
  personCo2M3PerSecond: number;
  personWatts: number;
}

export interface ModelInputs {
  opening: number;
  /** The share of full power that the valve lets through. */
  heat: number;
  fan: number;
  people: number;
  weather: Weather;
}

/** A room of middling weight and insulation, three metres high, with one outside wall. */
export function typicalPhysics(volumeM3: number): Physics {
  const floorM2 = volumeM3 / 3;
  return {
    volumeM3,
    outdoorCo2Ppm: 420,
    airJoulesPerK: 5 * AIR_JOULES_PER_M3_K * volumeM3,
    massJoulesPerK: 165_000 * floorM2,
    airToMassWattsPerK: 12 * floorM2,
    airToOutdoorWattsPerK: 0.5 * floorM2,
    massToOutdoorWattsPerK: 0.3 * floorM2,
    leakAirChangesPerHour: 0.2,
    radiatorWatts: 90 * floorM2,
    radiatorLagSeconds: 900,
    windowAreaM2: 0.04 * floorM2,
    windowExponent: 0.8,
    windowHeightM: 1,
    windEffect: 1,
    turbulenceEffect: 1,
    sunAreaM2: 0.03 * floorM2,
    fanM3PerSecond: 0,
    fanHeatRecovery: 0,
    personCo2M3PerSecond: 3.8e-6,
    personWatts: 75,
  };
}

/** One well-mixed room: a CO2 balance, and temperatures for the air and for the walls and floor. */
export class RoomModel implements Air {
  co2Ppm: number;
  /** Moisture is not modelled. */
  readonly humidityPercent = 45;
  private massC: number;
  private radiatorWatts = 0;

  constructor(
    readonly physics: Physics,
    public temperatureC: number,
  ) {
    this.massC = temperatureC;
    this.co2Ppm = physics.outdoorCo2Ppm;
  }

  step(seconds: number, { opening, heat, fan, people, weather }: ModelInputs): void {
    const { physics } = this;
    const fanM3PerSecond = fan * physics.fanM3PerSecond;
    const airflowM3PerSecond = this.airflowM3PerSecond(opening, weather) + fanM3PerSecond;
    const kept = Math.exp((-airflowM3PerSecond * seconds) / physics.volumeM3);
    const steadyPpm =
      physics.outdoorCo2Ppm + (1e6 * people * physics.personCo2M3PerSecond) / airflowM3PerSecond;
    this.co2Ppm = steadyPpm + (this.co2Ppm - steadyPpm) * kept;

    this.radiatorWatts +=
      ((heat * physics.radiatorWatts - this.radiatorWatts) * seconds) /
      (physics.radiatorLagSeconds + seconds / 2);
    const gainWatts = this.radiatorWatts + people * physics.personWatts;
    const sunWatts = weather.sunWattsPerM2 * physics.sunAreaM2;
    const toMassWatts = physics.airToMassWattsPerK * (this.temperatureC - this.massC);
    const lossWattsPerK =
      physics.airToOutdoorWattsPerK +
      (airflowM3PerSecond - fanM3PerSecond * physics.fanHeatRecovery) * AIR_JOULES_PER_M3_K;
    // A third of the gains, and most of the sun, reach the walls as radiation.
    const airWatts =
      (gainWatts * 2) / 3 +
      sunWatts / 5 -
      toMassWatts -
      lossWattsPerK * (this.temperatureC - weather.temperatureC);
    const massWatts =
      gainWatts / 3 +
      (sunWatts * 4) / 5 +
      toMassWatts -
      physics.massToOutdoorWattsPerK * (this.massC - weather.temperatureC);
    // The loss is taken half implicitly, so that a huge window in a tiny room cannot overshoot.
    this.temperatureC += (airWatts * seconds) / (physics.airJoulesPerK + (lossWattsPerK * seconds) / 2);
    this.massC += (massWatts * seconds) / physics.massJoulesPerK;
  }

  /** Leakage, plus de Gids and Phaff's formula for openings on one side. */
  airflowM3PerSecond(opening: number, weather: Weather): number {
    const { physics } = this;
    const leak = (physics.leakAirChangesPerHour * physics.volumeM3) / 3600;
    if (opening === 0) return leak;
    const buoyancy = 0.0035 * physics.windowHeightM * Math.abs(this.temperatureC - weather.temperatureC);
    const speedMetresPerSecond = Math.sqrt(
      0.001 * physics.windEffect * weather.windMetresPerSecond ** 2 +
        buoyancy +
        0.01 * physics.turbulenceEffect,
    );
    return leak + (physics.windowAreaM2 * opening ** physics.windowExponent * speedMetresPerSecond) / 2;
  }
}

/** Walls and leaks lose about as much heat as this many air changes an hour. */
const FABRIC_PER_HOUR = 1;
/** People's heat, for each ppm an hour of their CO2, and that of sun and lights. Both are in air changes an hour times kelvin. */
const PEOPLE_GAIN = 0.016;
const OTHER_GAINS = 2;
/** The load that full heat meets, until the room has seen better. A classroom's radiator is sized for its airing too. */
const DEFAULT_FULL_LOAD = 58;
const DEFAULT_CLASSROOM_FULL_LOAD = 75;
/** The default counts for as much as this many load-hours of evidence. */
const PRIOR_LOAD_HOURS = 20;
const MEMORY_HOURS = 72;

/** How much heat the room has lately needed for its load. It stands in for a thermometer that fails. */
export interface HeatDemand {
  heatHours: number;
  loadHours: number;
}

export const NO_HEAT_DEMAND: HeatDemand = { heatHours: 0, loadHours: 0 };

/** The heat that a room loses beyond its gains, in air changes an hour times kelvin. */
export function heatLoad(warmerK: number, airPerHour: number, sourcePpmPerHour: number): number {
  return (FABRIC_PER_HOUR + airPerHour) * warmerK - PEOPLE_GAIN * sourcePpmPerHour - OTHER_GAINS;
}

export function learnHeatDemand(
  before: HeatDemand,
  heatShare: number,
  load: number,
  hours: number,
): HeatDemand {
  const forgettingFactor = 1 - hours / MEMORY_HOURS;
  return {
    heatHours: forgettingFactor * before.heatHours + heatShare * hours,
    loadHours: forgettingFactor * before.loadHours + Math.max(0, load) * hours,
  };
}

/** The share of full heat that meets a load. */
export function heatShareFor(
  { heatHours, loadHours }: HeatDemand,
  load: number,
  hasTimetable: boolean,
): number {
  const priorHeatHours = PRIOR_LOAD_HOURS / (hasTimetable ? DEFAULT_CLASSROOM_FULL_LOAD : DEFAULT_FULL_LOAD);
  return (Math.max(0, load) * (heatHours + priorHeatHours)) / (loadHours + PRIOR_LOAD_HOURS);
}

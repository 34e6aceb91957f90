import * as fitted from '../fitted.ts';

/** A wall answers at some speed between these time constants, as a blend of the two. */
export const LIGHT_MASS_HOURS = 2;
export const HEAVY_MASS_HOURS = 10;

/** Most of the sun falls on the floor, which gives it to the air with this time constant. */
const SLOW_SUN_HOURS = 3.5;

/** The heat capacity of air, a physical value. */
export const AIR_KWH_PER_M3_K = 0.000_335;

/** How a room warms and cools: what each influence adds to the air's temperature, in K/h. */
export interface ThermalModel {
  /** The radiator adds these at full heat. */
  quickHeat: number;
  slowHeat: number;
  /** These are for each kelvin by which the walls, or the outdoors, are warmer. */
  lightMass: number;
  heavyMass: number;
  envelope: number;
  /** This is for each kelvin outdoors and each air change per hour. */
  airing: number;
  /** This is for people who add 1000 ppm an hour. */
  people: number;
  /** These are for 1 kW/m² of sun on the glass. */
  quickSun: number;
  slowSun: number;
  /** The bias is what the others miss, day in and day out. */
  steady: number;
}

/** The heat now in the air, the radiator and the walls. */
export interface ThermalState {
  airC: number;
  quickHeat: number;
  slowHeat: number;
  lightMassC: number;
  heavyMassC: number;
  slowSunKwPerM2: number;
  /** What the model misses just now, such as an open door, in K/h. It fades. */
  disturbance: number;
}

export interface ThermalInputs {
  heat: number;
  outdoorC: number;
  /** Outdoor air that comes in unwarmed. */
  airPerHour: number;
  sourcePpmPerHour: number;
  sunKwPerM2: number;
}

/** Inputs for a plan to fill in at each step. */
export function blankInputs(): ThermalInputs {
  return { heat: 0, outdoorC: 0, airPerHour: 0, sourcePpmPerHour: 0, sunKwPerM2: 0 };
}

export function equilibriumAt(airC: number): ThermalState {
  return {
    airC,
    quickHeat: 0,
    slowHeat: 0,
    lightMassC: airC,
    heavyMassC: airC,
    slowSunKwPerM2: 0,
    disturbance: 0,
  };
}

/** The copy is written out, since copies made by spreading come in many shapes, which slows every step of a forecast. */
export function copyOf(heat: ThermalState, airC = heat.airC, disturbance = heat.disturbance): ThermalState {
  const { quickHeat, slowHeat, lightMassC, heavyMassC, slowSunKwPerM2 } = heat;
  return { airC, quickHeat, slowHeat, lightMassC, heavyMassC, slowSunKwPerM2, disturbance };
}

/** How quickly the air gives up a difference, per hour. */
export function settlingPerHour(warmth: ThermalModel, airPerHour: number): number {
  return warmth.lightMass + warmth.heavyMass + warmth.envelope + warmth.airing * airPerHour;
}

/** The heat that warms the air by a kelvin. Outdoor air costs a known heat, so all else can be measured against it. */
export function kwhPerKelvin({ airing }: ThermalModel, volumeM3: number): number {
  return (volumeM3 * AIR_KWH_PER_M3_K) / Math.max(airing, 0.1);
}

export function heatingKilowatts(warmth: ThermalModel, volumeM3: number): number {
  return (warmth.quickHeat + warmth.slowHeat) * kwhPerKelvin(warmth, volumeM3);
}

/** The heat that 1 kW/m² of sun on the glass brings, which is an area. */
export function solarApertureM2(warmth: ThermalModel, volumeM3: number): number {
  return (warmth.quickSun + warmth.slowSun) * kwhPerKelvin(warmth, volumeM3);
}

/** The share of the way that a first-order lag covers in one step. */
export function approach(hours: number, lagHours: number): number {
  return Math.min(1, hours / (lagHours + hours / 2));
}

/** Moves `heat` on in place, since forecasts take many steps. Returns the hours for which the inputs acted. */
export function stepHeat(
  warmth: ThermalModel,
  heat: ThermalState,
  inputs: ThermalInputs,
  hours: number,
): number {
  const { outdoorC, airPerHour } = inputs;
  const quickStep = (inputs.heat - heat.quickHeat) * approach(hours, fitted.QUICK_HEAT_HOURS);
  const slowStep = (inputs.heat - heat.slowHeat) * approach(hours, fitted.SLOW_HEAT_HOURS);
  const kelvinPerHour =
    warmth.quickHeat * (heat.quickHeat + quickStep / 2) +
    warmth.slowHeat * (heat.slowHeat + slowStep / 2) +
    warmth.lightMass * (heat.lightMassC - heat.airC) +
    warmth.heavyMass * (heat.heavyMassC - heat.airC) +
    (warmth.envelope + warmth.airing * airPerHour) * (outdoorC - heat.airC) +
    (warmth.people * inputs.sourcePpmPerHour) / 1000 +
    warmth.quickSun * inputs.sunKwPerM2 +
    warmth.slowSun * heat.slowSunKwPerM2 +
    warmth.steady +
    heat.disturbance;
  const actingHours = hours / (1 + (settlingPerHour(warmth, airPerHour) * hours) / 2);
  heat.lightMassC += ((heat.airC - heat.lightMassC) * hours) / LIGHT_MASS_HOURS;
  heat.heavyMassC += ((heat.airC - heat.heavyMassC) * hours) / HEAVY_MASS_HOURS;
  heat.airC += kelvinPerHour * actingHours;
  heat.quickHeat += quickStep;
  heat.slowHeat += slowStep;
  heat.slowSunKwPerM2 += (inputs.sunKwPerM2 - heat.slowSunKwPerM2) * approach(hours, SLOW_SUN_HOURS);
  heat.disturbance -= (heat.disturbance * hours) / fitted.DISTURBANCE_HOURS;
  return actingHours;
}

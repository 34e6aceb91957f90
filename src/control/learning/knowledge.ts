import * as v from 'valibot';
import { roundTo } from '../../common/numbers.ts';
import type { RoomSettings } from '../conditions.ts';
import { type Airflow, DEFAULT_AIRFLOW, DEFAULT_OUTDOOR_C } from './airflow.ts';
import { type Habits, NO_HABITS } from './habits.ts';
import { type HeatDemand, NO_HEAT_DEMAND } from './heat-demand.ts';
import { DEFAULT_FIT, type ThermalFit } from './thermal-filter.ts';
import { equilibriumAt, heatingKilowatts, stepHeat } from './thermal-model.ts';

/** All that a room has learned. Its size is fixed, and every part starts from a value that is safe to act on. */
export interface Knowledge {
  airflow: Airflow;
  habits: Habits;
  fit: ThermalFit;
  heatDemand: HeatDemand;
}

export const NO_KNOWLEDGE: Knowledge = {
  airflow: DEFAULT_AIRFLOW,
  habits: NO_HABITS,
  fit: DEFAULT_FIT,
  heatDemand: NO_HEAT_DEMAND,
};

const finite = v.pipe(v.number(), v.finite());

/** A schema for values of the example's shape: the same keys, lists as long, and finite numbers. */
function shapedLike(example: unknown): v.GenericSchema {
  if (Array.isArray(example)) return v.pipe(v.array(finite), v.length(example.length));
  if (typeof example === 'number') return finite;
  return v.object(
    Object.fromEntries(Object.entries(example as object).map(([key, part]) => [key, shapedLike(part)])),
  );
}

const knowledgeSchema = shapedLike(NO_KNOWLEDGE);

/** Reads saved knowledge, unless it is not whole. Earlier releases saved no heat demand. */
export function knowledgeFrom(saved: unknown): Knowledge | undefined {
  const result = v.safeParse(knowledgeSchema, { heatDemand: NO_HEAT_DEMAND, ...(saved as object) });
  return result.success ? (result.output as Knowledge) : undefined;
}

/** What a room has learned, in the terms that people use. */
export interface Learned {
  /** This is for the fully open window, at 12 K and 3.5 m/s. */
  windowAirChangesPerHour: number | null;
  leakAirChangesPerHour: number;
  /** This is the typical source with people in. */
  co2LitresPerHour: number;
  heatingKw: number | null;
  /** The time from setback to comfort, at 8 °C outdoors. It is `null` if it would take over a day. */
  warmUpMinutes: number | null;
}

export function summarise({ airflow, habits, fit }: Knowledge, settings: RoomSettings): Learned {
  const { volumeM3, window, hasHeating } = settings;
  return {
    windowAirChangesPerHour: window && !window.isManual ? roundTo(airflow.openPerHour, 10) : null,
    leakAirChangesPerHour: roundTo(airflow.leakPerHour, 100),
    co2LitresPerHour: Math.round((habits.usualPpmPerHour * volumeM3) / 1000),
    heatingKw: hasHeating ? roundTo(heatingKilowatts(fit.warmth, volumeM3), 10) : null,
    warmUpMinutes: hasHeating ? warmUpMinutes(fit, settings) : null,
  };
}

function warmUpMinutes({ warmth }: ThermalFit, { comfort }: RoomSettings): number | null {
  const heat = equilibriumAt(comfort.setbackC);
  const inputs = { heat: 1, outdoorC: DEFAULT_OUTDOOR_C, airPerHour: 0, sourcePpmPerHour: 0 };
  for (let minutes = 0; minutes <= 24 * 60; minutes += 5) {
    if (heat.airC >= comfort.heatToC) return minutes;
    stepHeat(warmth, heat, inputs, 5 / 60);
  }
  return null;
}

import * as v from 'valibot';
import { roundTo } from '../../common/numbers.ts';
import type { RoomSettings } from '../conditions.ts';
import { type Airflow, DEFAULT_AIRFLOW, DEFAULT_OUTDOOR_C, knowsWindow, weatherDrive } from './airflow.ts';
import { FAN_SHARES, knowsFactor, NO_FACTORS, WIND_EFFECTS } from './airflow-factors.ts';
import { type Habits, NO_HABITS } from './habits.ts';
import { type HeatDemand, NO_HEAT_DEMAND } from './heat-demand.ts';
import { DEFAULT_FIT, knowsHeating, knowsSun, type ThermalFit, withSun } from './thermal-filter.ts';
import { blankInputs, equilibriumAt, heatingKilowatts, solarApertureM2, stepHeat } from './thermal-model.ts';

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

/** This is two or three school days, after which a twentieth of the starting source is left. */
const MIN_SLOTS_SEEN = 100;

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

/** Reads saved knowledge, unless it is not whole. A part that an earlier release did not save starts from its default. */
export function knowledgeFrom(saved: unknown): Knowledge | undefined {
  const { airflow, habits, fit, heatDemand = NO_HEAT_DEMAND } = (saved ?? {}) as Partial<Knowledge>;
  const result = v.safeParse(knowledgeSchema, {
    airflow: airflow && { ...NO_FACTORS, ...airflow },
    habits,
    fit: fit && withSun(fit),
    heatDemand,
  });
  return result.success ? (result.output as Knowledge) : undefined;
}

/** What a room has learned, in the terms that people use. */
export interface Learned {
  /** This is for the fully open window, at 12 K and 3.5 m/s. */
  windowAirChangesPerHour: number | null;
  /** These are the same with the wind straight at the window, and straight from behind. They need its `facing`. */
  windwardAirChangesPerHour: number | null;
  leewardAirChangesPerHour: number | null;
  leakAirChangesPerHour: number;
  /** This is what the fan, or the room's share of an air unit, really delivers at full speed. */
  fanM3PerHour: number | null;
  /** The sun on the wall, times this, is the heat that it brings. It needs a `facing`. */
  solarApertureM2: number | null;
  /** This is the typical source with people in. */
  co2LitresPerHour: number;
  heatingKw: number | null;
  /** The time from setback to comfort, at 8 °C outdoors. It is `null` if it would take over a day. */
  warmUpMinutes: number | null;
}

export function summarise({ airflow, habits, fit }: Knowledge, settings: RoomSettings): Learned {
  const { volumeM3, window, fan, walls, hasHeating } = settings;
  const hasFacing = walls.some(({ facingDegrees }) => facingDegrees !== undefined);
  const inWind = (windward: number): number | null =>
    window && !window.isManual && hasFacing
      ? roundTo(
          airflow.openPerHour *
            weatherDrive(undefined, undefined, undefined, windward * airflow.windEffect.mean),
          10,
        )
      : null;
  return {
    windowAirChangesPerHour: window && !window.isManual ? roundTo(airflow.openPerHour, 10) : null,
    windwardAirChangesPerHour: inWind(1),
    leewardAirChangesPerHour: inWind(-1),
    leakAirChangesPerHour: roundTo(airflow.leakPerHour, 100),
    fanM3PerHour: fan ? Math.round(fan.airPerHour * airflow.fanShare.mean * volumeM3) : null,
    solarApertureM2: hasFacing ? roundTo(solarApertureM2(fit.warmth, volumeM3), 10) : null,
    co2LitresPerHour: Math.round((habits.usualPpmPerHour * volumeM3) / 1000),
    heatingKw: hasHeating ? roundTo(heatingKilowatts(fit.warmth, volumeM3), 10) : null,
    warmUpMinutes: hasHeating ? warmUpMinutes(fit, settings) : null,
  };
}

/** Lists the values that still owe more to where every room starts than to this room. */
export function guessesIn({ airflow, habits, fit }: Knowledge): (keyof Learned)[] {
  const hasSeenUse = habits.daysSeen.reduce((sum, days) => sum + days, 0) >= MIN_SLOTS_SEEN;
  const knowsWind = knowsWindow(airflow) && knowsFactor(WIND_EFFECTS, airflow.windEffect);
  const isKnown: Record<keyof Learned, boolean> = {
    windowAirChangesPerHour: knowsWindow(airflow),
    leakAirChangesPerHour: hasSeenUse && airflow.leakPerHour !== DEFAULT_AIRFLOW.leakPerHour,
    windwardAirChangesPerHour: knowsWind,
    leewardAirChangesPerHour: knowsWind,
    fanM3PerHour: knowsFactor(FAN_SHARES, airflow.fanShare),
    solarApertureM2: knowsSun(fit),
    co2LitresPerHour: hasSeenUse,
    heatingKw: knowsHeating(fit),
    warmUpMinutes: knowsHeating(fit),
  };
  return (Object.keys(isKnown) as (keyof Learned)[]).filter((key) => !isKnown[key]);
}

function warmUpMinutes({ warmth }: ThermalFit, { comfort }: RoomSettings): number | null {
  const heat = equilibriumAt(comfort.setbackC);
  const inputs = { ...blankInputs(), heat: 1, outdoorC: DEFAULT_OUTDOOR_C };
  for (let minutes = 0; minutes <= 24 * 60; minutes += 5) {
    if (heat.airC >= comfort.heatToC) return minutes;
    stepHeat(warmth, heat, inputs, 5 / 60);
  }
  return null;
}

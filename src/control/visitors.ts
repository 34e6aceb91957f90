import { MINUTE_MS } from '../time/clock.ts';
import { type Conditions, humidityAt, type RoomSettings, type UsePeriod } from './conditions.ts';
import type { Observation } from './learning/observer.ts';

/** Visitors show as CO2 that has climbed in several readings over some minutes, which no lone spike does. */
const RISE_UNDER_LIMIT_PPM = 200;
const RISE_PPM = 30;
/** The lowest reading of an hour lies well under the rest, so a noisy sensor must climb by this multiple of its noise besides. */
const RISE_PER_NOISE = 2.5;
const RISE_READINGS = 3;
/** A slow sensor must not keep a crowd waiting, so two readings do if each climbs this much. */
const STEEP_RISE_PPM = 150;
const RISE_MS = 6 * MINUTE_MS;
const RISE_FORGOTTEN_MS = 60 * MINUTE_MS;
/** They have gone when CO2 is this far under the limit, or their source has been gone for a while. */
const GONE_UNDER_LIMIT_PPM = 400;
const GONE_MS = 15 * MINUTE_MS;
/** A sensor that reads high looks like people while the window is open, so they must show themselves again. */
const MAX_STAY_MS = 120 * MINUTE_MS;
/** While they keep CO2 near the limit, they are given a whole evening. */
const MAX_STUFFY_STAY_MS = 300 * MINUTE_MS;
/** With no CO2, breath shows as water in the air, in points of humidity at 20 °C. Sun draws water from the walls too, but it lifts no relative humidity. */
const BREATH_WATER_PERCENT = 7;
const BREATH_HUMIDITY_PERCENT = 3;
const BLIND_STAY_MS = 60 * MINUTE_MS;

/** What a room plans for while it has visitors. */
export const VISIT: UsePeriod = { minutesUntil: 0, minutesLong: 60 };

interface Rise {
  stage: 'suspected';
  fromPpm: number;
  sinceMs: number;
  readings: number;
  lastPpm: number;
  steepReadings: number;
}

/** The driest air of the last hour, in a room with no CO2 reading. */
interface DryAir {
  stage: 'dry';
  waterPercent: number;
  humidityPercent: number;
  sinceMs: number;
}

interface Stay {
  stage: 'here';
  cameAtMs: number;
  seenAtMs: number;
}

/** People in a room outside its timetable. */
export type Visit = Rise | DryAir | Stay;

export function followVisit(
  { airsAfterHours, comfort }: RoomSettings,
  conditions: Conditions,
  { air, knowledge }: Observation,
  before: Visit | undefined,
): Visit | undefined {
  const { nowMs, co2Ppm, use } = conditions;
  if (!airsAfterHours || use.minutesUntil === 0) return undefined;
  if (co2Ppm === undefined) return followBreath(conditions, before);
  if (before?.stage === 'dry') return undefined;
  if (before?.stage === 'here') {
    const minPpmPerHour = Math.max(100, knowledge.airflow.leakPerHour * comfort.co2Ppm);
    const areBreathing =
      co2Ppm > Math.max(500, comfort.co2Ppm - GONE_UNDER_LIMIT_PPM) &&
      (co2Ppm > comfort.co2Ppm + RISE_UNDER_LIMIT_PPM || (air?.source.ppmPerHour ?? 0) > minPpmPerHour);
    const maxStayMs = co2Ppm > comfort.co2Ppm - RISE_UNDER_LIMIT_PPM ? MAX_STUFFY_STAY_MS : MAX_STAY_MS;
    if (nowMs - before.cameAtMs < maxStayMs && (areBreathing || nowMs - before.seenAtMs < GONE_MS))
      return areBreathing ? { ...before, seenAtMs: nowMs } : before;
    // They may well still be there, so one steep rise will do to show them again.
    return { ...followRise(undefined, co2Ppm, nowMs, 0), steepReadings: 1 };
  }
  if (co2Ppm <= comfort.co2Ppm - RISE_UNDER_LIMIT_PPM) return before?.steepReadings ? before : undefined;
  const rise = followRise(before, co2Ppm, nowMs, air?.meanInnovationPpm ?? 0);
  const hasClimbed = rise.readings >= RISE_READINGS || rise.steepReadings >= 2;
  const haveArrived = hasClimbed && nowMs - rise.sinceMs >= RISE_MS;
  return haveArrived ? { stage: 'here', cameAtMs: nowMs, seenAtMs: nowMs } : rise;
}

/** Airing takes the water away again, so visitors must show themselves afresh each hour. */
function followBreath(
  { nowMs, humidityPercent, temperatureC }: Conditions,
  before: Visit | undefined,
): Visit | undefined {
  if (before?.stage === 'here' && nowMs - before.seenAtMs < BLIND_STAY_MS) return before;
  if (humidityPercent === undefined || temperatureC === undefined) return undefined;
  const waterPercent = humidityAt(20, humidityPercent, temperatureC);
  if (
    before?.stage !== 'dry' ||
    waterPercent < before.waterPercent ||
    nowMs - before.sinceMs > RISE_FORGOTTEN_MS
  )
    return { stage: 'dry', waterPercent, humidityPercent, sinceMs: nowMs };
  const haveArrived =
    waterPercent > before.waterPercent + BREATH_WATER_PERCENT &&
    humidityPercent > before.humidityPercent + BREATH_HUMIDITY_PERCENT;
  return haveArrived ? { stage: 'here', cameAtMs: nowMs, seenAtMs: nowMs } : before;
}

/** Counts the readings that stand clear above the lowest of the last hour. A fall starts the count again. */
function followRise(rise: Rise | undefined, co2Ppm: number, nowMs: number, noisePpm: number): Rise {
  if (!rise || co2Ppm < rise.fromPpm || nowMs - rise.sinceMs > RISE_FORGOTTEN_MS)
    return {
      stage: 'suspected',
      fromPpm: co2Ppm,
      sinceMs: nowMs,
      readings: 0,
      lastPpm: co2Ppm,
      steepReadings: 0,
    };
  // Some sensors send one measurement many times.
  if (co2Ppm === rise.lastPpm) return rise;
  return {
    ...rise,
    readings: co2Ppm > rise.fromPpm + RISE_PPM + RISE_PER_NOISE * noisePpm ? rise.readings + 1 : 0,
    steepReadings: co2Ppm > rise.lastPpm + STEEP_RISE_PPM ? rise.steepReadings + 1 : 0,
    lastPpm: co2Ppm,
  };
}

import type { CodedReason, HeatingClause } from '../language/codes.ts';
import { followAdvice, NO_ADVICE } from './advice.ts';
import { air } from './airing.ts';
import { type Authority, arbitrate, arbitrateHeating, isFrosty } from './authority.ts';
import { heatBlind } from './blind-heating.ts';
import type { Conditions, Mode, RoomSettings } from './conditions.ts';
import { followExcursions } from './excursions.ts';
import { followHeatLoss } from './heat-loss.ts';
import { heat, INITIAL_HEATING } from './heating.ts';
import { asDelivered, isHeatingSound, learn } from './learn.ts';
import type { Memory } from './memory.ts';
import { limitInUnknownWeather } from './minimum-air.ts';
import { findNeeds } from './needs.ts';
import { creditBms, describeHeating, reasonFor } from './reason.ts';
import { shade } from './shading.ts';
import { VISIT } from './visitors.ts';

export interface Decision {
  /** `undefined` means that the window must not be driven at all. */
  window: number | undefined;
  /** Each window goes to its share of `window`, within its own limits. Absent: all go to `window`. */
  paneShares?: readonly number[] | undefined;
  /** The speed of the room's own fan, and the speed that it asks of its air unit. */
  fan: number;
  /** The room asks for its air unit's bypass, which opens unless some room needs the heat recovery. */
  bypass: boolean;
  needsRecovery?: boolean | undefined;
  /** It runs from 0, up, to 1, down. `undefined` means that the shade must not be driven at all. */
  shade: number | undefined;
  heating: number;
  mode: Mode;
  reason: CodedReason;
  /** The authority that sets or limits the opening, if one does. */
  authority?: Authority | undefined;
  memory: Memory;
}

/**
 * The control law. It is pure, and works every output out afresh. Authority, highest first: fire input,
 * service lock, wind, security, rain and frost, occupant, air, comfort, energy.
 */
export function decide(rated: RoomSettings, conditions: Conditions, before: Memory): Decision {
  const settings = asDelivered(rated, conditions, before.observation.knowledge);
  const { observation, diagnosis } = learn(rated, settings, conditions, before);
  const needs = findNeeds(settings, conditions, observation, before.airing.outputs, before.needs);
  const frost = isFrosty(settings, conditions, before.frost);
  const likelyPpm = Math.max(
    conditions.co2Ppm ?? before.airing.blind?.estimatedPpm ?? 0,
    observation.air?.source.co2Ppm ?? 0,
  );
  const unknownWeatherLimit = limitInUnknownWeather(
    settings,
    conditions,
    likelyPpm,
    before.unknownWeatherLimit,
  );
  const arbitration = arbitrate(settings, conditions, frost, unknownWeatherLimit?.opening);
  const { limits, isLocked } = arbitration;
  const inputs = { settings, conditions, observation, needs, advice: before.advice, limits };
  const aired = air(inputs, before.airing);
  const isBoosted = conditions.isBoosted === true && limits.mayRunFan && !frost;
  const airing = isBoosted ? { ...aired, outputs: { ...aired.outputs, fan: 1 } } : aired;
  const { opening, fan } = airing.outputs;

  const isManual = settings.window?.isManual === true;
  const motorised = {
    opening: isManual ? 0 : opening,
    fan: Math.max(fan, conditions.airUnit?.othersSpeed ?? 0),
  };
  const asUsed = needs.hasVisitors ? { ...conditions, use: VISIT } : conditions;
  const planned = settings.hasHeating
    ? heat(settings, asUsed, observation, motorised, isManual ? 0 : limits.maxOpening, before.heating)
    : undefined;
  // Outside the timetable, advice to open may reach nobody, and blind heat for it would overheat a shut room.
  const countedOn = needs.hasVisitors ? motorised : airing.outputs;
  const heating = settings.hasHeating
    ? arbitrateHeating(
        settings,
        asUsed,
        frost,
        planned ?? heatBlind(settings, asUsed, observation, countedOn),
      )
    : undefined;
  const advice = isManual
    ? followAdvice(before.advice, opening, conditions, observation.knowledge.airflow.leakPerHour)
    : NO_ADVICE;

  const shading = shade(inputs, before.shading);
  const by = arbitration.by?.isSoft && opening < limits.maxOpening ? undefined : arbitration.by;
  const reason = reasonFor(
    settings,
    conditions,
    airing,
    limits.minimumFor && opening > 0 ? undefined : by,
    heating && describeHeating(conditions, heating),
  );
  if (shading) reason.shade = shading.reason;
  if (isBoosted) reason.fan = ['boosted'];
  return {
    window: isLocked || !settings.window ? undefined : opening,
    fan,
    paneShares: observation.facades.paneShares,
    bypass: needs.cooling.wantsBypass,
    needsRecovery: needs.cooling.needsRecovery,
    shade: shading?.position,
    heating: heating?.level ?? 0,
    mode:
      frost || (shading?.position ?? 0) < (conditions.overrideShade ?? 0)
        ? 'safety'
        : modeUnder(by?.authority, settings, conditions),
    reason: conditions.byBms ? creditBms(reason, conditions.byBms) : reason,
    authority: by?.authority,
    memory: {
      observation,
      diagnosis,
      heatLoss: isHeatingSound(settings, conditions, diagnosis)
        ? followHeatLoss(settings, conditions, observation, airing.outputs, needs.presence, before.heatLoss)
        : undefined,
      excursions: followExcursions(settings, conditions, needs, before.excursions),
      needs,
      airing,
      heating: planned?.memory ?? INITIAL_HEATING,
      advice,
      shading,
      frost,
      unknownWeatherLimit,
      wasLocked: isLocked,
    },
  };
}

/** Before a room's first decision, its window stands where it was left, and all else is off. */
export function initialDecision(opening: number, mode: Mode, memory: Memory): Decision {
  return { window: opening, fan: 0, bypass: false, shade: 0, heating: 0, mode, reason: {}, memory };
}

/** The decision as a heat budget leaves it. */
export function withHeating(
  decision: Decision,
  { level, reason }: { level: number; reason?: HeatingClause },
): Decision {
  return {
    ...decision,
    heating: level,
    reason: reason ? { ...decision.reason, heating: reason } : decision.reason,
  };
}

function modeUnder(authority: Authority | undefined, settings: RoomSettings, conditions: Conditions): Mode {
  if (authority) return authority === 'occupant' ? 'override' : 'safety';
  if (settings.isHeatAsked || conditions.isBoosted || conditions.overrideShade !== undefined)
    return 'override';
  return isBlind(settings, conditions) ? 'fallback' : 'auto';
}

function isBlind({ window, fan, hasHeating }: RoomSettings, { co2Ppm, temperatureC }: Conditions): boolean {
  const lacksCo2 = co2Ppm === undefined;
  const lacksTemperature = temperatureC === undefined;
  return (
    (lacksCo2 && (window !== undefined || fan !== undefined || lacksTemperature)) ||
    (lacksTemperature && hasHeating)
  );
}

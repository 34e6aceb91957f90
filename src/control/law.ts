import type { CodedReason, HeatingClause } from '../language/codes.ts';
import { type Advice, followAdvice, NO_ADVICE } from './advice.ts';
import { type Airing, air, initialAiring } from './airing.ts';
import { type Authority, arbitrate, arbitrateHeating, isFrosty } from './authority.ts';
import { followHeatDemand, heatBlind } from './blind-heating.ts';
import { type Conditions, changedTo, type Mode, type RoomSettings, recoveryOf } from './conditions.ts';
import { type Diagnosis, diagnose, firstDiagnosis, unlearn } from './diagnosis.ts';
import { type Excursions, followExcursions, NO_EXCURSIONS } from './excursions.ts';
import { followHeatLoss, type HeatLoss } from './heat-loss.ts';
import { type HeatingMemory, heat, INITIAL_HEATING } from './heating.ts';
import type { Knowledge } from './learning/knowledge.ts';
import { firstObservation, type Observation, observe } from './learning/observer.ts';
import { limitInUnknownWeather, type MinimumAir } from './minimum-air.ts';
import { findNeeds, type Needs, NO_NEEDS } from './needs.ts';
import { describeHeating, reasonFor } from './reason.ts';
import { type Shading, shade } from './shading.ts';
import { VISIT } from './visitors.ts';

const EVERY_PANE_OVER_LIMIT_PPM = 200;

/** What the law carries from one decision to the next. It holds no mode. */
export interface Memory {
  observation: Observation;
  diagnosis: Diagnosis;
  heatLoss: HeatLoss | undefined;
  excursions: Excursions;
  needs: Needs;
  airing: Airing;
  heating: HeatingMemory;
  advice: Advice;
  shading?: Shading | undefined;
  frost: boolean;
  unknownWeatherLimit: MinimumAir | undefined;
  wasLocked: boolean;
}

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

/** `opening` is where the window was left, so that a restart does not move it. */
export function initialMemory(opening: number, knowledge: Knowledge): Memory {
  return {
    observation: firstObservation(knowledge),
    diagnosis: firstDiagnosis(knowledge),
    heatLoss: undefined,
    excursions: NO_EXCURSIONS,
    needs: NO_NEEDS,
    airing: initialAiring(opening),
    heating: INITIAL_HEATING,
    advice: NO_ADVICE,
    frost: false,
    unknownWeatherLimit: undefined,
    wasLocked: false,
  };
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
    reason,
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

/** Learns from the time since the last decision, unless what the outputs did then is uncertain. */
function learn(
  rated: RoomSettings,
  settings: RoomSettings,
  conditions: Conditions,
  before: Memory,
): Pick<Memory, 'observation' | 'diagnosis'> {
  const outputs = changedTo(
    before.airing.outputs,
    before.airing.outputs.opening,
    conditions.airUnit?.speed ?? before.airing.outputs.fan,
  );
  const isManual = settings.window?.isManual === true;
  const mayBeOpen =
    before.wasLocked ||
    conditions.contact?.strayMs !== undefined ||
    (isManual && (before.advice.action === 'open' || before.needs.isDamp));
  const isAsCommanded = !conditions.hasFault && !mayBeOpen && !before.diagnosis.window?.hasFailed;
  const acting = {
    opening: isManual ? 0 : outputs.opening,
    fan: outputs.fan,
    shade: before.shading?.position ?? before.observation.shade,
    needsEveryPane: needsEveryPane(settings, conditions, before),
    // A room that airing chills may have a sensor that reads high.
    teachesAir: isAsCommanded && !conditions.isCo2Flat && before.airing.limit?.cause !== 'chilled',
    teachesWarmth: isAsCommanded && !before.diagnosis.heating?.hasFailed,
  };
  const observation = observe(rated, conditions, acting, before.observation);
  if (isHeatingSound(settings, conditions, before.diagnosis) && !before.heatLoss?.isExcessive)
    observation.knowledge.heatDemand = followHeatDemand(settings, conditions, observation, outputs);
  const diagnosis = diagnose(
    settings,
    conditions,
    observation,
    isManual ? acting : outputs,
    before.diagnosis,
  );
  observation.knowledge = unlearn(observation.knowledge, diagnosis, before.diagnosis);
  return { observation, diagnosis };
}

/** The fan as it really is: with the flow that the room has learned, and no recovery while it is bypassed. */
function asDelivered(rated: RoomSettings, conditions: Conditions, { airflow }: Knowledge): RoomSettings {
  const { fan } = rated;
  if (!fan) return rated;
  return {
    ...rated,
    fan: {
      ...fan,
      airPerHour: fan.airPerHour * airflow.fanShare.mean,
      heatRecovery: recoveryOf(rated, conditions),
    },
  };
}

/** Once the sheltered windows are not enough, the wet ones share the airing until the air is fresh again. */
function needsEveryPane(
  { comfort, window }: RoomSettings,
  { co2Ppm = 0 }: Conditions,
  { airing, observation }: Memory,
): boolean {
  if (observation.facades.paneShares)
    return (
      airing.outputs.opening === window?.maxOpening && co2Ppm > comfort.co2Ppm + EVERY_PANE_OVER_LIMIT_PPM
    );
  return observation.facades.isEveryPaneNeeded && airing.outputs.opening > 0;
}

function isHeatingSound(
  { hasHeating }: RoomSettings,
  { hasFault }: Conditions,
  { heating }: Diagnosis,
): boolean {
  return hasHeating && !hasFault && !heating?.hasFailed;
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

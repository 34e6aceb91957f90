import { type Advice, followAdvice, NO_ADVICE } from './advice.ts';
import { type Airing, air, initialAiring } from './airing.ts';
import { isFrosty, rule, ruleOnHeating } from './authority.ts';
import type { Conditions, Mode, Settings } from './conditions.ts';
import { type Diagnosis, diagnose, firstDiagnosis, unlearn } from './diagnosis.ts';
import { type HeatingMemory, heat, INITIAL_HEATING } from './heating.ts';
import type { Knowledge } from './learning/knowledge.ts';
import { firstObservation, type Observation, observe } from './learning/observer.ts';
import { findNeeds, type Needs, NO_NEEDS } from './needs.ts';
import { airingClause, sentence } from './reason.ts';
import { type Thermometer, watchThermometer } from './thermometer.ts';

/** What the law carries from one decision to the next. It holds no mode. */
export interface Memory {
  observation: Observation;
  diagnosis: Diagnosis;
  thermometer: Thermometer | undefined;
  needs: Needs;
  airing: Airing;
  heating: HeatingMemory;
  advice: Advice;
  frost: boolean;
  wasLocked: boolean;
}

export interface Decision {
  /** `undefined` means that the window must not be driven at all. */
  window: number | undefined;
  fan: number;
  heating: number;
  mode: Mode;
  reason: string;
  /** The part of `reason` that is not about heating. */
  airingWhy?: string | undefined;
  memory: Memory;
}

/** `opening` is where the window was left, so that a restart does not move it. */
export function initialMemory(opening: number, knowledge: Knowledge): Memory {
  return {
    observation: firstObservation(knowledge),
    diagnosis: firstDiagnosis(knowledge),
    thermometer: undefined,
    needs: NO_NEEDS,
    airing: initialAiring(opening),
    heating: INITIAL_HEATING,
    advice: NO_ADVICE,
    frost: false,
    wasLocked: false,
  };
}

/**
 * The control law. It is pure, and works every output out afresh. Authority, highest first: fire input,
 * service lock, weather and frost, security, occupant, air, comfort, energy.
 */
export function decide(settings: Settings, given: Conditions, before: Memory): Decision {
  const thermometer = watchThermometer(given, before.thermometer);
  const conditions = thermometer.isStuck ? { ...given, temperatureC: undefined } : given;
  const { observation, diagnosis } = takeStock(settings, conditions, before);
  const needs = findNeeds(settings, conditions, observation, before.needs);
  const frost = isFrosty(settings, conditions, before.frost);
  const ruling = rule(settings, conditions, frost);
  const { leeway, isLocked } = ruling;
  const airing = air(
    { settings, conditions, observation, needs, advice: before.advice, leeway },
    before.airing,
  );
  const { opening, fan } = airing.setting;

  const isManual = settings.window?.isManual === true;
  const motorised = isManual ? { opening: 0, fan } : airing.setting;
  const comfortHeat = settings.hasHeating
    ? heat(settings, conditions, observation, motorised, isManual ? 0 : leeway.most, before.heating)
    : undefined;
  const heating = comfortHeat && ruleOnHeating(settings, conditions, frost, comfortHeat);
  const advice = isManual
    ? followAdvice(before.advice, opening, conditions, observation.knowledge.airflow.leakPerHour)
    : NO_ADVICE;

  const by = ruling.by?.isSoft && opening < leeway.most ? undefined : ruling.by;
  const airingWhy = airingClause(settings, airing, by);
  return {
    window: isLocked || !settings.window ? undefined : opening,
    fan,
    heating: heating?.level ?? 0,
    mode: frost ? 'safety' : (by?.mode ?? unruledMode(settings, conditions)),
    reason: sentence(airingWhy, heating?.why),
    airingWhy,
    memory: {
      observation,
      diagnosis,
      thermometer,
      needs,
      airing,
      heating: comfortHeat?.memory ?? INITIAL_HEATING,
      advice,
      frost,
      wasLocked: isLocked,
    },
  };
}

/** The decision as a heat budget leaves it. */
export function withHeating(decision: Decision, { level, why }: { level: number; why?: string }): Decision {
  return { ...decision, heating: level, reason: why ? sentence(decision.airingWhy, why) : decision.reason };
}

/** Learns from the time since the last decision, unless what the outputs did then is in doubt. */
function takeStock(
  settings: Settings,
  conditions: Conditions,
  before: Memory,
): Pick<Memory, 'observation' | 'diagnosis'> {
  const { setting } = before.airing;
  const isManual = settings.window?.isManual === true;
  const mayBeOpen =
    before.wasLocked ||
    conditions.contact?.strayMs !== undefined ||
    (isManual && (before.advice.action === 'open' || before.needs.isDamp));
  const teachesAir = !conditions.hasFault && !mayBeOpen && !before.diagnosis.window?.hasFailed;
  const acting = {
    opening: isManual ? 0 : setting.opening,
    fan: setting.fan,
    teachesAir,
    teachesWarmth: teachesAir && !before.diagnosis.heating?.hasFailed,
  };
  const observation = observe(settings, conditions, acting, before.observation);
  const diagnosis = diagnose(
    settings,
    conditions,
    observation,
    isManual ? acting : setting,
    before.diagnosis,
  );
  observation.knowledge = unlearn(observation.knowledge, diagnosis);
  return { observation, diagnosis };
}

function unruledMode(settings: Settings, conditions: Conditions): Mode {
  if (settings.isHeatAsked) return 'override';
  return isBlind(settings, conditions) ? 'fallback' : 'auto';
}

function isBlind({ window, fan, hasHeating }: Settings, { co2Ppm, temperatureC }: Conditions): boolean {
  const lacksCo2 = co2Ppm === undefined;
  const lacksTemperature = temperatureC === undefined;
  return (
    (lacksCo2 && (window !== undefined || fan !== undefined || lacksTemperature)) ||
    (lacksTemperature && hasHeating)
  );
}

import type { AiringCause } from '../language/codes.ts';
import { advisedOpening, shouldOpen } from './advice.ts';
import { type AiringInputs, causeOf } from './airing-inputs.ts';
import { openingWithin } from './authority.ts';
import { airBlind, type BlindAiring } from './blind-airing.ts';
import { changedTo } from './conditions.ts';
import { airInFrost, airInRain, type MinimumAir } from './minimum-air.ts';
import { co2LimitPpm } from './needs.ts';
import { limitOpening, type OpeningLimit } from './opening-limits.ts';
import { airByPlan, type PlannedAiring } from './planned-airing.ts';

/** The window and fan as last decided, with the state of the strategy that decided them. */
export interface Airing extends PlannedAiring {
  blind: BlindAiring | undefined;
  minimum: MinimumAir | undefined;
  limit: OpeningLimit | undefined;
}

export function initialAiring(opening: number): Airing {
  return {
    outputs: { opening, fan: 0 },
    cause: ['starting'],
    plan: undefined,
    isImposed: false,
    blind: undefined,
    minimum: undefined,
    limit: undefined,
  };
}

/** What a plain rule asks for, where there is nothing to plan with or for. */
interface AiringRequest {
  opening: number;
  runsFan: boolean;
  cause: AiringCause;
  blind?: BlindAiring;
  minimum?: MinimumAir;
}

/** The window and fan that air and comfort ask for, within the limits. */
export function air(inputs: AiringInputs, before: Airing): Airing {
  const { conditions, needs, limits } = inputs;
  if (conditions.use.minutesUntil > 0 && !needs.hasVisitors)
    return grant(whileUnused(inputs), inputs, before);
  // Frost has its own rule for a cold room.
  const limit = limits.minimumFor === 'frost' ? undefined : limitOpening(inputs, before.limit);
  const max = Math.max(limits.minOpening, Math.min(limits.maxOpening, limit?.opening ?? 1));
  const airing = whileUsed(
    max < limits.maxOpening ? { ...inputs, limits: { ...limits, maxOpening: max } } : inputs,
    before,
  );
  airing.limit = limit;
  return airing;
}

function whileUsed(inputs: AiringInputs, before: Airing): Airing {
  const { settings, conditions, limits } = inputs;
  const { co2Ppm } = conditions;
  if (co2Ppm === undefined) return grant(withoutCo2(inputs, before), inputs, before);
  if (limits.minimumFor === 'frost') return grant(underFrost(inputs, co2Ppm, before), inputs, before);
  if (limits.minimumFor === 'rain') return inRain(inputs, co2Ppm, before);
  if (settings.window?.isManual) return grant(byHand(inputs, co2Ppm, before), inputs, before);
  return byPlan(inputs, co2Ppm, before);
}

function byPlan(inputs: AiringInputs, co2Ppm: number, before: Airing): Airing {
  const { outputs, cause, plan, isImposed } = airByPlan(inputs, co2Ppm, before);
  return { outputs, cause, plan, isImposed, blind: undefined, minimum: undefined, limit: undefined };
}

function grant(
  { opening, runsFan, cause, blind, minimum }: AiringRequest,
  { settings, limits }: AiringInputs,
  before: Airing,
): Airing {
  const fan = runsFan && limits.mayRunFan ? 1 : 0;
  const outputs = changedTo(before.outputs, openingWithin(settings, limits, opening), fan);
  const isImposed = limits.minOpening > 0 || minimum !== undefined;
  return { outputs, cause, plan: undefined, isImposed, blind, minimum, limit: undefined };
}

function whileUnused({ settings, needs, limits }: AiringInputs): AiringRequest {
  if (needs.coolsAtNight && !limits.minimumFor) {
    const opening = settings.window?.nightCooling ?? 0;
    return { opening, runsFan: false, cause: ['night-cooling'] };
  }
  return {
    opening: 0,
    runsFan: needs.isDamp && limits.minimumFor !== 'frost',
    cause: ['unused'],
  };
}

function withoutCo2(inputs: AiringInputs, before: Airing): AiringRequest {
  const { conditions, limits } = inputs;
  if (conditions.isStarting) {
    const opening = before.isImposed || limits.minimumFor ? 0 : before.outputs.opening;
    return { opening, runsFan: false, cause: ['starting'] };
  }
  return { runsFan: true, ...airBlind(inputs, before.outputs, before.blind) };
}

function underFrost(inputs: AiringInputs, co2Ppm: number, before: Airing): AiringRequest {
  const minimum = airInFrost(inputs, co2Ppm, before.minimum);
  const { opening } = minimum;
  const cause: AiringCause = opening > 0 ? ['frost-air', co2Ppm] : ['frost'];
  return { opening, runsFan: opening > 0, cause, minimum };
}

/** The fan is planned as usual for as long as it keeps the window shut. */
function inRain(inputs: AiringInputs, co2Ppm: number, before: Airing): Airing {
  const minimum = airInRain(inputs, co2Ppm, before.minimum);
  const { opening } = minimum;
  if (opening === 0 && inputs.limits.mayRunFan)
    return byPlan({ ...inputs, limits: { ...inputs.limits, maxOpening: 0 } }, co2Ppm, before);
  return grant({ opening, runsFan: true, cause: ['rain-air', co2Ppm], minimum }, inputs, before);
}

function byHand(inputs: AiringInputs, co2Ppm: number, before: Airing): AiringRequest {
  const { settings, conditions, needs, advice, limits } = inputs;
  const limitPpm = co2LimitPpm(settings, needs);
  const opens = needs.isDamp || shouldOpen(settings, conditions, co2Ppm, limitPpm, advice);
  const opening = opens ? advisedOpening(conditions, co2Ppm, limitPpm, before.outputs.opening) : 0;
  return { opening, runsFan: opens, cause: causeOf(inputs, co2Ppm, Math.min(opening, limits.maxOpening)) };
}

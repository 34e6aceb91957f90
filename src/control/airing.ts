import type { AiringCause } from '../language/codes.ts';
import { advisedOpening, shouldOpen } from './advice.ts';
import { causeOf } from './airing-cause.ts';
import type { AiringInputs } from './airing-inputs.ts';
import { openingWithin } from './authority.ts';
import { airBlind, type BlindAiring } from './blind-airing.ts';
import { changedTo } from './conditions.ts';
import { airInFrost, airInRain, type MinimumAir } from './minimum-air.ts';
import { co2LimitPpm } from './needs.ts';
import { limitOpening, type OpeningLimit } from './opening-limits.ts';
import { airByPlan, type PlannedAiring } from './planned-airing.ts';
import { steppedSpeed } from './planning/fan-speed.ts';

/** In rain a window stays shut while CO2 is the first of these under its limit, and shuts again at the second. */
const RAIN_FRESH_UNDER_LIMIT_PPM = [250, 400] as const;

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
  fan: number;
  cause: AiringCause;
  blind?: BlindAiring;
  minimum?: MinimumAir;
}

/** The window and fan that air and comfort ask for, within the limits. */
export function air(inputs: AiringInputs, before: Airing): Airing {
  const { conditions, needs, limits } = inputs;
  if (conditions.use.minutesUntil > 0 && !needs.hasVisitors)
    return grant(whileUnused(inputs, before), inputs, before);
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
  { opening, fan, cause, blind, minimum }: AiringRequest,
  { settings, limits }: AiringInputs,
  before: Airing,
): Airing {
  const outputs = changedTo(
    before.outputs,
    openingWithin(settings, limits, opening),
    limits.mayRunFan ? fan : 0,
  );
  const isImposed = limits.minOpening > 0 || minimum !== undefined;
  return { outputs, cause, plan: undefined, isImposed, blind, minimum, limit: undefined };
}

function whileUnused({ settings, needs, limits }: AiringInputs, before: Airing): AiringRequest {
  const { window, fan } = settings;
  if (limits.minimumFor === 'frost') return { opening: 0, fan: 0, cause: ['unused'] };
  const opening = needs.cooling.coolsAtNight && !limits.minimumFor ? (window?.nightCooling ?? 0) : 0;
  const speed = fan ? steppedSpeed(fan, needs.cooling.fanSpeed, before.outputs.fan) : 0;
  return {
    opening,
    fan: needs.isDamp ? 1 : speed,
    cause: [opening + speed > 0 ? 'night-cooling' : 'unused'],
  };
}

function withoutCo2(inputs: AiringInputs, before: Airing): AiringRequest {
  const { conditions, limits } = inputs;
  if (conditions.isStarting) {
    const opening = before.isImposed || limits.minimumFor ? 0 : before.outputs.opening;
    return { opening, fan: 0, cause: ['starting'] };
  }
  return airBlind(inputs, before.outputs, before.blind);
}

function underFrost(inputs: AiringInputs, co2Ppm: number, before: Airing): AiringRequest {
  const minimum = airInFrost(inputs, co2Ppm, before.minimum);
  const { opening } = minimum;
  const cause: AiringCause = opening > 0 ? ['frost-air', co2Ppm] : ['frost'];
  return { opening, fan: Number(opening > 0), cause, minimum };
}

/** Where the rain on each wall is known, it has a price in the plan. Elsewhere the fan alone is planned, for as long as it keeps the window shut. */
function inRain(inputs: AiringInputs, co2Ppm: number, before: Airing): Airing {
  const { settings, observation, needs, limits } = inputs;
  if (observation.facades.wetMetresPerSecond !== undefined && !settings.window?.isManual) {
    const needsAir =
      co2Ppm > co2LimitPpm(settings, needs) - RAIN_FRESH_UNDER_LIMIT_PPM[before.outputs.opening > 0 ? 1 : 0];
    return byPlan(needsAir ? inputs : { ...inputs, limits: { ...limits, maxOpening: 0 } }, co2Ppm, before);
  }
  const minimum = airInRain(inputs, co2Ppm, before.minimum);
  const { opening } = minimum;
  if (opening === 0 && inputs.limits.mayRunFan)
    return byPlan({ ...inputs, limits: { ...inputs.limits, maxOpening: 0 } }, co2Ppm, before);
  return grant({ opening, fan: 1, cause: ['rain-air', co2Ppm], minimum }, inputs, before);
}

function byHand(inputs: AiringInputs, co2Ppm: number, before: Airing): AiringRequest {
  const { settings, conditions, needs, advice, limits } = inputs;
  const limitPpm = co2LimitPpm(settings, needs);
  const opens = needs.isDamp || shouldOpen(settings, conditions, co2Ppm, limitPpm, advice);
  const opening = opens ? advisedOpening(conditions, co2Ppm, limitPpm, before.outputs.opening) : 0;
  const fan = Number(opens && limits.mayRunFan);
  return {
    opening,
    fan,
    cause: causeOf(inputs, co2Ppm, { opening: Math.min(opening, limits.maxOpening), fan }),
  };
}

import { type Advice, advisedOpening, shouldOpen } from './advice.ts';
import { type OutputLimits, openingWithin } from './authority.ts';
import { airBlind, type BlindAiring } from './blind-airing.ts';
import { type AiringOutputs, type Conditions, changedTo, type Settings } from './conditions.ts';
import type { Observation } from './learning/observer.ts';
import { airInFrost, airInRain, type MinimumAir } from './minimum-air.ts';
import { co2LimitPpm, type Needs } from './needs.ts';
import { limitOpening, type OpeningLimit } from './opening-limits.ts';
import { airByPlan, type Plan } from './planned-airing.ts';
import { causeOf } from './reason.ts';

export interface AiringInputs {
  settings: Settings;
  conditions: Conditions;
  observation: Observation;
  needs: Needs;
  advice: Advice;
  limits: OutputLimits;
}

export interface Airing {
  /** What the outputs are told, by whichever authority. */
  outputs: AiringOutputs;
  /** A clause that the outputs can follow: "CO2 is 900 ppm". */
  cause: string;
  plan: Plan | undefined;
  /** The opening is someone else's choice, so leaving it costs nothing. */
  isImposed: boolean;
  blind: BlindAiring | undefined;
  minimum: MinimumAir | undefined;
  limit: OpeningLimit | undefined;
}

export function initialAiring(opening: number): Airing {
  return {
    outputs: { opening, fan: 0 },
    cause: '',
    plan: undefined,
    isImposed: false,
    blind: undefined,
    minimum: undefined,
    limit: undefined,
  };
}

/** What a plain rule asks for, where there is nothing to plan with or for. */
interface Call {
  opening: number;
  runsFan: boolean;
  cause: string;
  blind?: BlindAiring;
  minimum?: MinimumAir;
}

/** The window and fan that air and comfort ask for, within the leeway. */
export function air(inputs: AiringInputs, before: Airing): Airing {
  const { conditions, needs, limits } = inputs;
  if (conditions.use.minutesUntil > 0 && !needs.hasVisitors) return obey(whileUnused(inputs), inputs, before);
  // Frost has its own rule for a cold room.
  const limit = limits.minimumFor === 'frost' ? undefined : limitOpening(inputs, before.limit);
  const max = Math.max(limits.min, Math.min(limits.max, limit?.opening ?? 1));
  const airing = whileUsed(max < limits.max ? { ...inputs, limits: { ...limits, max } } : inputs, before);
  airing.limit = limit;
  return airing;
}

function whileUsed(inputs: AiringInputs, before: Airing): Airing {
  const { settings, conditions, limits } = inputs;
  const { co2Ppm } = conditions;
  if (co2Ppm === undefined) return obey(withoutCo2(inputs, before), inputs, before);
  if (limits.minimumFor === 'frost') return obey(underFrost(inputs, co2Ppm, before), inputs, before);
  if (limits.minimumFor === 'rain') return inRain(inputs, co2Ppm, before);
  if (settings.window?.isManual) return obey(byHand(inputs, co2Ppm, before), inputs, before);
  return airByPlan(inputs, co2Ppm, before);
}

function obey(
  { opening, runsFan, cause, blind, minimum }: Call,
  { settings, limits }: AiringInputs,
  before: Airing,
): Airing {
  const fan = runsFan && limits.mayRunFan ? 1 : 0;
  const outputs = changedTo(before.outputs, openingWithin(settings, limits, opening), fan);
  const isImposed = limits.min > 0 || minimum !== undefined;
  return { outputs, cause, plan: undefined, isImposed, blind, minimum, limit: undefined };
}

function whileUnused({ settings, needs, limits }: AiringInputs): Call {
  if (needs.coolsAtNight && !limits.minimumFor) {
    const opening = settings.window?.nightCooling ?? 0;
    return { opening, runsFan: false, cause: 'The night air is cooling the room for tomorrow' };
  }
  return {
    opening: 0,
    runsFan: needs.isDamp && limits.minimumFor !== 'frost',
    cause: 'The room is not in use',
  };
}

function withoutCo2(inputs: AiringInputs, before: Airing): Call {
  const { conditions, limits } = inputs;
  if (conditions.isStarting) {
    const opening = before.isImposed || limits.minimumFor ? 0 : before.outputs.opening;
    return { opening, runsFan: false, cause: 'There is no CO2 reading yet' };
  }
  return { runsFan: true, ...airBlind(inputs, before.outputs, before.blind) };
}

function underFrost(inputs: AiringInputs, co2Ppm: number, before: Airing): Call {
  const minimum = airInFrost(inputs, co2Ppm, before.minimum);
  const { opening } = minimum;
  const cause = `The room is near freezing${opening > 0 ? `, but people need air at ${co2Ppm} ppm` : ''}`;
  return { opening, runsFan: opening > 0, cause, minimum };
}

/** The fan is planned as usual for as long as it keeps the window shut. */
function inRain(inputs: AiringInputs, co2Ppm: number, before: Airing): Airing {
  const minimum = airInRain(inputs, co2Ppm, before.minimum);
  const { opening } = minimum;
  if (opening === 0 && inputs.limits.mayRunFan)
    return airByPlan({ ...inputs, limits: { ...inputs.limits, max: 0 } }, co2Ppm, before);
  const cause = `It is raining, but people need air at ${co2Ppm} ppm`;
  return obey({ opening, runsFan: true, cause, minimum }, inputs, before);
}

function byHand(inputs: AiringInputs, co2Ppm: number, before: Airing): Call {
  const { settings, conditions, needs, advice, limits } = inputs;
  const limitPpm = co2LimitPpm(settings, needs);
  const opens = needs.isDamp || shouldOpen(settings, conditions, co2Ppm, limitPpm, advice);
  const opening = opens ? advisedOpening(conditions, co2Ppm, limitPpm, before.outputs.opening) : 0;
  return { opening, runsFan: opens, cause: causeOf(inputs, co2Ppm, Math.min(opening, limits.max)) };
}

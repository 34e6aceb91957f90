import { type Advice, shouldOpen } from './advice.ts';
import { type Leeway, openingWithin } from './authority.ts';
import { airBlind } from './blind-airing.ts';
import { type Conditions, changedTo, type Setting, type Settings } from './conditions.ts';
import type { Observation } from './learning/observer.ts';
import { co2LimitPpm, type Needs } from './needs.ts';
import { airByPlan, type Plan } from './planned-airing.ts';
import { causeOf } from './reason.ts';

export interface AiringInputs {
  settings: Settings;
  conditions: Conditions;
  observation: Observation;
  needs: Needs;
  advice: Advice;
  leeway: Leeway;
}

export interface Airing {
  /** What the outputs are told, by whichever authority. */
  setting: Setting;
  /** A clause that the outputs can follow: "CO2 is 900 ppm". */
  cause: string;
  plan: Plan | undefined;
  /** The opening is someone else's choice, so leaving it costs nothing. */
  isImposed: boolean;
  blindSinceMs: number | undefined;
}

export function initialAiring(opening: number): Airing {
  const setting = { opening, fan: 0 };
  return { setting, cause: '', plan: undefined, isImposed: false, blindSinceMs: undefined };
}

/** What a plain rule asks for, where there is nothing to plan with or for. */
interface Call {
  opening: number;
  runsFan: boolean;
  cause: string;
  blindSinceMs?: number;
}

/** The window and fan that air and comfort ask for, within the leeway. */
export function air(inputs: AiringInputs, before: Airing): Airing {
  const { settings, conditions, needs } = inputs;
  const { co2Ppm, use } = conditions;
  if (use.minutesUntil > 0 && !needs.hasVisitors) return obey(whileUnused(inputs), inputs, before);
  if (co2Ppm === undefined) return obey(withoutCo2(inputs, before), inputs, before);
  if (settings.window?.isManual) return obey(byHand(inputs, co2Ppm), inputs, before);
  return airByPlan(inputs, co2Ppm, before);
}

function obey(
  { opening, runsFan, cause, blindSinceMs }: Call,
  { settings, leeway }: AiringInputs,
  before: Airing,
): Airing {
  const fan = runsFan && leeway.mayRunFan ? 1 : 0;
  const setting = changedTo(before.setting, openingWithin(settings, leeway, opening), fan);
  return { setting, cause, plan: undefined, isImposed: leeway.least > 0, blindSinceMs };
}

function whileUnused({ settings, needs }: AiringInputs): Call {
  if (!needs.coolsAtNight) return { opening: 0, runsFan: needs.isDamp, cause: 'The room is not in use' };
  const opening = settings.window?.nightCooling ?? 0;
  return { opening, runsFan: false, cause: 'The night air is cooling the room for tomorrow' };
}

function withoutCo2({ settings, conditions, observation }: AiringInputs, before: Airing): Call {
  if (conditions.isStarting) {
    const opening = before.isImposed ? 0 : before.setting.opening;
    return { opening, runsFan: false, cause: 'There is no CO2 reading yet' };
  }
  const blindSinceMs = before.blindSinceMs ?? conditions.nowMs;
  const { level, why } = airBlind(settings, conditions, {
    blindMs: conditions.nowMs - blindSinceMs,
    gapMinutes: observation.gapMinutes,
    wasOpen: before.setting.opening > 0,
  });
  return { opening: level, runsFan: true, cause: why, blindSinceMs };
}

function byHand(inputs: AiringInputs, co2Ppm: number): Call {
  const { settings, conditions, needs, advice } = inputs;
  const opens =
    needs.isDamp || shouldOpen(settings, conditions, co2Ppm, co2LimitPpm(settings, needs), advice);
  const opening = Number(opens);
  return { opening, runsFan: opens, cause: causeOf(inputs, co2Ppm, opening) };
}

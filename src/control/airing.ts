import { type Advice, shouldOpen } from './advice.ts';
import { type Leeway, openingWithin } from './authority.ts';
import { airBlind } from './blind-airing.ts';
import type { Conditions, Setting, Settings } from './conditions.ts';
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

/** The window and fan that air and comfort ask for, within the leeway. */
export function air(inputs: AiringInputs, before: Airing): Airing {
  const { settings, conditions, needs } = inputs;
  const { co2Ppm, use } = conditions;
  if (use.minutesUntil > 0 && !needs.hasVisitors) return airUnused(inputs);
  if (co2Ppm === undefined) return airWithoutCo2(inputs, before);
  if (!settings.window?.isManual) return airByPlan(inputs, co2Ppm, before);
  const opens =
    needs.isDamp || shouldOpen(settings, conditions, co2Ppm, co2LimitPpm(settings, needs), inputs.advice);
  return byRule(inputs, Number(opens), opens, causeOf(inputs, co2Ppm, Number(opens)));
}

function airUnused(inputs: AiringInputs): Airing {
  const { settings, needs } = inputs;
  return needs.coolsAtNight
    ? byRule(
        inputs,
        settings.window?.nightCooling ?? 0,
        false,
        'The night air is cooling the room for tomorrow',
      )
    : byRule(inputs, 0, needs.isDamp, 'The room is not in use');
}

function airWithoutCo2(inputs: AiringInputs, before: Airing): Airing {
  const { settings, conditions, observation } = inputs;
  if (conditions.isStarting)
    return byRule(
      inputs,
      before.isImposed ? 0 : before.setting.opening,
      false,
      'There is no CO2 reading yet',
    );
  const blindSinceMs = before.blindSinceMs ?? conditions.nowMs;
  const { level, why } = airBlind(settings, conditions, {
    blindMs: conditions.nowMs - blindSinceMs,
    gapMinutes: observation.gapMinutes,
    wasOpen: before.setting.opening > 0,
  });
  return byRule(inputs, level, true, why, blindSinceMs);
}

function byRule(
  { settings, leeway }: AiringInputs,
  opening: number,
  runsFan: boolean,
  cause: string,
  blindSinceMs?: number,
): Airing {
  const setting = {
    opening: openingWithin(settings, leeway, opening),
    fan: Number(runsFan && leeway.mayRunFan),
  };
  return { setting, cause, plan: undefined, isImposed: leeway.least > 0, blindSinceMs };
}

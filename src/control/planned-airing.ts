import { MINUTE_MS } from '../time/clock.ts';
import type { Airing, AiringInputs } from './airing.ts';
import { openingWithin } from './authority.ts';
import { type Conditions, changedTo } from './conditions.ts';
import { co2LimitPpm } from './needs.ts';
import { planAiring } from './planning/airing-plan.ts';
import { Outlook } from './planning/outlook.ts';
import { causeOf } from './reason.ts';
import { VISIT } from './visitors.ts';

const PLAN_EVERY_MS = 2.5 * MINUTE_MS;
/** A move must have time to show in the readings before the next is judged. */
const DWELL_MS = 5.7 * MINUTE_MS;
/** No sensor's noise, and no full room in one dwell, accounts for a change this large. */
const JUMP_PPM = 400;
/** This far over the limit the window is at least ajar, whatever the room thinks it has learned. */
const PLAINLY_STALE_PPM = 200;
const AJAR = 0.1;
const DRYING_OPENING = 0.3;

/** What a plan is made for. It lapses when these change. */
interface Aims {
  least: number;
  most: number;
  limitPpm: number;
}

export interface Plan {
  atMs: number;
  co2Ppm: number;
  movedAtMs: number;
  aims: Aims;
}

/** Keeps to the last plan, and makes another when that is old or no longer fits. */
export function airByPlan(inputs: AiringInputs, co2Ppm: number, before: Airing): Airing {
  const { settings, conditions, observation, needs, leeway } = inputs;
  const dries = needs.isDamp && !needs.isOutdoorAirBad;
  const least = openingWithin(settings, leeway, dries && !leeway.mayRunFan ? DRYING_OPENING : 0);
  const most = needs.isPlainlyFresh ? least : leeway.most;
  const aims = { least, most, limitPpm: co2LimitPpm(settings, needs) };
  const isPlainlyStale = co2Ppm > aims.limitPpm + PLAINLY_STALE_PPM && before.setting.fan < 1;
  const leastOpening = isPlainlyStale ? Math.max(least, openingWithin(settings, leeway, AJAR)) : least;

  let { setting, plan } = before;
  const isOutOfBounds = setting.opening < leastOpening || setting.opening > most;
  const hasNewAims = !plan || !areSame(plan.aims, aims);
  if (!plan || hasNewAims || isOutOfBounds || isOutdated(plan, co2Ppm, conditions)) {
    const { nowMs, use, isQuiet } = conditions;
    const outlook = new Outlook(observation, conditions, needs.hasVisitors ? VISIT : use);
    setting = planAiring(settings, observation, outlook, {
      present: setting,
      leastOpening,
      mostOpening: most,
      mayRunFan: leeway.mayRunFan,
      co2LimitPpm: aims.limitPpm,
      isMoveFree: (before.isImposed && hasNewAims) || isOutOfBounds,
      isQuiet,
      mayCool: !needs.isOutdoorAirBad,
    });
    const hasMoved = setting.opening !== before.setting.opening;
    const movedAtMs = hasMoved ? nowMs : (plan?.movedAtMs ?? Number.NEGATIVE_INFINITY);
    plan = { atMs: nowMs, co2Ppm, movedAtMs, aims };
  }
  const fan = leeway.mayRunFan ? Math.max(Number(dries), setting.fan) : 0;
  setting = changedTo(setting, setting.opening, fan);
  const cause = causeOf(inputs, co2Ppm, setting.opening, setting.opening === before.setting.opening);
  return {
    setting,
    cause,
    plan,
    isImposed: least > 0,
    blind: undefined,
    minimum: undefined,
    limit: undefined,
  };
}

function isOutdated(plan: Plan, co2Ppm: number, { nowMs, co2AtMs }: Conditions): boolean {
  if (Math.abs(co2Ppm - plan.co2Ppm) > JUMP_PPM) return true;
  return nowMs - plan.atMs >= PLAN_EVERY_MS && co2AtMs - plan.movedAtMs >= DWELL_MS;
}

function areSame(a: Aims, b: Aims): boolean {
  return a.least === b.least && a.most === b.most && a.limitPpm === b.limitPpm;
}

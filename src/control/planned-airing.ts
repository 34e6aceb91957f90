import type { AiringCause } from '../language/codes.ts';
import { MINUTE_MS } from '../time/clock.ts';
import { causeOf } from './airing-cause.ts';
import type { AiringInputs } from './airing-inputs.ts';
import { openingWithin } from './authority.ts';
import { type AiringOutputs, type Conditions, changedTo } from './conditions.ts';
import * as fitted from './fitted.ts';
import { OUTDOOR_PPM } from './learning/airflow.ts';
import { co2LimitPpm } from './needs.ts';
import { planAiring } from './planning/airing-plan.ts';
import { waterPrice } from './planning/airing-prices.ts';
import { fanTargetPpm, holdingSpeed, steppedSpeed } from './planning/fan-speed.ts';
import { Forecast } from './planning/forecast.ts';
import { VISIT } from './visitors.ts';

const PLAN_EVERY_MS = 2.5 * MINUTE_MS;
const DWELL_MS = fitted.DWELL_MINUTES * MINUTE_MS;
/** No sensor's noise, and no full room in one dwell, accounts for a change this large. */
const JUMP_PPM = 400;
/** This far over the limit the window is at least ajar, whatever the room thinks it has learned. */
const PLAINLY_STALE_PPM = 200;
const AJAR = 0.1;
const DRYING_OPENING = 0.3;

/** What a plan is made for. It lapses when these change. */
interface Constraints {
  minOpening: number;
  maxOpening: number;
  limitPpm: number;
  isRaining: boolean;
}

export interface Plan {
  atMs: number;
  co2Ppm: number;
  movedAtMs: number;
  /** It is 1 if that move opened the window further, and -1 if it narrowed it. */
  direction: number;
  constraints: Constraints;
}

/** What a planned decision leaves for the next. */
export interface PlannedAiring {
  /** What the outputs are told, by whichever authority. */
  outputs: AiringOutputs;
  cause: AiringCause;
  plan: Plan | undefined;
  /** The opening is someone else's choice, so leaving it costs nothing. */
  isImposed: boolean;
}

/** Keeps to the last plan, and makes another when that is old or no longer fits. */
export function airByPlan(inputs: AiringInputs, co2Ppm: number, before: PlannedAiring): PlannedAiring {
  const { settings, conditions, observation, needs, limits } = inputs;
  const dries = needs.isDamp && !needs.isOutdoorAirBad;
  const min = openingWithin(settings, limits, dries && !limits.mayRunFan ? DRYING_OPENING : 0);
  const max = needs.isPlainlyFresh ? min : limits.maxOpening;
  const constraints = {
    minOpening: min,
    maxOpening: max,
    limitPpm: co2LimitPpm(settings, needs),
    isRaining: conditions.hazards.rain,
  };
  const isPlainlyStale = co2Ppm > constraints.limitPpm + PLAINLY_STALE_PPM && before.outputs.fan < 1;
  const minOpening = isPlainlyStale ? Math.max(min, openingWithin(settings, limits, AJAR)) : min;

  let { outputs, plan } = before;
  const forecast = new Forecast(
    settings,
    observation,
    conditions,
    needs.hasVisitors ? VISIT : conditions.use,
  );
  const isOutOfBounds = outputs.opening < minOpening || outputs.opening > max;
  const hasNewConstraints = !plan || !areSame(plan.constraints, constraints);
  if (!plan || hasNewConstraints || isOutOfBounds || isOutdated(plan, co2Ppm, conditions)) {
    const { nowMs, isQuiet, airUnit } = conditions;
    outputs = planAiring(settings, observation, forecast, {
      present: outputs,
      minOpening,
      maxOpening: max,
      mayRunFan: limits.mayRunFan,
      minFanSpeed: Math.max(needs.cooling.fanSpeed, airUnit?.othersSpeed ?? 0),
      waterKwhPerHour: constraints.isRaining ? waterPrice(settings, observation) : 0,
      co2LimitPpm: constraints.limitPpm,
      isMoveFree: (before.isImposed && hasNewConstraints) || isOutOfBounds,
      lastMove: plan && { direction: plan.direction, minutesAgo: (nowMs - plan.movedAtMs) / MINUTE_MS },
      isQuiet,
      heatValue: needs.cooling.heatValue,
      draught: needs.draught,
      mayCool: !needs.isOutdoorAirBad && limits.minimumFor === undefined,
    });
    const hasMoved = outputs.opening !== before.outputs.opening;
    const movedAtMs = hasMoved ? nowMs : (plan?.movedAtMs ?? Number.NEGATIVE_INFINITY);
    const direction = Math.sign(outputs.opening - before.outputs.opening) || (plan?.direction ?? 0);
    plan = { atMs: nowMs, co2Ppm, movedAtMs, direction, constraints };
  }
  const fan = limits.mayRunFan
    ? Math.max(Number(dries), fanSpeedFor(inputs, forecast, outputs, before.outputs.fan))
    : 0;
  outputs = changedTo(outputs, outputs.opening, fan);
  const cause = causeOf(inputs, co2Ppm, outputs, outputs.opening === before.outputs.opening);
  return { outputs, cause, plan, isImposed: min > 0 };
}

/** A fan on a relay does as it was planned. Any other follows the need from reading to reading. */
function fanSpeedFor(
  { settings, conditions, observation, needs }: AiringInputs,
  forecast: Forecast,
  planned: AiringOutputs,
  present: number,
): number {
  const { fan } = settings;
  if (!fan) return 0;
  if (fan.steps === 1) return Math.max(planned.fan, needs.cooling.fanSpeed);
  const targetPpm = fanTargetPpm(co2LimitPpm(settings, needs) - OUTDOOR_PPM, conditions.isQuiet);
  const otherPerHour =
    observation.knowledge.airflow.leakPerHour +
    forecast.fullyOpenPerHour * forecast.airflowShare(planned.opening);
  const holding = holdingSpeed(
    fan,
    forecast.excessPpm,
    targetPpm,
    forecast.sourcePpmPerHour(0),
    otherPerHour,
  );
  return steppedSpeed(fan, Math.max(holding, needs.cooling.fanSpeed), present);
}

function isOutdated(plan: Plan, co2Ppm: number, { nowMs, co2AtMs }: Conditions): boolean {
  if (Math.abs(co2Ppm - plan.co2Ppm) > JUMP_PPM) return true;
  return nowMs - plan.atMs >= PLAN_EVERY_MS && co2AtMs - plan.movedAtMs >= DWELL_MS;
}

function areSame(a: Constraints, b: Constraints): boolean {
  return (
    a.minOpening === b.minOpening &&
    a.maxOpening === b.maxOpening &&
    a.limitPpm === b.limitPpm &&
    a.isRaining === b.isRaining
  );
}

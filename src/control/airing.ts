import { clamp } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import { type Advice, shouldOpen } from './advice.ts';
import { airBlind } from './blind-airing.ts';
import { type Conditions, midComfortC, reachable, type Settings } from './conditions.ts';
import type { Observation } from './learning/observer.ts';
import type { Needs } from './needs.ts';
import { planAiring, type Setting } from './planning/airing-plan.ts';
import { Outlook } from './planning/outlook.ts';

const PLAN_EVERY_MS = 2.5 * MINUTE_MS;
/** A move must have time to show in the readings before the next is judged. */
const DWELL_MS = 5.7 * MINUTE_MS;
/** No sensor's noise, and no full room in one dwell, accounts for a change this large. */
const JUMP_PPM = 400;
/** This far over the limit the window is at least ajar, whatever the room thinks it has learned. */
const PLAINLY_STALE_PPM = 200;
const AJAR = 0.1;
const DRYING_OPENING = 0.3;
const BAD_AIR_ALLOWANCE_PPM = 500;
const VISIT = { minutesUntil: 0, minutesLong: 60 };

/** The openings that higher authorities leave to choose from. */
export interface Leeway {
  least: number;
  most: number;
  mayRunFan: boolean;
}

interface Aims {
  least: number;
  most: number;
  limitPpm: number;
}

export interface AiringMemory {
  /** What the outputs were last told, by whichever authority. */
  setting: Setting;
  /** The last plan, until the leeway or the aims that it was made for change. */
  plan: { atMs: number; co2Ppm: number; movedAtMs: number; aims: Aims } | undefined;
  /** The opening was someone else's choice, so leaving it costs nothing. */
  isImposed: boolean;
  blindSinceMs: number | undefined;
}

export interface Airing {
  setting: Setting;
  /** A clause that the outputs can follow: "CO2 is 900 ppm". */
  cause: string;
  memory: AiringMemory;
}

export interface AiringInputs {
  settings: Settings;
  conditions: Conditions;
  observation: Observation;
  needs: Needs;
  advice: Advice;
  leeway: Leeway;
}

export function initialAiring(opening: number): AiringMemory {
  return { setting: { opening, fan: 0 }, plan: undefined, isImposed: false, blindSinceMs: undefined };
}

export function co2LimitPpm({ comfort }: Settings, needs: Needs): number {
  return comfort.co2Ppm + (needs.isOutdoorAirBad ? BAD_AIR_ALLOWANCE_PPM : 0);
}

/** The window and fan that air and comfort ask for, within the leeway. */
export function air(inputs: AiringInputs, before: AiringMemory): Airing {
  const { settings, conditions, needs, leeway } = inputs;
  const { co2Ppm, use } = conditions;
  const fixed = (opening: number, fan: boolean, cause: string, blindSinceMs?: number): Airing => {
    const setting = {
      opening: clamp(reachable(settings, opening), leeway.least, leeway.most),
      fan: Number(fan && leeway.mayRunFan),
    };
    return {
      setting,
      cause,
      memory: { setting, plan: undefined, isImposed: leeway.least > 0, blindSinceMs },
    };
  };

  if (use.minutesUntil > 0 && !needs.hasVisitors) {
    if (needs.coolsAtNight)
      return fixed(
        settings.window?.nightCooling ?? 0,
        false,
        'The night air is cooling the room for tomorrow',
      );
    return fixed(0, needs.isDamp, 'The room is not in use');
  }
  if (co2Ppm === undefined) {
    if (conditions.isStarting)
      return fixed(before.isImposed ? 0 : before.setting.opening, false, 'There is no CO2 reading yet');
    const blindSinceMs = before.blindSinceMs ?? conditions.nowMs;
    const { level, why } = airBlind(settings, conditions, {
      blindMs: conditions.nowMs - blindSinceMs,
      gapMinutes: inputs.observation.gapMinutes,
      wasOpen: before.setting.opening > 0,
    });
    return fixed(level, true, why, blindSinceMs);
  }
  if (settings.window?.isManual) {
    const opens =
      needs.isDamp || shouldOpen(settings, conditions, co2Ppm, co2LimitPpm(settings, needs), inputs.advice);
    return fixed(Number(opens), opens, causeOf(inputs, co2Ppm, Number(opens)));
  }
  return airByPlan(inputs, co2Ppm, before);
}

function airByPlan(inputs: AiringInputs, co2Ppm: number, before: AiringMemory): Airing {
  const { settings, conditions, observation, needs, leeway } = inputs;
  const { nowMs, co2AtMs, isQuiet } = conditions;
  const limitPpm = co2LimitPpm(settings, needs);
  const dries = needs.isDamp && !needs.isOutdoorAirBad;
  const driesByFan = dries && leeway.mayRunFan;
  const isPlainlyStale = co2Ppm > limitPpm + PLAINLY_STALE_PPM && before.setting.fan < 1;
  const least = clamp(
    reachable(settings, dries && !driesByFan ? DRYING_OPENING : 0),
    leeway.least,
    leeway.most,
  );
  const most = needs.isPlainlyFresh ? least : leeway.most;
  const aims = { least, most, limitPpm };
  const leastOpening = clamp(reachable(settings, isPlainlyStale ? AJAR : 0), least, leeway.most);

  let { setting, plan } = before;
  const isOutOfBounds = setting.opening < leastOpening || setting.opening > most;
  const hasNewAims = !plan || !areSame(plan.aims, aims);
  const isDue =
    !plan ||
    hasNewAims ||
    Math.abs(co2Ppm - plan.co2Ppm) > JUMP_PPM ||
    (nowMs - plan.atMs >= PLAN_EVERY_MS && co2AtMs - plan.movedAtMs >= DWELL_MS);
  if (isDue || isOutOfBounds) {
    const outlook = new Outlook(observation, conditions, needs.hasVisitors ? VISIT : conditions.use);
    const chosen = planAiring(settings, observation, outlook, {
      present: setting,
      leastOpening,
      mostOpening: most,
      mayRunFan: leeway.mayRunFan,
      co2LimitPpm: limitPpm,
      // Visitors get air but no heat, so the window must not try to win them any.
      lowestC: needs.hasVisitors ? settings.comfort.setbackC : settings.comfort.heatToC,
      isMoveFree: (before.isImposed && hasNewAims) || isOutOfBounds,
      isQuiet,
      mayCool: !needs.isOutdoorAirBad,
    });
    const movedAtMs =
      chosen.opening === setting.opening ? (plan?.movedAtMs ?? Number.NEGATIVE_INFINITY) : nowMs;
    plan = { atMs: nowMs, co2Ppm, movedAtMs, aims };
    setting = chosen;
  }
  const fan = leeway.mayRunFan ? Math.max(Number(driesByFan), setting.fan) : 0;
  if (fan !== setting.fan) setting = { opening: setting.opening, fan };
  const memory = { setting, plan, isImposed: least > 0, blindSinceMs: undefined };
  return { setting, cause: causeOf(inputs, co2Ppm, setting.opening), memory };
}

function areSame(a: Aims, b: Aims): boolean {
  return a.least === b.least && a.most === b.most && a.limitPpm === b.limitPpm;
}

function causeOf(
  { settings, conditions, needs, observation }: AiringInputs,
  co2Ppm: number,
  opening: number,
): string {
  const { comfort } = settings;
  const { temperatureC, humidityPercent, isQuiet } = conditions;
  const limitPpm = co2LimitPpm(settings, needs);
  if (needs.isOutdoorAirBad)
    return `The outdoor air is bad, and CO2 is ${co2Ppm} ppm against a raised limit of ${limitPpm}`;
  if (needs.hasVisitors) return `People are here outside the timetable, and CO2 is ${co2Ppm} ppm`;
  if (needs.isDamp) return `Humidity is ${humidityPercent} % against a limit of ${comfort.humidityPercent}`;
  if (opening > 0 && co2Ppm < limitPpm - 250) {
    const wallsC = observation.warmth?.heat.heavyMassC ?? comfort.heatToC;
    if (Math.max(wallsC, (temperatureC ?? 0) - 1) > midComfortC(comfort))
      return `The room is warm at ${temperatureC} °C`;
    return `CO2 is ${co2Ppm} ppm, but a move would cost more than it saves`;
  }
  return `CO2 is ${co2Ppm} ppm against a limit of ${limitPpm}${isQuiet ? ' in quiet mode' : ''}`;
}

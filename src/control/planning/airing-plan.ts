import { clamp, roundTo } from '../../common/numbers.ts';
import type { Settings } from '../conditions.ts';
import { OUTDOOR_PPM } from '../learning/airflow.ts';
import type { Observation } from '../learning/observer.ts';
import {
  AIR_KWH_PER_M3_K,
  copyOf,
  firstHeat,
  type Heat,
  settlingPerHour,
  stepHeat,
} from '../learning/warmth.ts';
import { excessAfter, type Outlook } from './outlook.ts';

/** Shares of the widest opening. Small ones lie closer, as they matter more in the cold. */
const LEVELS = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.85, 1];
const STEP_MINUTES = [4, 5, 5, 6, 10, 10, 10, 10, 15, 15, 15, 20, 20, 25, 30];
/** A cost this far ahead counts half. */
const HALF_WEIGHT_MINUTES = 340;

// Every price is in kWh.
const PER_PPM_HOUR = 0.074;
const PER_COLD_KELVIN_HOUR = 10;
const PER_HOT_KELVIN_HOUR = 21;
const PER_MOVE = 0.41;
/** More is at stake in a full room, so its moves are priced up, or it would fidget. */
const PER_MOVE_AND_CO2_M3_PER_HOUR = 2.4;
/** A move that can wait should, since waiting may show that it is not needed. */
const HASTE = 0.061;
/** For draught and noise. It also shuts a window that has no reason to be open. */
const PER_OPEN_HOUR = 0.059;
const PER_FAN_SWITCH = 0.05;
/** A small fan's electricity, at twice the price of heat. */
const PER_FAN_M3 = 0.0006;
const QUIET_MOVE_FACTOR = 8;
const PER_QUIET_FAN_HOUR = 20;
/** Air outranks comfort: beyond this much over the limit, stale air costs more than any cold. */
const TOLERATED_PPM = 250;

/** Doubt about CO2: some from the sensor, and a share that grows for as long as the window is left alone. */
const SENSOR_DOUBT_PPM = 31;
const DOUBT_SHARE = 0.14;
const HALF_DOUBT_MINUTES = 32;
const MARGIN_PPM = 12;
const COLD_DOUBT_K = 0.29;
const HOT_DOUBT_K = 0.88;

/** Heat loses its value as the walls warm: from this share of the way up the comfort band, at this rate. */
const WARM_WALLS_SHARE = 0.12;
const HEAT_VALUE_SLOPE = 2.6;
const LOWEST_HEAT_VALUE = 0.84;

export interface Setting {
  opening: number;
  fan: number;
}

export interface AiringRequest {
  present: Setting;
  leastOpening: number;
  mostOpening: number;
  mayRunFan: boolean;
  co2LimitPpm: number;
  lowestC: number;
  /** The window has to move anyway, or was put where it is by someone else. */
  isMoveFree: boolean;
  isQuiet: boolean;
  /** Whether outdoor air is fit to cool with. */
  mayCool: boolean;
}

/** The cheapest way found so far to arrive at one setting. */
class Route {
  cost = 0;
  excessPpm = 0;
  /** Against a room whose setting never changes. */
  warmerK = 0;
  minutesSinceMove = 0;
  first: Setting;

  constructor(
    readonly setting: Setting,
    readonly airPerHour: number,
    readonly coldAirPerHour: number,
    readonly costPerHour: number,
  ) {
    this.first = setting;
  }
}

/**
 * Chooses the window's and the fan's setting for now, as the first step of the cheapest schedule for the next
 * three hours. It is a Viterbi search: at each step, each setting keeps its own route or takes over the best.
 */
export function planAiring(
  settings: Settings,
  observation: Observation,
  outlook: Outlook,
  request: AiringRequest,
): Setting {
  const { comfort, volumeM3 } = settings;
  const { fit, habits } = observation.knowledge;
  const heat = observation.warmth?.heat ?? firstHeat((comfort.heatToC * 3 + comfort.coolAboveC) / 4);
  const outdoorK = heat.airC - outlook.outdoorC;
  const kwhPerAirChange = heatValue(settings, heat, request.mayCool) * volumeM3 * AIR_KWH_PER_M3_K * outdoorK;
  const limitPpm = request.co2LimitPpm - OUTDOOR_PPM;
  const co2M3PerHour = (habits.usualPpmPerHour * volumeM3) / 1e6;
  const movePrice =
    (PER_MOVE + PER_MOVE_AND_CO2_M3_PER_HOUR * co2M3PerHour) * (request.isQuiet ? QUIET_MOVE_FACTOR : 1);
  const priceOf = (from: Setting, to: Setting, perMove: number): number =>
    (from.opening === to.opening ? 0 : perMove) + (from.fan === to.fan ? 0 : PER_FAN_SWITCH);
  // Fresh air in hand is worth the heat that it would take to get it.
  const kwhPerPpm = Math.max(0, kwhPerAirChange) / limitPpm;

  const routeTo = (setting: Setting): Route =>
    buildRoute(settings, observation, outlook, request, kwhPerAirChange, setting);
  const routes = settingsOpenTo(settings, request).map(routeTo);
  for (const route of routes) {
    route.cost = priceOf(request.present, route.setting, request.isMoveFree ? 0 : movePrice * (1 + HASTE));
    route.excessPpm = outlook.excessPpm;
  }

  // Heating can only warm, so the room is too cold only if so at full heat, and too hot only if so with none.
  const [unheated, heated] = [copyOf(heat), copyOf(heat)];
  const { coldAirPerHour: presentPerHour } = routeTo(request.present);
  const influences = { heat: 0, outdoorC: outlook.outdoorC, airPerHour: presentPerHour, sourcePpmPerHour: 0 };
  const knowsWarmth = observation.warmth !== undefined;
  const perHot = knowsWarmth && request.mayCool ? PER_HOT_KELVIN_HOUR : 0;
  const perCold = knowsWarmth ? PER_COLD_KELVIN_HOUR : 0;
  const useMinutes = Math.max(1, outlook.use.minutesLong);
  let minutes = 0;

  for (const longestMinutes of STEP_MINUTES) {
    if (minutes >= useMinutes) break;
    const stepMinutes = Math.min(longestMinutes, useMinutes - minutes);
    const hours = stepMinutes / 60;
    const source = outlook.sourcePpmPerHour(minutes + stepMinutes / 2);
    influences.sourcePpmPerHour = source;
    influences.heat = 0;
    stepHeat(fit.warmth, unheated, influences, hours);
    influences.heat = Number(settings.hasHeating);
    stepHeat(fit.warmth, heated, influences, hours);
    const best = cheapest(routes, kwhPerPpm);
    const {
      cost: bestCost,
      excessPpm: bestPpm,
      warmerK: bestK,
      first: bestFirst,
      setting: bestSetting,
    } = best;
    const mayMove = minutes > 0;
    minutes += stepMinutes;
    const weight = (hours * HALF_WEIGHT_MINUTES) / (HALF_WEIGHT_MINUTES + minutes);

    for (const route of routes) {
      const takeOverCost = bestCost + priceOf(bestSetting, route.setting, movePrice);
      if (mayMove && takeOverCost + kwhPerPpm * bestPpm < route.cost + kwhPerPpm * route.excessPpm) {
        route.cost = takeOverCost;
        route.excessPpm = bestPpm;
        route.warmerK = bestK;
        route.first = bestFirst;
        route.minutesSinceMove = 0;
      }
      route.minutesSinceMove += stepMinutes;
      route.excessPpm = excessAfter(route.excessPpm, source, route.airPerHour, hours);
      const chillK = fit.warmth.airing * (route.coldAirPerHour - presentPerHour) * outdoorK * hours;
      route.warmerK =
        (route.warmerK - chillK) / (1 + settlingPerHour(fit.warmth, route.coldAirPerHour) * hours);

      const staleness = route.minutesSinceMove / (route.minutesSinceMove + HALF_DOUBT_MINUTES);
      const overPpm = route.excessPpm + MARGIN_PPM - limitPpm;
      route.cost +=
        weight *
        (route.costPerHour +
          PER_PPM_HOUR *
            likelyExcess(overPpm, SENSOR_DOUBT_PPM + DOUBT_SHARE * Math.abs(route.excessPpm) * staleness) +
          PER_PPM_HOUR * 10 * Math.max(0, overPpm - TOLERATED_PPM) +
          perCold * likelyExcess(request.lowestC - heated.airC - route.warmerK, COLD_DOUBT_K) +
          perHot * likelyExcess(unheated.airC + route.warmerK - comfort.coolAboveC, HOT_DOUBT_K));
    }
  }

  const isOver = minutes >= useMinutes;
  for (const route of routes) {
    if (isOver && route.setting.opening > 0) route.cost += movePrice;
  }
  return cheapest(routes, isOver ? 0 : kwhPerPpm).first;
}

function settingsOpenTo(
  { window, fan }: Settings,
  { present, leastOpening, mostOpening, mayRunFan }: AiringRequest,
): Setting[] {
  const levels = (window?.isTwoState ? [0, 1] : LEVELS).map((level) =>
    roundTo(level * (window?.maxOpening ?? 0), 100),
  );
  const openings = new Set(
    [...levels, present.opening].map((opening) => clamp(opening, leastOpening, mostOpening)),
  );
  return [...openings].flatMap((opening) =>
    (mayRunFan && fan ? fan.speeds : [0]).map((level) => ({ opening, fan: level })),
  );
}

function buildRoute(
  { fan, volumeM3 }: Settings,
  { knowledge }: Observation,
  outlook: Outlook,
  { isQuiet }: AiringRequest,
  kwhPerAirChange: number,
  setting: Setting,
): Route {
  const windowPerHour = outlook.fullyOpenPerHour * setting.opening ** knowledge.airflow.exponent;
  const fanPerHour = setting.fan * (fan?.airPerHour ?? 0);
  const coldAirPerHour = windowPerHour + fanPerHour * (1 - (fan?.heatRecovery ?? 0));
  const fanCost = fanPerHour * volumeM3 * PER_FAN_M3 + (isQuiet ? setting.fan * PER_QUIET_FAN_HOUR : 0);
  const costPerHour = coldAirPerHour * kwhPerAirChange + setting.opening * PER_OPEN_HOUR + fanCost;
  return new Route(
    setting,
    knowledge.airflow.leakPerHour + windowPerHour + fanPerHour,
    coldAirPerHour,
    costPerHour,
  );
}

function cheapest(routes: Route[], kwhPerPpm: number): Route {
  let best = routes[0] as Route;
  for (const route of routes) {
    if (route.cost + kwhPerPpm * route.excessPpm < best.cost + kwhPerPpm * best.excessPpm) best = route;
  }
  return best;
}

/** 1 while heat is wanted. In walls that are already warm it is worth less, and in the end it is a burden. */
function heatValue({ comfort }: Settings, { heavyMassC }: Heat, mayCool: boolean): number {
  const share = (heavyMassC - comfort.heatToC) / (comfort.coolAboveC - comfort.heatToC);
  return clamp(1 - (share - WARM_WALLS_SHARE) * HEAT_VALUE_SLOPE, mayCool ? -LOWEST_HEAT_VALUE : 0.2, 1);
}

/** The mean excess over zero of a value that is known only to within `doubt` either way. */
function likelyExcess(value: number, doubt: number): number {
  if (value <= -doubt) return 0;
  return value >= doubt ? value : (value + doubt) ** 2 / (4 * doubt);
}

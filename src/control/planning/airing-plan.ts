import type { AiringOutputs, Settings } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from '../learning/airflow.ts';
import type { Observation } from '../learning/observer.ts';
import { copyOf, firstHeat, stepHeat } from '../learning/thermal-model.ts';
import { type AiringRequest, routesOpenTo, type ViterbiPath } from './airing-paths.ts';
import { airChangePrice, changePrice, coldPrice, hotPrice, movePrice, stalePrice } from './airing-prices.ts';
import { excessAfter, type Forecast } from './forecast.ts';

const STEP_MINUTES = [4, 5, 5, 6, 10, 10, 10, 10, 15, 15, 15, 20, 20, 25, 30];
const NEVER = Number.NEGATIVE_INFINITY;

/** One step of the hours ahead, as it is for every route. */
interface Step {
  hours: number;
  weight: number;
  sourcePpmPerHour: number;
  /** How far the room would be past each limit, if its setting never changed. */
  tooColdK: number;
  tooHotK: number;
}

/**
 * Chooses the window's and the fan's setting for now, as the first step of the cheapest schedule for the next
 * three hours. It is a Viterbi search: at each step, each setting keeps its own route or takes over the best.
 */
export function planAiring(
  settings: Settings,
  observation: Observation,
  forecast: Forecast,
  request: AiringRequest,
): AiringOutputs {
  const { comfort } = settings;
  const { knowledge, warmth: track } = observation;
  const { outdoorC } = forecast;
  const heat = track?.heat ?? firstHeat((comfort.heatToC * 3 + comfort.coolAboveC) / 4);
  const kwhPerAirChange = airChangePrice(settings, heat, outdoorC, request.mayCool);
  const limitPpm = request.co2LimitPpm - OUTDOOR_PPM;
  // Fresh air in hand is worth the heat that it would take to get it.
  const kwhPerPpm = Math.max(0, kwhPerAirChange) / limitPpm;
  const perMove = movePrice(settings, knowledge.habits, request.isQuiet);

  const routes = routesOpenTo(settings, knowledge, forecast, request, {
    outdoorK: heat.airC - outdoorC,
    kwhPerAirChange,
  });
  const perFirstMove = request.isMoveFree ? 0 : perMove * (1 + fitted.FIRST_MOVE_SURCHARGE_SHARE);
  for (const route of routes) route.cost = changePrice(request.present, route.outputs, perFirstMove);

  // Heating can only warm, so the room is too cold only if so at full heat, and too hot only if so with none.
  const unheated = copyOf(heat);
  const heated = copyOf(heat);
  const airPerHour = forecast.coldAirPerHour(settings, request.present);
  const influences = { heat: 0, outdoorC, airPerHour, sourcePpmPerHour: 0 };
  const useMinutes = Math.max(1, forecast.use.minutesLong);
  let minutes = 0;
  for (const maxMinutes of STEP_MINUTES) {
    if (minutes >= useMinutes) break;
    if (minutes > 0) takeOverBest(routes, perMove, kwhPerPpm);
    const stepMinutes = Math.min(maxMinutes, useMinutes - minutes);
    const hours = stepMinutes / 60;
    influences.sourcePpmPerHour = forecast.sourcePpmPerHour(minutes + stepMinutes / 2);
    influences.heat = 0;
    stepHeat(knowledge.fit.warmth, unheated, influences, hours);
    influences.heat = Number(settings.hasHeating);
    stepHeat(knowledge.fit.warmth, heated, influences, hours);
    minutes += stepMinutes;
    extend(routes, limitPpm, {
      hours,
      weight: (hours * fitted.HALF_WEIGHT_MINUTES) / (fitted.HALF_WEIGHT_MINUTES + minutes),
      sourcePpmPerHour: influences.sourcePpmPerHour,
      tooColdK: track ? comfort.heatToC - heated.airC : NEVER,
      tooHotK: track && request.mayCool ? unheated.airC - comfort.coolAboveC : NEVER,
    });
  }

  if (minutes < useMinutes) return cheapest(routes, kwhPerPpm).first;
  // Once use is over, fresh air is worth nothing, and an open window has one more move to make.
  for (const route of routes) if (route.outputs.opening > 0) route.cost += perMove;
  return cheapest(routes, 0).first;
}

function takeOverBest(routes: ViterbiPath[], perMove: number, kwhPerPpm: number): void {
  const { outputs, first, cost, excessPpm, warmerK } = cheapest(routes, kwhPerPpm);
  for (const route of routes) {
    const takeOverCost = cost + changePrice(outputs, route.outputs, perMove);
    if (takeOverCost + kwhPerPpm * excessPpm < route.cost + kwhPerPpm * route.excessPpm) {
      route.first = first;
      route.cost = takeOverCost;
      route.excessPpm = excessPpm;
      route.warmerK = warmerK;
      route.hoursSinceMove = 0;
    }
  }
}

function extend(routes: ViterbiPath[], limitPpm: number, step: Step): void {
  const { hours, weight, sourcePpmPerHour, tooColdK, tooHotK } = step;
  for (const route of routes) {
    route.hoursSinceMove += hours;
    route.excessPpm = excessAfter(route.excessPpm, sourcePpmPerHour, route.airPerHour, hours);
    route.warmerK = (route.warmerK - route.chillKPerHour * hours) / (1 + route.settlingPerHour * hours);
    route.cost +=
      weight *
      (route.costPerHour +
        stalePrice(route.excessPpm, limitPpm, route.hoursSinceMove) +
        coldPrice(tooColdK - route.warmerK) +
        hotPrice(tooHotK + route.warmerK));
  }
}

function cheapest(routes: ViterbiPath[], kwhPerPpm: number): ViterbiPath {
  let best = routes[0] as ViterbiPath;
  let bestCost = Number.POSITIVE_INFINITY;
  for (const route of routes) {
    const cost = route.cost + kwhPerPpm * route.excessPpm;
    if (cost < bestCost) {
      best = route;
      bestCost = cost;
    }
  }
  return best;
}

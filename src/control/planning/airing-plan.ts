import { type AiringOutputs, type RoomSettings, unwarmedFanPerHour } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from '../learning/airflow.ts';
import type { Observation } from '../learning/observer.ts';
import { blankInputs, copyOf, equilibriumAt, stepHeat } from '../learning/thermal-model.ts';
import { type AiringRequest, applyWeather, startPaths, type ViterbiPath } from './airing-paths.ts';
import { airChangePrice, changePrice, coldPrice, hotPrice, movePrice, stalePrice } from './airing-prices.ts';
import { excessAfter, type Forecast, type ForecastWeather } from './forecast.ts';

const STEP_MINUTES = [4, 5, 5, 6, 10, 10, 10, 10, 15, 15, 15, 20, 20, 25, 30];
const NEVER = Number.NEGATIVE_INFINITY;

/** One step of the hours ahead, as it is for every path. */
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
 * three hours. It is a Viterbi search: at each step, each setting keeps its own path or branches off the cheapest.
 */
export function planAiring(
  settings: RoomSettings,
  observation: Observation,
  forecast: Forecast,
  request: AiringRequest,
): AiringOutputs {
  const { comfort } = settings;
  const { knowledge, warmth: track } = observation;
  const { present, isQuiet, mayCool } = request;
  const heat = track?.heat ?? equilibriumAt((comfort.heatToC * 3 + comfort.coolAboveC) / 4);
  const limitPpm = request.co2LimitPpm - OUTDOOR_PPM;
  const perMove = movePrice(settings, knowledge.habits, isQuiet);
  const perFirstMove = request.isMoveFree ? 0 : perMove * (1 + fitted.FIRST_MOVE_SURCHARGE_SHARE);
  const paths = startPaths(settings, forecast, request, perFirstMove);

  // Heating can only warm, so the room is too cold only if so at full heat, and too hot only if so with none.
  const unheated = copyOf(heat);
  const heated = copyOf(heat);
  const inputs = blankInputs();
  const useMinutes = Math.max(1, forecast.use.minutesLong);
  let appliedWeather: ForecastWeather | undefined;
  let kwhPerPpm = 0;
  let minutes = 0;
  for (const maxMinutes of STEP_MINUTES) {
    if (minutes >= useMinutes) break;
    const stepMinutes = Math.min(maxMinutes, useMinutes - minutes);
    const hours = stepMinutes / 60;
    const midMinutes = minutes + stepMinutes / 2;
    const weather = forecast.weatherAt(midMinutes);
    if (weather !== appliedWeather) {
      appliedWeather = weather;
      const fullyOpenPerHour = forecast.fullyOpenPerHour(midMinutes);
      const kwhPerAirChange = airChangePrice(settings, heat, weather.outdoorC, mayCool);
      // Fresh air in hand is worth the heat that it would take to get it.
      kwhPerPpm = Math.max(0, kwhPerAirChange) / limitPpm;
      inputs.airPerHour =
        fullyOpenPerHour * forecast.airflowShare(present.opening) + unwarmedFanPerHour(settings, present.fan);
      applyWeather(paths, settings, knowledge, isQuiet, {
        fullyOpenPerHour,
        presentPerHour: inputs.airPerHour,
        outdoorK: heat.airC - weather.outdoorC,
        kwhPerAirChange,
      });
    }
    if (minutes > 0) selectSurvivors(paths, perMove, kwhPerPpm);
    forecast.setDisturbances(inputs, midMinutes);
    inputs.heat = 0;
    stepHeat(knowledge.fit.warmth, unheated, inputs, hours);
    inputs.heat = Number(settings.hasHeating);
    stepHeat(knowledge.fit.warmth, heated, inputs, hours);
    minutes += stepMinutes;
    extend(paths, limitPpm, {
      hours,
      weight: (hours * fitted.HALF_WEIGHT_MINUTES) / (fitted.HALF_WEIGHT_MINUTES + minutes),
      sourcePpmPerHour: inputs.sourcePpmPerHour,
      tooColdK: track ? comfort.heatToC - heated.airC : NEVER,
      tooHotK: track && mayCool ? unheated.airC - comfort.coolAboveC : NEVER,
    });
  }

  if (minutes < useMinutes) return cheapest(paths, kwhPerPpm).first;
  // Once use is over, fresh air is worth nothing, and an open window has one more move to make.
  for (const path of paths) if (path.outputs.opening > 0) path.cost += perMove;
  return cheapest(paths, 0).first;
}

function selectSurvivors(paths: ViterbiPath[], perMove: number, kwhPerPpm: number): void {
  const { outputs, first, cost, excessPpm, warmerK } = cheapest(paths, kwhPerPpm);
  for (const path of paths) {
    const branchCost = cost + changePrice(outputs, path.outputs, perMove);
    if (branchCost + kwhPerPpm * excessPpm < path.cost + kwhPerPpm * path.excessPpm) {
      path.first = first;
      path.cost = branchCost;
      path.excessPpm = excessPpm;
      path.warmerK = warmerK;
      path.hoursSinceMove = 0;
    }
  }
}

function extend(paths: ViterbiPath[], limitPpm: number, step: Step): void {
  const { hours, weight, sourcePpmPerHour, tooColdK, tooHotK } = step;
  for (const path of paths) {
    path.hoursSinceMove += hours;
    path.excessPpm = excessAfter(path.excessPpm, sourcePpmPerHour, path.airPerHour, hours);
    path.warmerK = (path.warmerK - path.chillKPerHour * hours) / (1 + path.settlingPerHour * hours);
    path.cost +=
      weight *
      (path.costPerHour +
        stalePrice(path.excessPpm, limitPpm, path.hoursSinceMove) +
        coldPrice(tooColdK - path.warmerK) +
        hotPrice(tooHotK + path.warmerK));
  }
}

function cheapest(paths: ViterbiPath[], kwhPerPpm: number): ViterbiPath {
  let best = paths[0] as ViterbiPath;
  let bestCost = Number.POSITIVE_INFINITY;
  for (const path of paths) {
    const cost = path.cost + kwhPerPpm * path.excessPpm;
    if (cost < bestCost) {
      best = path;
      bestCost = cost;
    }
  }
  return best;
}

import { type AiringOutputs, fanPerHour, type RoomSettings, unwarmedFanPerHour } from '../conditions.ts';
import { draughtOf } from '../draught.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from '../learning/airflow.ts';
import type { Observation } from '../learning/observer.ts';
import {
  blankInputs,
  copyOf,
  equilibriumAt,
  settlingPerHour,
  stepHeat,
  type ThermalModel,
} from '../learning/thermal-model.ts';
import { type AiringRequest, startPaths, type ViterbiPath } from './airing-paths.ts';
import {
  airChangePrice,
  changePrice,
  coldPrice,
  draughtPrice,
  fanPrice,
  hotPrice,
  movePrice,
  occupancyOf,
  stalePrice,
} from './airing-prices.ts';
import { fanTargetPpm, holdingSpeed } from './fan-speed.ts';
import { excessAfter, type Forecast } from './forecast.ts';

const STEP_MINUTES = [4, 5, 5, 6, 10, 10, 10, 10, 15, 15, 15, 20, 20, 25, 30];
const NEVER = Number.NEGATIVE_INFINITY;

/** What holds for every path and every step. */
interface PlannedRoom {
  settings: RoomSettings;
  request: AiringRequest;
  warmth: ThermalModel;
  /** The limit on CO2 above outdoor air. */
  limitPpm: number;
  leakPerHour: number;
  /** The outdoor air that comes in unwarmed, if the setting never changes. */
  presentPerHour: number;
  /** The price of one change of air, for each kelvin by which the outdoors is colder. */
  kwhPerK: number;
}

/** One step of the hours ahead, as it is for every path. */
interface Step {
  hours: number;
  weight: number;
  sourcePpmPerHour: number;
  occupancy: number;
  indoorC: number;
  outdoorC: number;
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
  if (paths.length === 1) return cheapest(paths, 0).first;

  // Heating can only warm, so the room is too cold only if so at full heat, and too hot only if so with none.
  const unheated = copyOf(heat);
  const heated = copyOf(heat);
  const inputs = blankInputs();
  const useMinutes = Math.max(1, forecast.use.minutesLong);
  const kwhPerK = airChangePrice(settings, heat, request.heatValue, mayCool);
  // Fresh air in hand is worth the heat that it would take to get it, and more where a draught limits what can be got later.
  const kwhPerPpm =
    (Math.max(0, kwhPerK * (heat.airC - forecast.outlook.outdoorC(0))) *
      (1 - (settings.fan?.heatRecovery ?? 0))) /
      limitPpm +
    (request.draught.refusedWattsPerM2 === undefined ? 0 : fitted.BANKED_KWH_PER_PPM);
  inputs.airPerHour =
    forecast.fullyOpenPerHour * forecast.airflowShare(present.opening) +
    unwarmedFanPerHour(settings, Math.max(present.fan, request.minFanSpeed));
  const room = {
    settings,
    request,
    warmth: knowledge.fit.warmth,
    limitPpm,
    presentPerHour: inputs.airPerHour,
    leakPerHour: knowledge.airflow.leakPerHour,
    kwhPerK,
  };
  let minutes = 0;
  for (const maxMinutes of STEP_MINUTES) {
    if (minutes >= useMinutes) break;
    const stepMinutes = Math.min(maxMinutes, useMinutes - minutes);
    const hours = stepMinutes / 60;
    if (minutes > 0) selectSurvivors(paths, perMove, kwhPerPpm);
    forecast.setDisturbances(inputs, minutes + stepMinutes / 2);
    inputs.heat = 0;
    stepHeat(room.warmth, unheated, inputs, hours);
    inputs.heat = Number(settings.hasHeating);
    stepHeat(room.warmth, heated, inputs, hours);
    minutes += stepMinutes;
    extend(paths, room, {
      hours,
      weight: (hours * fitted.HALF_WEIGHT_MINUTES) / (fitted.HALF_WEIGHT_MINUTES + minutes),
      sourcePpmPerHour: inputs.sourcePpmPerHour,
      occupancy: occupancyOf(inputs.sourcePpmPerHour, knowledge.habits),
      indoorC: Math.max(Math.min(heat.airC, comfort.heatToC + 1), unheated.airC),
      outdoorC: inputs.outdoorC,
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

function extend(paths: ViterbiPath[], room: PlannedRoom, step: Step): void {
  const { settings, request, warmth, limitPpm } = room;
  const { hours, weight, sourcePpmPerHour, occupancy, indoorC, outdoorC, tooColdK, tooHotK } = step;
  const fan = request.mayRunFan ? settings.fan : undefined;
  const targetPpm = fanTargetPpm(limitPpm, request.isQuiet);
  for (const path of paths) {
    const { windowPerHour } = path;
    let airPerHour = room.leakPerHour + windowPerHour;
    let coldPerHour = windowPerHour;
    let costPerHour =
      path.costPerHour +
      occupancy * draughtPrice(settings, request.draught, draughtOf(windowPerHour, indoorC, outdoorC));
    if (fan) {
      const own =
        fan.steps === 1
          ? path.outputs.fan
          : holdingSpeed(fan, path.excessPpm, targetPpm, sourcePpmPerHour, airPerHour);
      const speed = Math.max(own, request.minFanSpeed);
      airPerHour += fanPerHour(settings, speed);
      coldPerHour += unwarmedFanPerHour(settings, speed);
      costPerHour += fanPrice(settings, speed, request.isQuiet);
    }
    const chillKPerHour = warmth.airing * (coldPerHour - room.presentPerHour) * (indoorC - outdoorC);
    path.hoursSinceMove += hours;
    path.excessPpm = excessAfter(path.excessPpm, sourcePpmPerHour, airPerHour, hours);
    path.warmerK =
      (path.warmerK - chillKPerHour * hours) / (1 + settlingPerHour(warmth, coldPerHour) * hours);
    path.cost +=
      weight *
      (costPerHour +
        coldPerHour * room.kwhPerK * (indoorC - outdoorC) +
        stalePrice(path.excessPpm, limitPpm, path.hoursSinceMove, request.draught) +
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

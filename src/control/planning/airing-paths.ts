import { clamp, roundTo } from '../../common/numbers.ts';
import { type AiringOutputs, fanPerHour, type RoomSettings, unwarmedFanPerHour } from '../conditions.ts';
import type { Knowledge } from '../learning/knowledge.ts';
import { settlingPerHour } from '../learning/thermal-model.ts';
import { changePrice, draughtPrice, fanPrice } from './airing-prices.ts';
import type { Forecast } from './forecast.ts';

/** The openings on offer, as shares of the widest. Small ones lie closer, as they matter more in the cold. */
const LEVELS = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.85, 1];
const TWO_LEVELS = [0, 1];
const FAN_OFF = [0];

export interface AiringRequest {
  present: AiringOutputs;
  minOpening: number;
  maxOpening: number;
  mayRunFan: boolean;
  co2LimitPpm: number;
  /** The window has to move anyway, or was put where it is by someone else. */
  isMoveFree: boolean;
  isQuiet: boolean;
  /** Whether outdoor air is fit to cool with. */
  mayCool: boolean;
}

/** A state of the Viterbi search: what one setting does to the room, and the cheapest path found to it so far. */
export interface ViterbiPath {
  readonly outputs: AiringOutputs;
  readonly airflowShare: number;
  airPerHour: number;
  /** This and `warmerK` are against a room whose setting never changes. */
  chillKPerHour: number;
  settlingPerHour: number;
  costPerHour: number;
  /** The setting with which the path begins. */
  first: AiringOutputs;
  cost: number;
  excessPpm: number;
  warmerK: number;
  hoursSinceMove: number;
}

/** What the weather at one time means to every path. */
export interface WeatherEffects {
  fullyOpenPerHour: number;
  /** The outdoor air that comes in unwarmed, if the setting never changes. */
  presentPerHour: number;
  /** How much warmer the room is than the outdoors. */
  outdoorK: number;
  kwhPerAirChange: number;
}

/** Starts a path at each setting that the request allows, at the cost of getting there. */
export function startPaths(
  settings: RoomSettings,
  forecast: Forecast,
  request: AiringRequest,
  perMove: number,
): ViterbiPath[] {
  const speeds = request.mayRunFan && settings.fan ? settings.fan.speeds : FAN_OFF;
  const paths: ViterbiPath[] = [];
  for (const opening of allowedOpenings(settings, request)) {
    const airflowShare = forecast.airflowShare(opening);
    for (const fan of speeds) {
      const outputs = { opening, fan };
      paths.push({
        outputs,
        airflowShare,
        airPerHour: 0,
        chillKPerHour: 0,
        settlingPerHour: 0,
        costPerHour: 0,
        first: outputs,
        cost: changePrice(request.present, outputs, perMove),
        excessPpm: forecast.excessPpm,
        warmerK: 0,
        hoursSinceMove: 0,
      });
    }
  }
  return paths;
}

/** Works out what each path's setting does to the room, and what it costs, in a given weather. */
export function applyWeather(
  paths: ViterbiPath[],
  settings: RoomSettings,
  { airflow, fit: { warmth } }: Knowledge,
  isQuiet: boolean,
  { fullyOpenPerHour, presentPerHour, outdoorK, kwhPerAirChange }: WeatherEffects,
): void {
  for (const path of paths) {
    const { opening, fan } = path.outputs;
    const windowPerHour = fullyOpenPerHour * path.airflowShare;
    const coldPerHour = windowPerHour + unwarmedFanPerHour(settings, fan);
    path.airPerHour = airflow.leakPerHour + windowPerHour + fanPerHour(settings, fan);
    path.chillKPerHour = warmth.airing * (coldPerHour - presentPerHour) * outdoorK;
    path.settlingPerHour = settlingPerHour(warmth, coldPerHour);
    path.costPerHour =
      coldPerHour * kwhPerAirChange + draughtPrice(opening) + fanPrice(settings, fan, isQuiet);
  }
}

function allowedOpenings(
  { window }: RoomSettings,
  { present, minOpening, maxOpening }: AiringRequest,
): number[] {
  const openings: number[] = [];
  const offer = (opening: number): void => {
    const allowed = clamp(opening, minOpening, maxOpening);
    if (!openings.includes(allowed)) openings.push(allowed);
  };
  for (const level of window?.isTwoState ? TWO_LEVELS : LEVELS)
    offer(roundTo(level * (window?.maxOpening ?? 0), 100));
  offer(present.opening);
  return openings;
}

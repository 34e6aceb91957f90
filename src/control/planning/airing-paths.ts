import { clamp, roundTo } from '../../common/numbers.ts';
import { type AiringOutputs, fanPerHour, type Settings, unwarmedFanPerHour } from '../conditions.ts';
import type { Knowledge } from '../learning/knowledge.ts';
import { settlingPerHour } from '../learning/thermal-model.ts';
import { draughtPrice, fanPrice } from './airing-prices.ts';
import type { Forecast } from './forecast.ts';

/** Shares of the widest opening. Small ones lie closer, as they matter more in the cold. */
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

/** What one setting does to the room, and the cheapest way found so far to arrive at it. */
export interface ViterbiPath {
  readonly outputs: AiringOutputs;
  readonly airPerHour: number;
  /** This and `warmerK` are against a room whose setting never changes. */
  readonly chillKPerHour: number;
  readonly settlingPerHour: number;
  readonly costPerHour: number;
  first: AiringOutputs;
  cost: number;
  excessPpm: number;
  warmerK: number;
  hoursSinceMove: number;
}

/** A route for each setting that the request allows. */
export function routesOpenTo(
  settings: Settings,
  { airflow, fit: { warmth } }: Knowledge,
  forecast: Forecast,
  request: AiringRequest,
  { outdoorK, kwhPerAirChange }: { outdoorK: number; kwhPerAirChange: number },
): ViterbiPath[] {
  const speeds = request.mayRunFan && settings.fan ? settings.fan.speeds : FAN_OFF;
  const presentPerHour = forecast.coldAirPerHour(settings, request.present);
  const routes: ViterbiPath[] = [];
  for (const opening of openingsOpenTo(settings, request)) {
    const windowPerHour = forecast.windowPerHour(opening);
    for (const fan of speeds) {
      const outputs = { opening, fan };
      const coldPerHour = windowPerHour + unwarmedFanPerHour(settings, fan);
      routes.push({
        outputs,
        airPerHour: airflow.leakPerHour + windowPerHour + fanPerHour(settings, fan),
        chillKPerHour: warmth.airing * (coldPerHour - presentPerHour) * outdoorK,
        settlingPerHour: settlingPerHour(warmth, coldPerHour),
        costPerHour:
          coldPerHour * kwhPerAirChange + draughtPrice(opening) + fanPrice(settings, fan, request.isQuiet),
        first: outputs,
        cost: 0,
        excessPpm: forecast.excessPpm,
        warmerK: 0,
        hoursSinceMove: 0,
      });
    }
  }
  return routes;
}

function openingsOpenTo({ window }: Settings, { present, minOpening, maxOpening }: AiringRequest): number[] {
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

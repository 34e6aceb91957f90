import { clamp, roundTo } from '../../common/numbers.ts';
import { fanPerHour, type Setting, type Settings, unwarmedFanPerHour } from '../conditions.ts';
import type { Knowledge } from '../learning/knowledge.ts';
import { settlingPerHour } from '../learning/warmth.ts';
import { draughtPrice, fanPrice } from './airing-prices.ts';
import type { Outlook } from './outlook.ts';

/** Shares of the widest opening. Small ones lie closer, as they matter more in the cold. */
const LEVELS = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.85, 1];
const TWO_LEVELS = [0, 1];
const FAN_OFF = [0];

export interface AiringRequest {
  present: Setting;
  leastOpening: number;
  mostOpening: number;
  mayRunFan: boolean;
  co2LimitPpm: number;
  /** The window has to move anyway, or was put where it is by someone else. */
  isMoveFree: boolean;
  isQuiet: boolean;
  /** Whether outdoor air is fit to cool with. */
  mayCool: boolean;
}

/** What one setting does to the room, and the cheapest way found so far to arrive at it. */
export interface Route {
  readonly setting: Setting;
  readonly airPerHour: number;
  /** This and `warmerK` are against a room whose setting never changes. */
  readonly chillKPerHour: number;
  readonly settlingPerHour: number;
  readonly costPerHour: number;
  first: Setting;
  cost: number;
  excessPpm: number;
  warmerK: number;
  hoursSinceMove: number;
}

/** A route for each setting that the request allows. */
export function routesOpenTo(
  settings: Settings,
  { airflow, fit: { warmth } }: Knowledge,
  outlook: Outlook,
  request: AiringRequest,
  { outdoorK, kwhPerAirChange }: { outdoorK: number; kwhPerAirChange: number },
): Route[] {
  const speeds = request.mayRunFan && settings.fan ? settings.fan.speeds : FAN_OFF;
  const presentPerHour = outlook.coldAirPerHour(settings, request.present);
  const routes: Route[] = [];
  for (const opening of openingsOpenTo(settings, request)) {
    const windowPerHour = outlook.windowPerHour(opening);
    for (const fan of speeds) {
      const setting = { opening, fan };
      const coldPerHour = windowPerHour + unwarmedFanPerHour(settings, fan);
      routes.push({
        setting,
        airPerHour: airflow.leakPerHour + windowPerHour + fanPerHour(settings, fan),
        chillKPerHour: warmth.airing * (coldPerHour - presentPerHour) * outdoorK,
        settlingPerHour: settlingPerHour(warmth, coldPerHour),
        costPerHour:
          coldPerHour * kwhPerAirChange + draughtPrice(opening) + fanPrice(settings, fan, request.isQuiet),
        first: setting,
        cost: 0,
        excessPpm: outlook.excessPpm,
        warmerK: 0,
        hoursSinceMove: 0,
      });
    }
  }
  return routes;
}

function openingsOpenTo(
  { window }: Settings,
  { present, leastOpening, mostOpening }: AiringRequest,
): number[] {
  const openings: number[] = [];
  const offer = (opening: number): void => {
    const allowed = clamp(opening, leastOpening, mostOpening);
    if (!openings.includes(allowed)) openings.push(allowed);
  };
  for (const level of window?.isTwoState ? TWO_LEVELS : LEVELS)
    offer(roundTo(level * (window?.maxOpening ?? 0), 100));
  offer(present.opening);
  return openings;
}

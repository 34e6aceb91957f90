import { clamp, roundTo } from '../../common/numbers.ts';
import type { AiringOutputs, RoomSettings } from '../conditions.ts';
import { type Draught, MAX_DRAUGHT_C } from '../draught.ts';
import * as fitted from '../fitted.ts';
import { changePrice, noisePrice } from './airing-prices.ts';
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
  /** The fan runs this fast anyway, for cooling or for other rooms. */
  minFanSpeed: number;
  /** The price of the rain that the fully open window lets in, in an hour. */
  waterKwhPerHour: number;
  co2LimitPpm: number;
  /** The window has to move anyway, or was put where it is by someone else. */
  isMoveFree: boolean;
  lastMove: { direction: number; minutesAgo: number } | undefined;
  isQuiet: boolean;
  heatValue: number;
  draught: Draught;
  /** Whether outdoor air is fit to cool with. */
  mayCool: boolean;
}

/** A state of the Viterbi search: what one setting does to the room, and the cheapest path found to it so far. */
export interface ViterbiPath {
  readonly outputs: AiringOutputs;
  readonly windowPerHour: number;
  /** The price of the opening's noise and water. */
  readonly costPerHour: number;
  /** The setting with which the path begins. */
  first: AiringOutputs;
  cost: number;
  excessPpm: number;
  /** This is against a room whose setting never changes. */
  warmerK: number;
  hoursSinceMove: number;
}

/** Starts a path at each setting that the request allows, at the cost of getting there. */
export function startPaths(
  settings: RoomSettings,
  forecast: Forecast,
  request: AiringRequest,
  perMove: number,
): ViterbiPath[] {
  // A fan with many speeds follows the need along each path, so only one on a relay has settings to choose from.
  const speeds = request.mayRunFan && settings.fan?.steps === 1 ? TWO_LEVELS : FAN_OFF;
  const present = { opening: request.present.opening, fan: speeds === FAN_OFF ? 0 : request.present.fan };
  // Cold air cannot wait for the window to narrow again.
  const mayHunt = forecast.outlook.outdoorC(0) > MAX_DRAUGHT_C;
  const paths: ViterbiPath[] = [];
  for (const opening of allowedOpenings(settings, request)) {
    const airflowShare = forecast.airflowShare(opening);
    for (const fan of speeds) {
      const outputs = { opening, fan };
      paths.push({
        outputs,
        windowPerHour: forecast.fullyOpenPerHour * airflowShare,
        costPerHour: noisePrice(opening) + request.waterKwhPerHour * airflowShare,
        first: outputs,
        cost: changePrice(
          present,
          outputs,
          perMove * (mayHunt ? 1 + reversalSurcharge(request, opening) : 1),
        ),
        excessPpm: forecast.excessPpm,
        warmerK: 0,
        hoursSinceMove: 0,
      });
    }
  }
  return paths;
}

/** A move that undoes the last one mostly answers the room's own echo of it, and would set the window hunting. */
function reversalSurcharge({ present, lastMove }: AiringRequest, opening: number): number {
  if (!lastMove || (opening - present.opening) * lastMove.direction >= 0) return 0;
  return fitted.REVERSAL_SURCHARGE_SHARE * Math.max(0, 1 - lastMove.minutesAgo / fitted.REVERSAL_MINUTES);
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

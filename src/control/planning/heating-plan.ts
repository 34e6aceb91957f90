import type { AiringOutputs, RoomSettings } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from '../learning/airflow.ts';
import type { Observation } from '../learning/observer.ts';
import {
  blankInputs,
  copyOf,
  heatingKilowatts,
  stepHeat,
  type ThermalState,
} from '../learning/thermal-model.ts';
import { excessAfter, type Forecast } from './forecast.ts';

/** A safety limit: the room is never heated further than this above `heatToC`, whatever the plan says. */
export const MAX_PREHEAT_K = 3;
const MAX_WARM_UP_MINUTES = 12 * 60;
/** The plan looks this far into a stretch of use, or this far ahead when none is near. */
const USE_HORIZON_MINUTES = 150;
const SETBACK_HORIZON_MINUTES = 40;
/** No arriving crowd helps a room in use up to a higher limit, so its plan allows for more error. */
const STEP_UP_MARGIN_K = 0.6;
/** Nobody is there, so the setback is held as a mean and not as a floor. */
const SETBACK_RIPPLE_K = 0.25;

export interface HeatingRequest {
  heat: ThermalState;
  airing: AiringOutputs;
  maxOpening: number;
  /** Whatever is chosen now will stand for this long. */
  bindingMinutes: number;
  marginK: number;
  /** The share of full power that can be counted on while all rooms warm up together. */
  dependableShare: number;
}

/**
 * Heat only if waiting would leave the room too cold later, even at full power. This one rule gives the late
 * morning start, the heat ahead of an opening window, and the early stop.
 */
export function planHeating(
  settings: RoomSettings,
  observation: Observation,
  forecast: Forecast,
  request: HeatingRequest,
): boolean {
  const ifWaiting = coldKelvinHours(settings, observation, forecast, request, 0);
  const kwh =
    (heatingKilowatts(observation.knowledge.fit.warmth, settings.volumeM3) * request.bindingMinutes) / 60;
  const minSparedKelvinHours = fitted.MIN_SPARED_K_HOURS_PER_KWH * kwh;
  // Heat can spare no more cold than there would be without it.
  if (ifWaiting <= minSparedKelvinHours) return false;
  return ifWaiting - coldKelvinHours(settings, observation, forecast, request, 1) > minSparedKelvinHours;
}

/** The cold to come if the heat is at `firstShare` for now, and from then on does all it may. */
function coldKelvinHours(
  { comfort, fan }: RoomSettings,
  { knowledge }: Observation,
  forecast: Forecast,
  request: HeatingRequest,
  firstShare: number,
): number {
  const { airflow, fit } = knowledge;
  const { minutesUntil, minutesLong, next } = forecast.use;
  const endMinutes =
    minutesUntil < MAX_WARM_UP_MINUTES
      ? Math.min((next?.minutesUntil ?? minutesUntil) + USE_HORIZON_MINUTES, minutesUntil + minutesLong)
      : SETBACK_HORIZON_MINUTES;
  const maxC = (next ?? comfort).heatToC + MAX_PREHEAT_K;
  const opensAtPpm = comfort.co2Ppm - OUTDOOR_PPM - fitted.OPENS_UNDER_LIMIT_PPM;
  const fanPerHour = fan?.airPerHour ?? 0;
  const maxShare = forecast.airflowShare(request.maxOpening);

  const heat = copyOf(request.heat);
  const inputs = blankInputs();
  inputs.heat = firstShare;
  let openShare = forecast.airflowShare(request.airing.opening);
  let fanSpeed = request.airing.fan;
  let neededPerHour = 0;
  let excessPpm = forecast.excessPpm;
  let kelvinHours = 0;
  for (let minutes = 0; minutes < endMinutes; ) {
    const untilUse = minutesUntil - minutes;
    const stepMinutes = minutes === 0 ? request.bindingMinutes : minutes < 25 ? 5 : untilUse > 60 ? 20 : 10;
    const hours = stepMinutes / 60;
    const midMinutes = minutes + stepMinutes / 2;
    forecast.setDisturbances(inputs, midMinutes);
    // Sun that fails to come must not leave people cold.
    inputs.sunKwPerM2 *= fitted.COUNTED_SUN_SHARE;
    const source = inputs.sourcePpmPerHour;
    // Airing before use, for visitors or for cooling, will end before the heat is needed.
    if (untilUse > 0 && minutes >= 30) {
      openShare = 0;
      fanSpeed = 0;
      neededPerHour = 0;
    }
    if (excessPpm > opensAtPpm) {
      const holdingPerHour = (fitted.EXPECTED_AIRING_SHARE * source) / opensAtPpm - airflow.leakPerHour;
      neededPerHour = Math.max(neededPerHour, holdingPerHour);
    }
    // The room keeps the airing that it has, or gets what it has come to need, as far as the weather allows.
    const { fullyOpenPerHour } = forecast;
    const airPerHour = Math.max(
      fullyOpenPerHour * openShare + fanSpeed * fanPerHour,
      Math.min(fullyOpenPerHour * maxShare + fanPerHour, neededPerHour),
    );
    excessPpm = excessAfter(excessPpm, source, airPerHour + airflow.leakPerHour, hours);
    inputs.airPerHour = airPerHour - Math.min(airPerHour, fanPerHour) * (fan?.heatRecovery ?? 0);
    stepHeat(fit.warmth, heat, inputs, hours);
    inputs.heat = Math.min(heat.airC < maxC ? 1 : 0.3, untilUse > 0 ? request.dependableShare : 1);
    minutes += stepMinutes;
    // The room is warm with hours to spare, so what comes after does not depend on now.
    if (untilUse > 120 && heat.airC > maxC) break;
    const isNext = next !== undefined && minutes >= next.minutesUntil;
    const { heatToC } = isNext ? next : comfort;
    const marginK =
      request.marginK +
      (isNext ? STEP_UP_MARGIN_K : 0) +
      fitted.HEAT_MARGIN_K_PER_HOUR * Math.min(minutes / 60, fitted.HEAT_MARGIN_HOURS);
    const minC = forecast.isInUse(minutes) ? heatToC + marginK : comfort.setbackC - SETBACK_RIPPLE_K;
    kelvinHours += Math.max(0, minC - heat.airC) * hours;
  }
  return kelvinHours;
}

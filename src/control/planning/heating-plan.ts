import type { AiringOutputs, Settings } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from '../learning/airflow.ts';
import type { Observation } from '../learning/observer.ts';
import { copyOf, heatingKilowatts, stepHeat, type ThermalState } from '../learning/thermal-model.ts';
import { excessAfter, type Forecast } from './forecast.ts';

/** The room is never heated further than this above `heatToC`, whatever the plan says. */
export const MAX_PREHEAT_K = 3;
const MAX_WARM_UP_MINUTES = 12 * 60;
const MINUTES_OF_USE_SEEN = 150;
const SETBACK_MINUTES_SEEN = 40;
/** Nobody is there, so the setback is held as a mean and not as a floor. */
const SETBACK_RIPPLE_K = 0.25;

export interface HeatingRequest {
  heat: ThermalState;
  airing: AiringOutputs;
  maxOpening: number;
  /** Whatever is chosen now will stand for this long. */
  bindingMinutes: number;
  /** Of full power, while all rooms warm up together. */
  dependableShare: number;
}

/**
 * Heat only if waiting would leave the room too cold later, even at full power. This one rule gives the late
 * morning start, the heat ahead of an opening window, and the early stop.
 */
export function planHeating(
  settings: Settings,
  observation: Observation,
  forecast: Forecast,
  request: HeatingRequest,
): boolean {
  const ifWaiting = coldKelvinHours(settings, observation, forecast, request, 0);
  if (ifWaiting === 0) return false;
  const kwh =
    (heatingKilowatts(observation.knowledge.fit.warmth, settings.volumeM3) * request.bindingMinutes) / 60;
  return (
    ifWaiting - coldKelvinHours(settings, observation, forecast, request, 1) >
    fitted.MIN_SPARED_K_HOURS_PER_KWH * kwh
  );
}

/** The cold to come if the heat is at `firstShare` for now, and from then on does all it may. */
function coldKelvinHours(
  { comfort, fan }: Settings,
  { knowledge }: Observation,
  forecast: Forecast,
  request: HeatingRequest,
  firstShare: number,
): number {
  const { airflow, fit } = knowledge;
  const { minutesUntil, minutesLong } = forecast.use;
  const endMinutes =
    minutesUntil < MAX_WARM_UP_MINUTES
      ? minutesUntil + Math.min(MINUTES_OF_USE_SEEN, minutesLong)
      : SETBACK_MINUTES_SEEN;
  const warmestC = comfort.heatToC + MAX_PREHEAT_K;
  const opensAtPpm = comfort.co2Ppm - OUTDOOR_PPM - fitted.OPENS_UNDER_LIMIT_PPM;
  const fanPerHour = fan?.airPerHour ?? 0;
  const maxPerHour = forecast.windowPerHour(request.maxOpening) + fanPerHour;

  const heat = copyOf(request.heat);
  const influences = { heat: firstShare, outdoorC: forecast.outdoorC, airPerHour: 0, sourcePpmPerHour: 0 };
  let airPerHour = forecast.windowPerHour(request.airing.opening) + request.airing.fan * fanPerHour;
  let excessPpm = forecast.excessPpm;
  let kelvinHours = 0;
  for (let minutes = 0; minutes < endMinutes; ) {
    const untilUse = minutesUntil - minutes;
    const stepMinutes = minutes === 0 ? request.bindingMinutes : minutes < 25 ? 5 : untilUse > 60 ? 20 : 10;
    const hours = stepMinutes / 60;
    const source = forecast.sourcePpmPerHour(minutes + stepMinutes / 2);
    // Airing before use, for visitors or for cooling, will end before the heat is needed.
    if (untilUse > 0 && minutes >= 30) airPerHour = 0;
    if (excessPpm > opensAtPpm) {
      airPerHour = Math.max(
        airPerHour,
        Math.min(maxPerHour, (fitted.EXPECTED_AIRING_SHARE * source) / opensAtPpm - airflow.leakPerHour),
      );
    }
    excessPpm = excessAfter(excessPpm, source, airPerHour + airflow.leakPerHour, hours);
    influences.airPerHour = airPerHour - Math.min(airPerHour, fanPerHour) * (fan?.heatRecovery ?? 0);
    influences.sourcePpmPerHour = source;
    stepHeat(fit.warmth, heat, influences, hours);
    influences.heat = Math.min(heat.airC < warmestC ? 1 : 0.3, untilUse > 0 ? request.dependableShare : 1);
    minutes += stepMinutes;
    // Warm with hours to spare: what comes after does not depend on now.
    if (untilUse > 120 && heat.airC > warmestC) break;
    const marginK =
      fitted.HEAT_MARGIN_K + fitted.HEAT_MARGIN_K_PER_HOUR * Math.min(minutes / 60, fitted.HEAT_MARGIN_HOURS);
    const lowestC = forecast.isInUse(minutes)
      ? comfort.heatToC + marginK
      : comfort.setbackC - SETBACK_RIPPLE_K;
    kelvinHours += Math.max(0, lowestC - heat.airC) * hours;
  }
  return kelvinHours;
}

import { clamp } from '../../common/numbers.ts';
import type { RoomSettings } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from '../learning/airflow.ts';
import { habitAt } from '../learning/habits.ts';
import type { Observation } from '../learning/observer.ts';
import {
  blankInputs,
  copyOf,
  kwhPerKelvin,
  stepHeat,
  type ThermalInputs,
  type ThermalState,
} from '../learning/thermal-model.ts';
import { expectedExcess, occupancyOf } from './airing-prices.ts';
import type { Forecast } from './forecast.ts';

const DAY_MINUTES = 24 * 60;
/** A long weekend lies within this, and a room that is shut for longer has nothing to prepare for. */
const MAX_MINUTES = 3 * DAY_MINUTES;
const USE_STEP_MINUTES = 20;
const UNUSED_STEP_MINUTES = 40;
/** The heat that is tried, as a disturbance that fades. */
const PULSE_K_PER_HOUR = 1;
/** A room starts to cool itself this far under its limit, and does all that it can this much later. */
const COOLS_UNDER_LIMIT_K = 2.5;
const COOLING_RANGE_K = 2;
/** A fan at this speed uses next to no electricity. */
const NIGHT_FAN_SPEED = 0.4;

/**
 * What a kWh of heat that the room gains now is worth, in kWh. It is near 1 while the heating would have to supply
 * it, and far below 0 ahead of a hot day. The room is played to the end of its next day of use, with a little more
 * heat and a little less, so fans, bypass, shade and night air all go by one price.
 */
export function valueOfHeat(
  settings: RoomSettings,
  observation: Observation,
  forecast: Forecast,
  minuteOfDay: number,
): number {
  const { knowledge, warmth } = observation;
  const { minutesUntil, minutesLong } = forecast.use;
  if (!warmth || minutesUntil > MAX_MINUTES) return 0;
  const rooms = [-0.5, 0.5].map((sign) => ({
    sign,
    heat: copyOf(warmth.heat, warmth.heat.airC, warmth.heat.disturbance + sign * PULSE_K_PER_HOUR),
  }));
  const endMinutes = minutesUntil + Math.min(minutesLong, DAY_MINUTES);
  // A room in use is taken to be used tomorrow too, as far as it has habits.
  const horizonMinutes =
    minutesUntil === 0 ? Math.min(minutesLong + DAY_MINUTES, 1.5 * DAY_MINUTES) : endMinutes;
  const inputs = blankInputs();
  let extraCost = 0;
  for (let minutes = 0; minutes < horizonMinutes; ) {
    const habit = habitAt(knowledge.habits, minuteOfDay + minutes);
    const isTomorrow = minutes >= endMinutes;
    const isInUse = isTomorrow ? habit !== undefined : minutes >= minutesUntil;
    const stepMinutes = isInUse
      ? USE_STEP_MINUTES
      : Math.min(UNUSED_STEP_MINUTES, isTomorrow ? DAY_MINUTES : minutesUntil - minutes);
    const midMinutes = minutes + stepMinutes / 2;
    const step = {
      hours: stepMinutes / 60,
      isInUse,
      openSun: forecast.outlook.sunOnGlass(midMinutes, 0) / 1000,
      shadedSun: settings.shade && forecast.outlook.sunOnGlass(midMinutes, 1) / 1000,
    };
    inputs.outdoorC = forecast.outlook.outdoorC(midMinutes);
    inputs.sourcePpmPerHour = isTomorrow ? (habit ?? 0) : forecast.sourcePpmPerHour(midMinutes);
    const weight = isTomorrow ? fitted.TOMORROW_SHARE : 1;
    for (const { sign, heat } of rooms)
      extraCost += 2 * sign * weight * play(settings, observation, forecast, heat, inputs, step);
    minutes += stepMinutes;
  }
  const foreseen =
    -extraCost /
    (PULSE_K_PER_HOUR * fitted.DISTURBANCE_HOURS * kwhPerKelvin(knowledge.fit.warmth, settings.volumeM3));
  // The model is fitted over minutes, and lets a day-old heat leak away too soon. So warm walls count in their own right.
  const { heatToC, coolAboveC } = settings.comfort;
  const warmShare =
    (warmth.heat.heavyMassC - heatToC) / (coolAboveC - heatToC) - fitted.STORED_HEAT_FROM_SHARE;
  return foreseen - fitted.STORED_HEAT_SLOPE * Math.max(0, warmShare);
}

interface Step {
  hours: number;
  isInUse: boolean;
  /** The sun on the glass in kW/m², with the shade up and down. */
  openSun: number;
  shadedSun: number | undefined;
}

/** Moves a room on under a plain controller, and gives the cost of its heat and its overheating. */
function play(
  { comfort, window, fan, hasHeating, volumeM3 }: RoomSettings,
  { knowledge }: Observation,
  { fullyOpenPerHour }: Forecast,
  heat: ThermalState,
  inputs: ThermalInputs,
  { hours, isInUse, openSun, shadedSun = openSun }: Step,
): number {
  const { warmth } = knowledge.fit;
  const effort = clamp((heat.airC - comfort.coolAboveC + COOLS_UNDER_LIMIT_K) / COOLING_RANGE_K, 0, 1);
  inputs.sunKwPerM2 = openSun + effort * (shadedSun - openSun);
  inputs.airPerHour = 0;
  if (isInUse) {
    const fanPerHour = fan?.airPerHour ?? 0;
    const neededPerHour = inputs.sourcePpmPerHour / (comfort.co2Ppm - OUTDOOR_PPM);
    const unwarmedPerHour = neededPerHour - Math.min(neededPerHour, fanPerHour) * (fan?.ratedRecovery ?? 0);
    const coolingPerHour =
      fullyOpenPerHour * (window?.maxOpening ?? 0) +
      fanPerHour * (1 - (fan?.hasBypass ? 0 : (fan?.ratedRecovery ?? 0)));
    const share = effort * clamp(heat.airC - inputs.outdoorC, 0, 1);
    inputs.airPerHour = unwarmedPerHour + share * Math.max(0, coolingPerHour - unwarmedPerHour);
  } else {
    // Heat that the night's air would take away in any case is not worth a fast fan.
    const nightPerHour =
      fullyOpenPerHour * (window?.nightCooling ?? 0) +
      (fan?.hasBypass ? NIGHT_FAN_SPEED * fan.airPerHour : 0);
    const share = clamp((heat.airC - comfort.heatToC) / COOLING_RANGE_K, 0, 1);
    inputs.airPerHour = nightPerHour * share * clamp(heat.airC - inputs.outdoorC, 0, 1);
  }
  const actingHours = stepHeat(warmth, heat, inputs, hours);
  const occupancy = isInUse ? occupancyOf(inputs.sourcePpmPerHour, knowledge.habits) : 0;
  const hotCost =
    occupancy *
    hours *
    fitted.HOT_DAY_KWH_PER_K_HOUR *
    expectedExcess(heat.airC - comfort.coolAboveC, fitted.HOT_DAY_UNCERTAINTY_K);
  const lackingK = expectedExcess(
    (isInUse ? comfort.heatToC : comfort.setbackC) - heat.airC,
    fitted.COLD_UNCERTAINTY_K,
  );
  if (!hasHeating) return hotCost + occupancy * hours * fitted.COLD_KWH_PER_K_HOUR * lackingK;
  heat.airC += lackingK;
  return hotCost + ((lackingK * hours) / actingHours) * kwhPerKelvin(warmth, volumeM3);
}

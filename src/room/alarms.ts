import { type Log, safetyLog } from '../common/log.ts';
import { MAX_HAND_AIRING_MS } from '../control/authority.ts';
import { possiblyTrue } from '../control/conditions.ts';
import { co2LimitPpm } from '../control/needs.ts';
import { type Alarm, alarm, isSameAlarm } from '../language/codes.ts';
import type { ColdCause, HeldBackCause, HotCause, StaleCause } from '../language/english-alarms.ts';
import { alarmText } from '../language/render.ts';
import { HOUR_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import type { Reading } from './reading-net.ts';

/** A window that is opened by hand, and has been heated through for this long, has been forgotten. */
const FORGOTTEN_HEATED_MS = 4 * HOUR_MS;
/** Indoor air counts as poor from this far under the limit, which bad outdoor air has raised. */
const POOR_AIR_UNDER_LIMIT_PPM = 250;

/** The alarms that follow from a decision. An excursion names its likeliest cause. Each clears when its cause ends. */
export function alarmsOf(reading: Reading, { store, building }: RoomContext): Alarm[] {
  const { settings, conditions, decision, outputs } = reading;
  const { hazards, areReadingsDue, co2Ppm, contact, use } = conditions;
  const { frost, diagnosis, needs } = decision.memory;
  const { stale, cold, hot } = decision.memory.excursions;
  const { windows, shades, heater, fan, indicator, plant } = outputs;
  const { airUnit } = plant;
  const hasMotor = windows.panes.length > 0;
  const alarms: Alarm[] = [];

  if (hazards.fire) alarms.push(alarm('fire'));
  if (frost) alarms.push(alarm('frost', settings.frostC));
  if (stale?.isLasting) alarms.push(alarm('air-stale', heldBackCause(reading) ?? staleCause(reading)));
  if (cold?.isLasting) alarms.push(alarm('too-cold', coldCause(reading)));
  if (hot?.isLasting) alarms.push(alarm('too-hot', hotCause(reading), settings.hasHeating));
  if ((settings.window || fan) && areReadingsDue && (co2Ppm ?? conditions.doubtedCo2) === undefined)
    alarms.push(alarm('co2-missing'));
  if (heater && areReadingsDue && (conditions.temperatureC ?? conditions.doubtedTemperature) === undefined)
    alarms.push(alarm('temperature-missing'));
  if ((hasMotor || settings.shade) && hazards.weatherUnknown) alarms.push(alarm('weather-unknown'));

  if (contact?.strayMs !== undefined) {
    const isUnexpected = hasMotor || use.minutesUntil > 0 || (cold?.isLasting ?? false);
    const isForgotten = contact.strayHeatedMs >= FORGOTTEN_HEATED_MS;
    const isLeftOpen = contact.strayMs >= MAX_HAND_AIRING_MS && (isUnexpected || isForgotten);
    // People who were advised to open the window in rain have done nothing wrong.
    const isWet = hazards.rain && (hasMotor || !decision.window);
    if (isLeftOpen || hazards.wind || isWet || hazards.armed) alarms.push(alarm('window-open'));
  }

  if (windows.fault) alarms.push(alarm('window-fault', windows.fault));
  if (heater?.fault) alarms.push(alarm('heating-fault', heater.fault));
  if (heater?.lacksOffTimer) alarms.push(alarm('no-off-timer', 'heating'));
  if (heater && plant.boiler.lacksOffTimer) alarms.push(alarm('no-off-timer', 'boiler'));
  if (heater?.isBatteryLow) alarms.push(alarm('battery-low', 'valve'));
  if (windows.isBatteryLow) alarms.push(alarm('battery-low', 'window'));
  if (fan?.fault) alarms.push(alarm('fan-fault', fan.fault));
  if (shades.fault) alarms.push(alarm('shade-fault', shades.fault));
  if (shades.isBatteryLow) alarms.push(alarm('battery-low', 'shade'));
  if (airUnit?.fault) alarms.push(alarm('air-unit-fault', airUnit.name, airUnit.fault));
  if (airUnit?.heldBy !== undefined && !decision.memory.wasLocked)
    alarms.push(alarm('air-unit-stopped', airUnit.name, airUnit.heldBy));
  if (indicator?.fault) alarms.push(alarm('indicator-fault', indicator.fault));
  if (heater && plant.boiler.fault) alarms.push(alarm('boiler-fault', plant.boiler.fault));
  if (plant.heatBudget?.isCutOff) alarms.push(alarm('heat-budget'));
  if (store.fault) alarms.push(alarm('storage-fault', store.fault));
  for (const warning of building.alertWarnings) alarms.push(warning);
  if (building.historyWarning) alarms.push(building.historyWarning);
  if (building.duplicateWarning) alarms.push(building.duplicateWarning);
  if (building.forecast.warning) alarms.push(building.forecast.warning);
  if (building.siteWarning) alarms.push(building.siteWarning);

  if (diagnosis.window?.hasFailed) alarms.push(alarm('window-ineffective'));
  if (diagnosis.heating?.hasFailed) alarms.push(alarm('heating-ineffective'));
  if (decision.memory.heatLoss?.isExcessive) alarms.push(alarm('heat-escaping'));
  if (diagnosis.verdictM3PerHour !== undefined)
    alarms.push(alarm('airflow-short', settings.comfort.co2Ppm, diagnosis.verdictM3PerHour));
  if (needs.isOutdoorAirBad && (co2Ppm ?? 0) > co2LimitPpm(settings, needs) - POOR_AIR_UNDER_LIMIT_PPM)
    alarms.push(alarm('outdoor-air-bad'));
  return alarms;
}

function heldBackCause({ conditions, decision, outputs }: Reading): HeldBackCause | undefined {
  if (outputs.windows.fault) return 'window-fault';
  if (decision.window === 1) return undefined;
  return decision.authority === 'occupant' && conditions.byBms?.window !== undefined
    ? 'bms'
    : decision.authority;
}

function staleCause({ settings, conditions, decision, outputs }: Reading): StaleCause {
  const { diagnosis, airing, needs } = decision.memory;
  if (outputs.fan?.fault) return 'fan-fault';
  const { airUnit } = outputs.plant;
  if (airUnit?.isAvailable === false)
    return airUnit.heldBy === undefined ? 'air-unit-fault' : 'air-unit-stopped';
  if (!settings.window && !settings.fan) return 'no-outputs';
  if (conditions.use.minutesUntil > 0 && !needs.hasVisitors) return 'unused';
  if (settings.window?.isManual) return 'manual';
  if (diagnosis.window?.hasFailed) return 'ineffective';
  return airing.limit?.cause === 'chilled' ? 'chilled' : 'capacity';
}

function coldCause({ settings, conditions, decision, outputs }: Reading): ColdCause {
  if (conditions.hazards.fire) return 'fire';
  if (conditions.contact?.strayMs !== undefined) return 'window-open';
  if (conditions.byBms?.window || (settings.coldLimitC ?? 0) > settings.comfort.heatToC) return 'bms';
  if (decision.authority === 'occupant' && decision.window) return 'occupant';
  if (!settings.hasHeating) return 'no-heating';
  if (outputs.heater?.fault ?? outputs.plant.boiler.fault) return 'heating-fault';
  if (decision.memory.diagnosis.heating?.hasFailed) return 'ineffective';
  return outputs.plant.heatBudget ? 'budget' : 'capacity';
}

function hotCause(reading: Reading): HotCause {
  const { settings, conditions, decision, outputs } = reading;
  const { outdoor, use } = conditions;
  const temperatureC = possiblyTrue(conditions.temperatureC, conditions.doubtedTemperature) ?? 0;
  if (outputs.heater?.fault) return 'heating-fault';
  const heldBack = heldBackCause(reading);
  if (heldBack) return heldBack;
  if ((outdoor.temperature ?? 0) > temperatureC - 1) return 'hot-outdoors';
  if (!settings.window) return 'no-window';
  return decision.memory.airing.limit?.cause === 'empty' || use.minutesUntil > 0 ? 'empty' : 'capacity';
}

export function logAlarmChanges(
  log: Log,
  room: string,
  before: readonly Alarm[],
  after: readonly Alarm[],
): void {
  const without = (alarms: readonly Alarm[], others: readonly Alarm[]): string[] =>
    alarms.filter((each) => !others.some((other) => isSameAlarm(each, other))).map(alarmText);
  for (const message of without(after, before)) safetyLog(log).warn(`Alarm in ${room}: ${message}`);
  for (const message of without(before, after)) safetyLog(log).info(`Cleared in ${room}: ${message}`);
}

import { type Log, safetyLog } from '../common/log.ts';
import { MAX_HAND_AIRING_MS } from '../control/authority.ts';
import { co2LimitPpm } from '../control/needs.ts';
import { HOUR_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import { addExcursionAlarms } from './excursion-alarms.ts';
import type { Reading } from './reading-net.ts';
import type { Alarm, AlarmCode } from './room-state.ts';

/** A window that is opened by hand, and has been heated through for this long, has been forgotten. */
const FORGOTTEN_HEATED_MS = 4 * HOUR_MS;

/** The alarms that follow from a decision. Each clears by itself when its cause ends. */
export function alarmsOf(reading: Reading, { store, building }: RoomContext): Alarm[] {
  const { settings, conditions, decision, outputs } = reading;
  const { hazards, areReadingsDue, co2Ppm, contact, use } = conditions;
  const { frost, diagnosis, needs } = decision.memory;
  const { windows, heater, fan, indicator, plant } = outputs;
  const hasMotor = windows.panes.length > 0;
  const alarms: Alarm[] = [];
  const raise = (code: AlarmCode, message: string): number => alarms.push({ code, message });

  if (hazards.fire) raise('fire', 'The fire input is on.');
  if (frost) raise('frost', `The room fell below ${settings.frostC} °C. Check its heating.`);
  addExcursionAlarms(alarms, reading, plant.boiler.fault);
  if ((settings.window || fan) && areReadingsDue && co2Ppm === undefined)
    raise('co2-missing', 'No sensor gives usable CO2, so the room is aired by the clock.');
  if (heater && areReadingsDue && conditions.temperatureC === undefined)
    raise('temperature-missing', 'No sensor gives a usable temperature, so heat is limited.');
  if (hasMotor && hazards.weatherUnknown)
    raise('weather-unknown', 'Wind or rain is no longer reported, so the opening is limited.');

  if (contact?.strayMs !== undefined) {
    const isUnexpected =
      hasMotor || use.minutesUntil > 0 || (decision.memory.excursions.cold?.isLasting ?? false);
    const isForgotten = contact.strayHeatedMs >= FORGOTTEN_HEATED_MS;
    const isLeftOpen = contact.strayMs >= MAX_HAND_AIRING_MS && (isUnexpected || isForgotten);
    // People who were advised to open the window in rain have done nothing wrong.
    const isWet = hazards.rain && (hasMotor || !decision.window);
    if (isLeftOpen || hazards.wind || isWet || hazards.armed)
      raise('window-open', 'A window should be shut, but its contact says that it is open.');
  }

  if (windows.fault) raise('window-fault', `The window cannot be driven: ${windows.fault}`);
  if (heater?.fault) raise('heating-fault', `The heating cannot be driven: ${heater.fault}`);
  if (heater?.isBatteryLow)
    raise('battery-low', 'The radiator valve has a low battery. Replace it this week.');
  if (windows.panes.some(({ drive }) => drive.isBatteryLow))
    raise('battery-low', 'A window motor has a low battery. Charge or replace it this week.');
  if (fan?.fault) raise('fan-fault', `The fan cannot be driven: ${fan.fault}`);
  if (indicator?.fault) raise('indicator-fault', `The indicator cannot be driven: ${indicator.fault}`);
  if (heater && plant.boiler.fault)
    raise('boiler-fault', `The boiler cannot be driven: ${plant.boiler.fault}`);
  if (plant.heatBudget?.alarm) raise('heat-budget', plant.heatBudget.alarm);
  if (store.fault) raise('storage-fault', `History cannot be saved: ${store.fault}`);
  if (building.historyWarning) raise('history-at-risk', building.historyWarning);
  if (building.duplicateWarning) raise('duplicate-gateway', building.duplicateWarning);

  if (diagnosis.window?.hasFailed) {
    raise(
      'window-ineffective',
      'The window is told to open, but CO2 stays far too high. Check that it moves; if it does, the room is too full.',
    );
  }
  if (diagnosis.heating?.hasFailed) {
    raise(
      'heating-ineffective',
      'The heating has been on for hours and the room is no warmer. Check the boiler, the valve, and for an open window.',
    );
  }
  if (diagnosis.verdictM3PerHour !== undefined) {
    raise(
      'airflow-short',
      `The room cannot keep under ${settings.comfort.co2Ppm} ppm: it lacks about ${diagnosis.verdictM3PerHour} m³/h. It needs a wider opening, a fan or fewer people.`,
    );
  }
  if (needs.isOutdoorAirBad && (co2Ppm ?? 0) > co2LimitPpm(settings, needs) - 250) {
    raise('outdoor-air-bad', 'The air is poor both indoors and out. Use a filter, or move people elsewhere.');
  }
  return alarms;
}

export function areSameAlarms(a: readonly Alarm[], b: readonly Alarm[]): boolean {
  return a.length === b.length && a.every((alarm, index) => alarm.message === b[index]?.message);
}

export function logAlarmChanges(
  log: Log,
  room: string,
  before: readonly Alarm[],
  after: readonly Alarm[],
): void {
  const without = (alarms: readonly Alarm[], others: readonly Alarm[]): Alarm[] =>
    alarms.filter(({ message }) => !others.some((other) => other.message === message));
  for (const { message } of without(after, before)) safetyLog(log).warn(`Alarm in ${room}: ${message}`);
  for (const { message } of without(before, after)) safetyLog(log).info(`Cleared in ${room}: ${message}`);
}

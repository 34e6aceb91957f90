import type { Log } from '../common/log.ts';
import type { Reading } from './reading-net.ts';
import type { Alarm } from './room-state.ts';

/** The alarms that follow from a decision. Each clears by itself when its cause ends. */
export function alarmsOf(
  { settings, conditions, decision, window, heater }: Reading,
  storageFault: string | undefined,
): Alarm[] {
  const { hazards, isStarting } = conditions;
  const alarms: Alarm[] = [];
  if (hazards.fire) alarms.push({ code: 'fire', message: 'The fire input is on.' });
  if (decision.memory.frost) {
    alarms.push({ code: 'frost', message: `The room fell below ${settings.frostC} °C. Check its heating.` });
  }
  if (window && !isStarting && conditions.co2Ppm === undefined) {
    alarms.push({ code: 'co2-missing', message: 'No sensor gives CO2, so the room is aired by the clock.' });
  }
  if (heater && !isStarting && conditions.temperatureC === undefined) {
    alarms.push({
      code: 'temperature-missing',
      message: 'No sensor gives a temperature, so heat is limited.',
    });
  }
  if (window && hazards.weatherUnknown) {
    alarms.push({
      code: 'weather-unknown',
      message: 'Wind or rain is no longer reported, so the opening is limited.',
    });
  }
  if (window?.fault)
    alarms.push({ code: 'window-fault', message: `The window cannot be driven: ${window.fault}` });
  if (heater?.fault)
    alarms.push({ code: 'heating-fault', message: `The heating cannot be driven: ${heater.fault}` });
  if (storageFault)
    alarms.push({ code: 'storage-fault', message: `History cannot be saved: ${storageFault}` });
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
  for (const { message } of without(after, before)) log.warn(`Alarm in ${room}: ${message}`);
  for (const { message } of without(before, after)) log.info(`Cleared in ${room}: ${message}`);
}
